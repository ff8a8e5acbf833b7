/* Finds places for the pods of one node after another, on the view, under the caller's checkpoint.
 *
 * The largest pod goes first, to the node that it fills best. One that fits nowhere takes the place
 * of others that were only planned there, and they are placed anew. A pod's weight grows each time
 * that it has to, so the awkward ones settle and the easy ones give way. No pod leaves a node that
 * stays. */
#ifndef PLAN_SEARCH_BEST_FIT_H
#define PLAN_SEARCH_BEST_FIT_H

#include "light_nodes.h"

struct best_fit;

/* `work` bounds the giving way; plain best fit goes on without any. */
NEVER_NULL struct best_fit *best_fit_new(const struct request *request,
                                         const struct light_nodes *light, int64_t work,
                                         struct arena *arena);
/* Places the node's pods, and any that were planned for it, on the others. If it returns false,
 * all is as it was. */
bool best_fit_empty(struct best_fit *fit, const struct light_node *node);
/* Adds each pod that has been placed to layout->places. */
void best_fit_write(const struct best_fit *fit, struct layout *layout);

#endif
