/* What the API server does to a pod's spec when the pod is created. Results are interned. */
#ifndef SCHED_ADMISSION_H
#define SCHED_ADMISSION_H

#include "core.h"

/* Sets a LIST to an interned copy of a heap VEC, and frees that. Padding may keep two equal lists
 * apart in the pool, which costs only memory. */
#define INTERN_LIST(pool, list, vec)                                                               \
    ((list).items = pool_array(pool, (vec).items, (vec).count, sizeof *(vec).items),               \
     (list).count = (vec).count, free((vec).items))

/* Requests from limits, host ports under hostNetwork, and label keys merged into selectors. */
struct pod_spec admission_default(struct sched *sched, const struct pod_spec *spec,
                                  struct labels labels);
/* Gives containers the requests and limits that they omit and the namespace's LimitRanges have. */
void admission_fill_from_ranges(const struct sched *sched, const char *namespace,
                                struct pod_spec *spec);
/* Sets the priority and the preemption policy from the spec's class, or the default class. */
void admission_prioritize(const struct sched *sched, struct pod_spec *spec);
/* `base`, with the amounts of `over` in place of its own; or the larger of the two. */
struct amounts amounts_overlay(struct pool *pool, struct amounts base, struct amounts over,
                               bool larger);
/* A copy of the pod as it is before the scheduler or a kubelet has seen it. */
NEVER_NULL struct pod *admission_newborn(struct sched *sched, const struct pod *pod,
                                         const struct pod_spec *spec);

#endif
