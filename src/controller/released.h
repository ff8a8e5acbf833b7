/* Pods that a surge has taken from their ReplicaSet, known from the store alone. */
#ifndef CONTROLLER_RELEASED_H
#define CONTROLLER_RELEASED_H

#include "gate.h"

/* The pod as it was before its release, interned; or NULL if its ReplicaSet is gone. */
const struct pod *released_as_before(struct store *store, const struct pod *released);
/* The pod that the ReplicaSet would have too many with `before` back, or NULL. That is its
 * youngest, unless it is getting `earlier` other pods back first. */
const struct pod *released_successor(const struct store *store, const struct pod *before,
                                     int64_t earlier);
/* Whether a pod of that ReplicaSet other than the successor has come or failed since the release,
 * and is not Ready. The workload may then need the released pod in its place. */
bool released_is_needed(const struct store *store, const struct pod *before,
                        const struct pod *successor);
/* Gives the pod back, or evicts it if nothing is there to take it. What cannot be done is logged,
 * with the command that does it by hand. False if that is worth trying again. */
MUST_CHECK bool released_undo(struct gate *gate, const struct pod *released,
                              const struct pod *surplus, struct error *trouble);

#endif
