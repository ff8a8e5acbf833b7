#include "gaps.h"

#include <stdlib.h>

/* How many typical pods a node has room for, before and after the pod's coming. */
struct slots {
    int64_t before;
    int64_t after; /* negative if the pod does not fit */
};

static void count_slots(const struct view *view, struct typical_need typical,
                        const struct pod_info *pod, struct slots *by_node)
{
    const struct resource *resource = sched_resource(view->sched, typical.resource);
    int64_t asked = demand_of(pod->demand, resource);
    for (int node = 0; node < view->nodes->count; node++) {
        int64_t spare = resource->allocatable[node] - resource->requested[node];
        by_node[node].before = MIN(by_node[node].before, spare / typical.amount);
        by_node[node].after =
            MIN(by_node[node].after, spare < asked ? -1 : (spare - asked) / typical.amount);
    }
}

void gaps_avoid_waste(const struct view *view, const struct layout *layout,
                      const struct pod_info *pod, uint64_t *avoided)
{
    struct slots *slots = memory_alloc((size_t)view->nodes->count, sizeof *slots);
    for (int node = 0; node < view->nodes->count; node++)
        slots[node] = (struct slots){INT64_MAX, INT64_MAX};
    EACH (need, layout->typical)
        count_slots(view, *need, pod, slots);
    int64_t fewest = INT64_MAX;
    for (int node = 0; node < view->nodes->count; node++)
        if (slots[node].after >= 0 && !bitset_has(avoided, node))
            fewest = MIN(fewest, slots[node].before - slots[node].after);
    for (int node = 0; node < view->nodes->count; node++)
        if (slots[node].after >= 0 && slots[node].before - slots[node].after > fewest)
            bitset_add(avoided, node);
    free(slots);
}
