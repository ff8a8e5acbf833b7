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
/* Whether the owner reports that its pods are refused. Only a ReplicaSet or a
 * ReplicationController does. */
bool creation_fails(const struct owner *owner);
/* Whether that is so, and the quotas do not account for it: then losing a pod will not help. */
bool creation_fails_regardless(struct sched *sched, const struct pod_info *pod);
/* Whether the owner is a StatefulSet that creates a pod only when all before it are Ready. */
bool creation_is_ordered(const struct owner *owner);

#endif
