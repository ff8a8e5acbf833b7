/* Suggests ways to make room: which pods would have to move, and in what order, for one more to
 * fit. It works back from that pod. To put a pod on a node, it takes one that is in the way there,
 * and puts that on another node in the same manner.
 *
 * It asks the scheduler's filters and nothing else, so what it offers is yet to be proved.
 */
#ifndef PLAN_SEARCH_REARRANGE_H
#define PLAN_SEARCH_REARRANGE_H

#include "rankings.h"

/* A pod that gives way, and the node that has room for its replacement. */
struct transfer {
    struct pod_info *pod;
    int node;
};
struct transfers VEC(struct transfer);

/* A search makes this the first member of its own state. */
struct rearranger {
    const struct view *view;
    struct meter *meter;
    struct rankings rankings;
    bool (*may_move)(struct rearranger *rearranger, struct pod_info *pod);
    /* Called with the view as it was at first. True ends the search. */
    bool (*accepts)(struct rearranger *rearranger, struct transfers order, int node);
};

/* Offers each order of exactly so many moves after which `served`, or if it is on a node its
 * replacement, would fit on one of the nodes, until one is accepted. `nodes` is a bitset, or NULL
 * for all. */
bool rearrange_for(struct rearranger *rearranger, struct pod_info *served, const uint64_t *nodes,
                   int64_t moves);
/* Offers one order, after which the Pending pod would fit on the node, unless another would take
 * the room first. Returns whether it was accepted. */
bool rearrange_offer(struct rearranger *rearranger, struct transfers order,
                     struct pod_info *pending, int node);
/* Puts first the pods whose move costs least. */
void rearrange_sort(const struct view *view, struct pod_infos *pods);

#endif
