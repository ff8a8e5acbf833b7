#include "yardstick.h"

#include <float.h>

#include "rankings.h"

/* What the pod wants a large part of is worth most, and so is left in as few pieces as can be. */
struct yardstick yardstick_new(const struct view *view, const struct pod_info *pending,
                               struct arena *arena)
{
    const struct demand *demand = pending->demand;
    double *weights = ARENA_ARRAY(arena, double, demand->needs.count);
    for (size_t i = 0; i < demand->needs.count; i++) {
        const struct resource *resource = demand->needs.items[i].resource;
        double spare = 1;
        for (int node = 0; node < view->nodes->count; node++)
            spare += (double)MAX(0, resource->allocatable[node] - resource->requested[node]);
        weights[i] = (double)demand->needs.items[i].amount / (spare * spare);
    }
    return (struct yardstick){
        view, pending, weights,
        .copies_per_unit = arena_alloc(arena, demand->needs.count, sizeof(double[MOST_TYPICAL]))};
}

double yardstick_size(const struct yardstick *yardstick, const struct pod_info *pod)
{
    const struct demand *demand = yardstick->pending->demand;
    double size = 0;
    for (size_t i = 0; i < demand->needs.count; i++)
        size +=
            yardstick->weights[i] * (double)demand_of(pod->demand, demand->needs.items[i].resource);
    return size;
}

void yardstick_add_typical(struct yardstick *yardstick, const struct pod_info *pod)
{
    const struct demand *demand = yardstick->pending->demand;
    size_t at = yardstick->typical_count;
    if (at == MOST_TYPICAL)
        return;
    yardstick->typical_shares[at] =
        yardstick_size(yardstick, pod) / yardstick_size(yardstick, yardstick->pending);
    for (size_t i = 0; i < demand->needs.count; i++) {
        int64_t each = demand_of(pod->demand, demand->needs.items[i].resource);
        yardstick->copies_per_unit[i][at] = each ? 1 / (double)each : 2.0 * INT32_MAX;
    }
    yardstick->typical_count++;
}

static int64_t spare_of(const struct need *need, int node, const struct pod_info *added)
{
    return need->amount - need_lacks(need, node) -
           (added ? demand_of(added->demand, need->resource) : 0);
}

/* The part of the Pending pod that would fit, if it could be cut up. */
static double share_that_fits(const struct yardstick *yardstick, int node,
                              const struct pod_info *added)
{
    double share = DBL_MAX;
    EACH (need, yardstick->pending->demand->needs)
        share = MIN(share, (double)spare_of(need, node, added) / (double)need->amount);
    return share;
}

/* The part of it that would come free elsewhere if whole pods filled the gap, on average. */
static double share_relieved(const struct yardstick *yardstick, int node,
                             const struct pod_info *added)
{
    const struct demand *demand = yardstick->pending->demand;
    double copies[MOST_TYPICAL], relieved = 0;
    for (size_t pod = 0; pod < MOST_TYPICAL; pod++)
        copies[pod] = INT32_MAX;
    for (size_t i = 0; i < demand->needs.count; i++) {
        /* The half keeps a perfect fit from being rounded down. */
        double spare = (double)MAX(0, spare_of(&demand->needs.items[i], node, added)) + 0.5;
        for (size_t pod = 0; pod < MOST_TYPICAL; pod++)
            copies[pod] = MIN(copies[pod], spare * yardstick->copies_per_unit[i][pod]);
    }
    for (size_t pod = 0; pod < yardstick->typical_count; pod++)
        relieved += (int32_t)copies[pod] * yardstick->typical_shares[pod];
    return relieved / (double)yardstick->typical_count;
}

/* Whole pods alone would make no difference between a gap that is just too small and none. */
double yardstick_room(const struct yardstick *yardstick, int node, const struct pod_info *added)
{
    double fits = share_that_fits(yardstick, node, added);
    return yardstick->typical_count ? (fits + share_relieved(yardstick, node, added)) / 2 : fits;
}

bool yardstick_room_is_scarce(const struct yardstick *yardstick)
{
    const struct view *view = yardstick->view;
    double own = yardstick_size(yardstick, yardstick->pending), others = 0, room = 0;
    EACH_POINTER (pod, *queue_unschedulable(view->queue))
        if (pod != yardstick->pending && pod->presence == PRESENCE_ABSENT)
            others += yardstick_size(yardstick, pod);
    for (int node = 0; others > 0 && node < view->nodes->count; node++)
        room += MAX(0, share_that_fits(yardstick, node, NULL));
    return others > 0 && own + others > room * own * 3 / 4;
}
