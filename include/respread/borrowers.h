/* What a live planner borrows from the store's pool, so that the rest can be freed in mid-cycle. */
#ifndef RESPREAD_BORROWERS_H
#define RESPREAD_BORROWERS_H

#include "respread/plan.h"

/* Adds the memory in which the planner keeps such pointers, for store_collect_sparing. Call it
 * between two waves, with no chore unanswered. */
void borrowers_of_planner(const struct planner *planner, struct spans *out);

#endif
