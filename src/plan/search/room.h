/* The fewest moves that make room for one pod: a Pending one, or the replacement of one that a
 * goal wants moved. It takes rearrangements, shortest first, and proves them step by step. */
#ifndef PLAN_SEARCH_ROOM_H
#define PLAN_SEARCH_ROOM_H

#include "search.h"

/* Fills the answer's attempts and adds to its effort, or says why there are none. For a pod that is
 * on a node, the last step is its own move. `nodes` is a bitset of those where room would help, or
 * NULL for all. */
struct hold room_find(const struct request *request, struct pod_info *served, const uint64_t *nodes,
                      struct answer *answer);

#endif
