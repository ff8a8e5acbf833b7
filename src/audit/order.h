/* The order of an audit's lists. */
#ifndef AUDIT_ORDER_H
#define AUDIT_ORDER_H

#include "respread/sched.h"

static inline int compare_workloads(const struct workload *a, const struct workload *b)
{
    int order = text_compare(a->namespace, b->namespace);
    return order ? order : text_compare(a->title, b->title);
}

/* For sorting, the larger first. */
static inline int descending(int64_t a, int64_t b)
{
    return (a < b) - (a > b);
}

#endif
