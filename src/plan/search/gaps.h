/* Where the scheduler picks each landing, it leaves on every node a gap that is just too small for
 * most pods. So in a tight layout a pod is steered to the nodes on which it takes the room of the
 * fewest typical pods. Those are many, so that takes few taints. */
#ifndef PLAN_SEARCH_GAPS_H
#define PLAN_SEARCH_GAPS_H

#include "search.h"

/* Adds the other nodes to the bitset `avoided`. The layout must have a typical pod. */
void gaps_avoid_waste(const struct view *view, const struct layout *layout,
                      const struct pod_info *pod, uint64_t *avoided);

#endif
