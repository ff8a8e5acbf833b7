#include "pack.h"

#include "best_fit.h"

/* In units of work, of which a swap's are the cheapest. */
#define WORK_FOR_SWAPS (20 * (int64_t)USUAL_WORK)

static bool nominates(const struct view *view)
{
    return view_cluster_policy(view)->steering == STEERING_NOMINATION;
}

/* A spreading scheduler prefers an empty node to all others, so each takes a taint as well. */
static int64_t count_shunnable(const struct view *view)
{
    const struct policy *policy = view_cluster_policy(view);
    if (policy->steering != STEERING_TAINTS)
        return nominates(view) ? view->nodes->count : 0;
    int64_t taints = policy->max_steered_nodes;
    for (int node = 0; node < view->nodes->count; node++)
        taints -= !bitset_has(view->closed, node) && node_is_empty(view->sched, node);
    return taints;
}

static void give_turn(struct layout *layout, const char *node)
{
    void **slot = map_slot(&layout->turns, MAP_KEY(node));
    int64_t turn = (int64_t)layout->turns.count;
    *slot = *slot ? *slot : arena_copy(&layout->arena, &turn, sizeof turn);
}

/* A node that is to be emptied, or one of its pods. */
struct sized {
    const struct light_node *node;
    const struct pod_info *pod; /* or NULL */
    double size;                /* for a node, that of its largest pod */
    size_t order;
};
struct sized_list VEC(struct sized);

static int largest_first(const void *left, const void *right)
{
    const struct sized *a = left, *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Only nomination can make a perfect fit come true. */
static struct sized_list choose(const struct request *request, struct light_nodes *light,
                                struct layout *layout, struct arena *arena)
{
    const struct view *view = request->view;
    struct sized_list chosen = {0};
    size_t checkpoint = sched_checkpoint(view->sched);
    struct best_fit *fit =
        best_fit_new(request, light, nominates(view) ? WORK_FOR_SWAPS : 0, arena);
    EACH (node, light->all) {
        if (!light_nodes_allow(light, node) || !ledger_may_plan_on(request->ledger, view) ||
            !best_fit_empty(fit, node))
            continue;
        light_nodes_take(light, node);
        VEC_PUSH(arena, &chosen, (struct sized){node, .order = chosen.count});
    }
    best_fit_write(fit, layout);
    sched_undo(view->sched, checkpoint);
    return chosen;
}

/* The pod at the middle of all that moves, by size; but none if there is room to spare. */
static void find_typical(const struct light_nodes *light, struct sized_list pods,
                         struct layout *layout)
{
    double moved = 0, spare = 0, larger = 0;
    EACH (pod, pods)
        moved += pod->size;
    EACH (stock, light->stocks)
        spare += stock->spare * stock->weight;
    if (spare >= moved / 2)
        return;
    VEC_SORT(&pods, largest_first);
    EACH (each, pods) {
        larger += each->size;
        if (larger < moved / 2)
            continue;
        EACH (need, each->pod->demand->needs)
            VEC_PUSH(&layout->arena, &layout->typical,
                     (struct typical_need){need->resource->name, need->amount});
        return;
    }
}

/* The scheduler evens the gaps out. So where room is short, the large pods go while there are large
 * gaps. */
static void prepare_for_taints(const struct light_nodes *light, struct sized_list nodes,
                               struct layout *layout, struct arena *arena)
{
    struct sized_list pods = {0};
    EACH (each, nodes) {
        EACH_POINTER (pod, each->node->pods) {
            double size = light_nodes_size_of(light, pod);
            VEC_PUSH(arena, &pods, (struct sized){each->node, pod, size, pods.count});
            each->size = MAX(each->size, size);
        }
    }
    find_typical(light, pods, layout);
    if (layout->typical.count)
        VEC_SORT(&nodes, largest_first);
}

struct layout *pack_search(const struct request *request)
{
    const struct view *view = request->view;
    struct arena arena = {0};
    struct layout *layout = layout_new();
    struct light_nodes light = light_nodes_find(request, &arena);
    struct sized_list chosen = choose(request, &light, layout, &arena), shunned = chosen;
    shunned.count = MIN(chosen.count, (size_t)MAX(0, count_shunnable(view)));
    if (shunned.count && !nominates(view))
        prepare_for_taints(&light, shunned, layout, &arena);

    uint64_t *members = bitset_new(&layout->arena, (size_t)view->nodes->count);
    EACH (each, shunned)
        bitset_add(members, each->node->goal->node);
    layout->shunned = (struct node_set){view->nodes, members};
    layout->chosen = (int64_t)chosen.count;
    EACH (each, chosen)
        give_turn(layout, view_node_name(view, each->node->goal->node));
    EACH (node, light.all)
        give_turn(layout, view_node_name(view, node->goal->node));
    arena_free(&arena);
    return layout;
}
