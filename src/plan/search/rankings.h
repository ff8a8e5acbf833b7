/* Which nodes have the resources for a pod, and which come nearest. A search asks that of many pods
 * of few sizes, so each answer is kept. All are for the view as it was when the search began. */
#ifndef PLAN_SEARCH_RANKINGS_H
#define PLAN_SEARCH_RANKINGS_H

#include "effort.h"

/* The pods that the store has on one node, and that ask for one resource. */
struct holders {
    struct pod_infos pods;
    int64_t largest; /* of their requests */
};

/* By node. */
NEVER_NULL const struct holders *holders_of(const struct view *view,
                                            const struct resource *resource);

/* What a pod lacks on a node, going by resources alone. */
struct shortfall {
    int node;
    int64_t moves; /* at least so many pods must go; INT64_MAX if none would help */
    double share;  /* of its requests, summed over the resources */
};
struct shortfalls VEC(struct shortfall);

static inline int64_t need_lacks(const struct need *need, int node)
{
    return need->amount - (need->resource->allocatable[node] - need->resource->requested[node]);
}

/* In the view as it is now. With `gone`, as if that pod had left the node. */
struct shortfall shortfall_on(const struct view *view, const struct pod_info *pod, int node,
                              const struct pod_info *gone);

/* Of the nodes that a pod selects and tolerates. */
struct ranking {
    struct shortfalls nodes; /* those that lack nothing come first */
    size_t open;             /* how many they are */
    int64_t fewest_moves;
    bool sorted;
};

/* Ready as `{.known.arena = arena}`. */
struct rankings {
    struct map known;
};

/* NULL until it has been made. */
struct ranking *rankings_find(const struct rankings *rankings, const struct view *view,
                              const struct pod_info *pod);
NEVER_NULL struct ranking *rankings_make(struct rankings *rankings, const struct view *view,
                                         const struct pod_info *pod, struct meter *meter);
/* Puts the nodes that lack something in order, nearest first. */
void ranking_sort(struct ranking *ranking, struct meter *meter);

#endif
