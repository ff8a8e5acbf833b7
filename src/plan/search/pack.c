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

/* Only nomination can make a tight fit come true. */
static void choose(const struct request *request, struct light_nodes *light, struct layout *layout,
                   struct arena *arena)
{
    const struct view *view = request->view;
    uint64_t *shunned = bitset_new(&layout->arena, (size_t)view->nodes->count);
    int64_t shunnable = count_shunnable(view);
    size_t checkpoint = sched_checkpoint(view->sched);
    struct best_fit *fit =
        best_fit_new(request, light, nominates(view) ? WORK_FOR_SWAPS : 0, arena);
    EACH (node, light->all) {
        if (!light_nodes_allow(light, node) || !ledger_may_plan_on(request->ledger, view) ||
            !best_fit_empty(fit, node))
            continue;
        light_nodes_take(light, node);
        give_turn(layout, view_node_name(view, node->goal->node));
        if (layout->chosen++ < shunnable)
            bitset_add(shunned, node->goal->node);
    }
    best_fit_write(fit, layout);
    sched_undo(view->sched, checkpoint);
    layout->shunned = (struct node_set){view->nodes, shunned};
}

struct layout *pack_search(const struct request *request)
{
    struct arena arena = {0};
    struct layout *layout = layout_new();
    struct light_nodes light = light_nodes_find(request, &arena);
    choose(request, &light, layout, &arena);
    EACH (node, light.all)
        give_turn(layout, view_node_name(request->view, node->goal->node));
    arena_free(&arena);
    return layout;
}
