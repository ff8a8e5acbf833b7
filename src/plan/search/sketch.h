/* Sketches ways to make room: which pods would have to move, and in what order, for one more to
 * fit. It works back from the goal. To put a pod on a node, it takes one that is in the way there,
 * and puts that on another node in the same manner.
 *
 * It asks the scheduler's filters and nothing else, so a sketch is a suggestion, yet to be proved.
 */
#ifndef PLAN_SEARCH_SKETCH_H
#define PLAN_SEARCH_SKETCH_H

#include "rankings.h"

/* A search makes this the first member of its own state. */
struct sketcher {
    const struct view *view;
    struct effort *effort;
    const struct rule *rule;
    struct rankings rankings;
    bool (*may_move)(struct sketcher *sketcher, struct pod_info *pod);
    /* Called with the view as it was at first. True ends the search. */
    bool (*accepts)(struct sketcher *sketcher, struct pod_infos order, int node);
};

/* Offers each order of exactly so many moves after which `served`, or if it is on a node its
 * replacement, would fit on one of the nodes, until one is accepted. `nodes` is a bitset, or NULL
 * for all. */
bool sketch_room(struct sketcher *sketcher, struct pod_info *served, const uint64_t *nodes,
                 int64_t moves);

#endif
