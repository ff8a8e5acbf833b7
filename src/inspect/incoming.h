/* One workload of the manifests: the pods it has in the cluster, and how it makes more. */
#ifndef INSPECT_INCOMING_H
#define INSPECT_INCOMING_H

#include "respread/simulate.h"

struct incoming {
    const struct meta *manifest;
    const struct owner *owner;       /* whose template makes its pods; NULL for a Pod */
    const struct workload *workload; /* NULL if it names an owner of its own */
    int64_t replicas;
    int64_t priority;
    struct pod_infos kept;  /* its running pods that applying the manifest leaves alone */
    struct pod_info *model; /* a pod of the same template that has been through admission */
    struct simulated_workload *result;
    const struct pod_info **seated; /* for each of the result's placements that has a node */
};
struct incomings VEC(struct incoming);

/* Takes out of the view the workload's pods that applying the manifest would delete. */
struct incoming incoming_new(struct sched *sched, const struct meta *manifest, int64_t replicas,
                             struct simulated_workload *result, struct arena *arena);
/* Fills the result with a placement for each replica: running, or else Pending. */
void incoming_list(struct sched *sched, struct incoming *incoming, struct arena *arena);
/* An absent pod for the replica at that index of the placements. */
NEVER_NULL struct pod_info *incoming_pod(struct sched *sched, const struct incoming *incoming,
                                         size_t index);
/* Whether each replica has claims and a name of its own. */
bool incoming_is_stateful(const struct incoming *incoming);

#endif
