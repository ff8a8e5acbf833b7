/* What a workload's kind means for an audit. */
#ifndef AUDIT_WORKLOAD_H
#define AUDIT_WORKLOAD_H

#include "respread/sched.h"

static inline bool controlled_by(const struct pod_info *info, const char *kind)
{
    const struct owner_reference *controller = meta_controller(&info->pod->meta);
    return controller && text_eq(controller->kind, kind);
}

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
