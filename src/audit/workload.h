/* What a workload's kind means for an audit. */
#ifndef AUDIT_WORKLOAD_H
#define AUDIT_WORKLOAD_H

#include "respread/sched.h"

static inline bool controlled_by(const struct resident *resident, const char *kind)
{
    const struct owner_reference *controller = meta_controller(&resident->pod->meta);
    return controller && text_eq(controller->kind, kind);
}

/* A DaemonSet's pods and static pods serve their node, and nobody misses them once it is dead. */
static inline bool belongs_to_node(const struct resident *resident)
{
    return controlled_by(resident, "DaemonSet") || controlled_by(resident, "Node") ||
           labels_get(resident->pod->meta.annotations, ANNOTATION_MIRROR);
}

/* Whether somebody depends on its being up: a Job only has to finish. */
static inline bool is_service(const struct resident *resident)
{
    return !belongs_to_node(resident) && !controlled_by(resident, "Job");
}

static inline bool is_active(const struct resident *resident)
{
    return !resident->simulated && !pod_is_finished(resident->pod) &&
           !resident->pod->meta.deleted_ms;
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
