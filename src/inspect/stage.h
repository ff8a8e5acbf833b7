/* Prepares a store for a simulation, and tells what in the manifests is new. */
#ifndef INSPECT_STAGE_H
#define INSPECT_STAGE_H

#include "respread/simulate.h"

/* Whether objects of the kind have pods that a simulation places. */
bool stage_is_workload(enum kind kind);
bool stage_is_rollout(const struct meta *manifest);
/* The kind that the manifest was written as. */
const char *stage_kind_name(const struct meta *manifest);
/* Adds the manifests' other objects to the store, except claims, and then cordons and removes
 * nodes. Those to drain are cordoned. Notes what it skips. */
MUST_CHECK bool stage_cluster(const struct what_if *what_if, struct simulation *simulation,
                              struct error *error);
/* Whether the scheduler could tell the pods of two owners apart. One may be as a person wrote it,
 * and the other as the API server completed it. */
bool stage_same_template(struct pool *pool, const struct owner *a, const struct owner *b);

#endif
