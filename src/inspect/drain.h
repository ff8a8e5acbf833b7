/* kubectl drain, played on nodes that are cordoned already. */
#ifndef INSPECT_DRAIN_H
#define INSPECT_DRAIN_H

#include "respread/prospects.h"
#include "respread/recovery.h"

/* A pod that the Eviction API would go on refusing. */
struct refused_eviction {
    const struct pod_info *pod;
    const struct budget *budget; /* NULL if the pod is evicted, but never goes */
    const char *why;
};
struct refused_evictions VEC(struct refused_eviction);

/* Evicts all that budgets allow, waits for the replacements to be Ready, and goes on so until
 * nothing more can go. Gives the pods that are left. */
struct refused_evictions drain_nodes(struct sched *sched, struct recovery *recovery,
                                     struct names nodes, struct arena *arena);

#endif
