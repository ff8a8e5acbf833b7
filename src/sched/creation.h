/* Whether an owner's next pod would come to exist. */
#ifndef SCHED_CREATION_H
#define SCHED_CREATION_H

#include "core.h"

/* The pods that have been created and deleted since the quotas' status was written. */
struct creations {
    struct sched *sched;
    struct arena *arena;
    struct map charges; /* by quota and entry */
};

struct creations creations_new(struct sched *sched, struct arena *arena);
/* Gives back what the pod uses of its namespace's quotas. */
void creations_release(struct creations *creations, const struct pod *pod);
/* Charges a simulated pod to the quotas and gives NULL, or says why the API server would refuse it.
 */
const char *creations_admit(struct creations *creations, const struct pod_info *pod);

bool creation_namespace_is_deleted(const struct sched *sched, const char *namespace);
/* Whether its owner fails to create pods, and the quotas do not account for it: then losing a pod
 * will not help. */
bool creation_fails_regardless(struct sched *sched, const struct pod_info *pod);

#endif
