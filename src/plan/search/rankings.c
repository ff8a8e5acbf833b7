#include "rankings.h"

#include <stdlib.h>

#include "respread/bitset.h"

/* A pod that has left since, or been tried elsewhere, goes by the node that it is bound to. */
const struct holders *holders_of(const struct view *view, const struct resource *resource)
{
    void **slot = map_slot(&view->cache->holders, MAP_KEY(resource));
    if (*slot)
        return *slot;
    struct arena *arena = view->cache->arena;
    struct holders *by_node = *slot =
        ARENA_ARRAY(arena, struct holders, (size_t)view->nodes->count);
    EACH_POINTER (pod, *sched_pods(view->sched)) {
        int64_t amount = demand_of(pod->demand, resource);
        int node = amount ? sched_node_index(view->sched, pod->pod->node_name) : NO_NODE;
        if (node == NO_NODE)
            continue;
        by_node[node].largest = MAX(by_node[node].largest, amount);
        VEC_PUSH(arena, &by_node[node].pods, pod);
    }
    return by_node;
}

/* The scheduler may have been told to ignore a resource, which nodes then do not list. */
static bool is_ignored(const struct view *view, const struct pod_info *pod, const struct need *need,
                       int node)
{
    const struct scheduler_profile *profile = sched_profile(pod);
    return !need->resource->allocatable[node] && profile &&
           (profile->ignored_resources.count || profile->ignored_resource_groups.count) &&
           sched_check(view->sched, pod, node, ~(1U << FILTER_RESOURCES)) == FILTER_NONE;
}

/* `lack` is above 0. */
static void add_lack(struct shortfall *shortfall, const struct need *need, int64_t lack,
                     const struct holders *by_node)
{
    int node = shortfall->node;
    int64_t largest = need->amount > need->resource->allocatable[node] ? 0 : by_node[node].largest;
    shortfall->moves = MAX(shortfall->moves, largest ? 1 + (lack - 1) / largest : INT64_MAX);
    shortfall->share += (double)lack / (double)need->amount;
}

struct shortfall shortfall_on(const struct view *view, const struct pod_info *pod, int node,
                              const struct pod_info *gone)
{
    struct shortfall shortfall = {.node = node};
    EACH (need, pod->demand->needs) {
        int64_t lack = need_lacks(need, node);
        if (lack > 0 && gone && gone->node == node)
            lack -= demand_of(gone->demand, need->resource);
        if (lack > 0 && !is_ignored(view, pod, need, node))
            add_lack(&shortfall, need, lack, holders_of(view, need->resource));
    }
    return shortfall;
}

/* The same for each of the listed nodes, a resource at a time. */
static void measure_all(const struct view *view, const struct pod_info *pod,
                        struct shortfalls nodes)
{
    EACH (need, pod->demand->needs) {
        const struct holders *by_node = NULL;
        EACH (each, nodes) {
            int64_t lack = need_lacks(need, each->node);
            if (lack <= 0 || is_ignored(view, pod, need, each->node))
                continue;
            by_node = by_node ? by_node : holders_of(view, need->resource);
            add_lack(each, need, lack, by_node);
        }
    }
}

struct key {
    uint64_t needs;
    const uint64_t *selected;
    const uint64_t *tolerated;
};

static struct key key_for(const struct view *view, const struct pod_info *pod)
{
    const struct demand *demand = pod->demand;
    return (struct key){
        map_hash(demand->needs.items, demand->needs.count * sizeof *demand->needs.items),
        sched_affine_nodes(view->sched, pod->pod->spec),
        sched_tolerated_nodes(view->sched, pod->pod->spec)};
}

struct ranking *rankings_find(const struct rankings *rankings, const struct view *view,
                              const struct pod_info *pod)
{
    struct key key = key_for(view, pod);
    return map_get(&rankings->known, &key, sizeof key);
}

struct ranking *rankings_make(struct rankings *rankings, const struct view *view,
                              const struct pod_info *pod, struct meter *meter)
{
    struct arena *arena = rankings->known.arena;
    struct key key = key_for(view, pod);
    struct ranking *ranking = *map_slot(&rankings->known, &key, sizeof key) =
        ARENA_NEW(arena, struct ranking);
    struct shortfalls *nodes = &ranking->nodes;
    ranking->fewest_moves = INT64_MAX;
    meter_spend(meter, (size_t)view->nodes->count);
    VEC_RESERVE(arena, nodes, (size_t)view->nodes->count);
    for (int node = 0; node < view->nodes->count; node++)
        if (bitset_has(key.selected, node) && bitset_has(key.tolerated, node))
            nodes->items[nodes->count++] = (struct shortfall){.node = node};
    measure_all(view, pod, *nodes);

    size_t measured = nodes->count;
    nodes->count = 0;
    for (size_t i = 0; i < measured; i++) {
        struct shortfall shortfall = nodes->items[i];
        if (shortfall.moves == INT64_MAX)
            continue;
        ranking->fewest_moves = MIN(ranking->fewest_moves, shortfall.moves);
        size_t at = shortfall.moves ? nodes->count : ranking->open++;
        nodes->items[nodes->count++] = nodes->items[at];
        nodes->items[at] = shortfall;
    }
    return ranking;
}

enum {
    GRADES = 32,     /* of share, for each number of moves */
    MOST_GRADED = 64 /* moves */
};

static size_t grade_of(const struct shortfall *shortfall)
{
    return (size_t)(MIN(shortfall->moves, MOST_GRADED) - 1) * GRADES +
           (size_t)MIN(shortfall->share * GRADES / 2, GRADES - 1);
}

/* By counting, since a rough order will do and the nodes are many. */
void ranking_sort(struct ranking *ranking, struct meter *meter)
{
    size_t count = ranking->nodes.count - ranking->open;
    if (ranking->sorted || !count)
        return;
    size_t starts[GRADES * MOST_GRADED + 1] = {0};
    ranking->sorted = true;
    meter_spend(meter, count);
    struct shortfall *nodes = ranking->nodes.items + ranking->open,
                     *unsorted =
                         memcpy(memory_alloc(count, sizeof *nodes), nodes, count * sizeof *nodes);
    for (size_t i = 0; i < count; i++)
        starts[grade_of(&unsorted[i]) + 1]++;
    for (size_t i = 1; i < COUNT_OF(starts); i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++)
        nodes[starts[grade_of(&unsorted[i])]++] = unsorted[i];
    free(unsorted);
}
