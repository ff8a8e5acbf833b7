/* One workload of the manifests: the pods it has in the cluster, and how it makes more. */
#ifndef INSPECT_APPLICANT_H
#define INSPECT_APPLICANT_H

#include "respread/simulate.h"

struct applicant {
    const struct meta *manifest;
    const struct owner *owner; /* whose template makes its pods; NULL for a Pod */
    int64_t replicas;
    int64_t priority;
    struct residents kept;  /* its running pods that applying the manifest leaves alone */
    struct resident *model; /* a pod of the same template that has been through admission */
    struct simulated_workload *result;
    const struct resident **seated; /* for each of the result's placements that has a node */
};

/* Takes out of the view the workload's pods that applying the manifest would delete. Every pod that
 * the workload has gets a marker. */
struct applicant applicant_new(struct sched *sched, const struct meta *manifest, int64_t replicas,
                               struct simulated_workload *result, struct arena *arena);
/* Fills the result with a placement for each replica: running, or else Pending. */
void applicant_list(struct sched *sched, struct applicant *applicant, struct arena *arena);
/* An absent pod for the replica at that index of the placements. */
NEVER_NULL struct resident *applicant_pod(struct sched *sched, const struct applicant *applicant,
                                          size_t index);
/* Whether each replica has claims and a name of its own. */
bool applicant_is_stateful(const struct applicant *applicant);

#endif
