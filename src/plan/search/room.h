/* The fewest moves that make room for one pod: a Pending one, or the replacement of one that a
 * problem wants moved. It takes sketches, shortest first, and proves them step by step. */
#ifndef PLAN_SEARCH_ROOM_H
#define PLAN_SEARCH_ROOM_H

#include "search.h"

/* Fills the empty `command`, or says why there is none. For a pod that is on a node, the last step
 * is its own move. `nodes` is a bitset of those where room would help, or NULL for all. */
struct hold room_find(const struct search_input *input, struct pod_info *served,
                      const uint64_t *nodes, struct command *command);

/* Room is counted only where nothing is on its way in or out, and each step that makes room is
 * seen to its end before the next. */
bool room_must_wait(const struct search_input *input);

#endif
