/* Pods that a surge has taken from their ReplicaSet, known from the store alone. */
#ifndef CONTROLLER_RELEASED_H
#define CONTROLLER_RELEASED_H

#include "gate.h"

/* The pod as it was before its release, interned; or NULL if its ReplicaSet is gone. */
const struct pod *released_as_before(struct store *store, const struct pod *released);
/* The pod that the ReplicaSet would have too many with `before` back, or NULL. Of those made since
 * the release, that is one that is not Ready, or else the youngest; or the next in that order, if
 * the ReplicaSet is getting `earlier` other pods back first. */
const struct pod *released_successor(const struct store *store, const struct pod *before,
                                     int64_t earlier);
/* Whether a pod of that ReplicaSet other than the successor has come or failed since the release,
 * and is not Ready. The workload may then need the released pod in its place. */
bool released_is_needed(const struct store *store, const struct pod *before,
                        const struct pod *successor);

/* The next two answer REPLY_DONE, REPLY_TROUBLE if it is worth trying again, or else a refusal,
 * which they log with what to do by hand. */

/* Evicts `surplus`, unless it is NULL, and gives the released pod back. If nothing is there to take
 * that, it is evicted instead. */
enum reply released_undo(struct gate *gate, const struct pod *released, const struct pod *surplus,
                         struct error *why);
/* Evicts a released pod that is no longer sound, so that the new one stays. */
enum reply released_give_up(struct gate *gate, const struct pod *released, struct error *why);
/* Follows the watches for a moment, until they show the pods that were given back with their
 * ReplicaSets, and those with no pod too many. */
void released_await_return(struct cycle *cycle);

#endif
