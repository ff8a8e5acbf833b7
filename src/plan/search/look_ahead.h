/* Under two spread constraints, the move that cures most can lead to counts from which the
 * scheduler allows no better one. This looks for an order of moves that cures them all. */
#ifndef PLAN_SEARCH_LOOK_AHEAD_H
#define PLAN_SEARCH_LOOK_AHEAD_H

#include "search.h"

/* Fills the empty `steps` with the beginning of such an order; or returns a hold, which is
 * worth telling only if it is the search's bound. */
struct hold look_ahead_find(const struct request *request, struct attempts *steps);

#endif
