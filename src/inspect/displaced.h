/* The pods of a simulation that are not the manifests': those that wait for a node, and those that
 * lose theirs. */
#ifndef INSPECT_DISPLACED_H
#define INSPECT_DISPLACED_H

#include "drain.h"
#include "respread/map.h"
#include "respread/simulate.h"

/* Takes down the pods of the nodes that the store no longer has. `removed` has those by name. */
void displaced_lose_removed(struct sched *sched, struct recovery *recovery,
                            const struct map *removed);
/* Writes into the simulation what became of them all, once the recovery has settled. */
void displaced_sum_up(struct sched *sched, const struct recovery *recovery,
                      struct refused_evictions refused, struct simulation *simulation);

#endif
