/* What a workload's kind means for an audit. */
#ifndef AUDIT_WORKLOAD_H
#define AUDIT_WORKLOAD_H

#include "respread/sched.h"

static inline bool controlled_by(const struct pod_info *info, const char *kind)
{
    const struct owner_reference *controller = meta_controller(&info->pod->meta);
    return controller && text_eq(controller->kind, kind);
}

/* Whether somebody depends on its being up: a Job only has to finish. */
static inline bool is_service(const struct pod_info *info)
{
    return !pod_belongs_to_node(info->pod) && !controlled_by(info, "Job");
}

static inline bool is_active(const struct pod_info *info)
{
    return !info->simulated && !pod_is_finished(info->pod) && !info->pod->meta.deleted_ms;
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
