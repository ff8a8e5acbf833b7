#include "order_goals.h"

/* A drain is over only when its pods are gone, so it also lists those that are on their way. */
static void list_pods(const struct view *view, const struct goal *goal, struct pod_infos *out)
{
    (void)view;
    EACH_POINTER (pod, goal->pods)
        if (view_pod_stands(pod) ||
            (goal->aim == AIM_DRAIN && pod->presence == PRESENCE_TERMINATING))
            VEC_PUSH(NULL, out, pod);
}

static bool may_take_any(const struct view *view, const struct goal *goal,
                         const struct pod_info *pod)
{
    (void)view, (void)goal, (void)pod;
    return true;
}

static struct goal goal_for(const struct view *view, const struct order *order)
{
    static const struct goal_source source = {list_pods, may_take_any, NULL};
    return (struct goal){.source = &source,
                         .origin = order,
                         .node = NO_NODE,
                         .precedence = (int)view->goals.count,
                         .necessity = NECESSITY_ORDER,
                         .is_pressing = true,
                         .consents = order->consents,
                         .waits_for_nodes = order->waits_for_nodes,
                         .policy = view_cluster_policy(view),
                         .rank = RANK_NONE};
}

static uint64_t *nodes_named(struct view *view, struct texts names)
{
    uint64_t *set = bitset_new(&view->problem_arena, (size_t)view->nodes->count);
    EACH (name, names) {
        int node = sched_node_index(view->sched, *name);
        if (node != NO_NODE)
            bitset_add(set, node);
    }
    return set;
}

static void add_move(struct view *view, const struct order *order)
{
    struct goal goal = goal_for(view, order);
    struct pod_info *pod = view_find_pod(view, order->namespace, order->name, order->uid);
    goal.destinations = order->nodes.count ? nodes_named(view, order->nodes) : NULL;
    if (!pod || !view_pod_stands(pod) ||
        (goal.destinations && bitset_has(goal.destinations, pod->node)))
        return;
    goal.aim = AIM_MOVE_ONE;
    goal.pod = pod;
    VEC_PUSH(&view->problem_arena, &goal.pods, pod);
    goal.workload = pod->workload;
    goal.strategy = STRATEGY_MOVE;
    goal.title = "respread move";
    goal.detail = arena_printf(&view->problem_arena, "%s is to leave %s", order->name,
                               view_node_name(view, pod->node));
    goal_add(view, &goal);
}

/* By node. A finished pod is among them, though it holds no room. */
static struct pod_infos *pods_to_drain(struct view *view, const struct order *order,
                                       const uint64_t *drained)
{
    struct pod_infos *on =
        ARENA_ARRAY(&view->problem_arena, struct pod_infos, (size_t)view->nodes->count);
    EACH_POINTER (pod, *sched_pods(view->sched))
        if (pod->node != NO_NODE && bitset_has(drained, pod->node) &&
            (view_pod_stands(pod) || pod->presence == PRESENCE_TERMINATING) &&
            !pod_belongs_to_node(pod->pod) &&
            (!order->pods || selector_matches(order->pods, pod->pod->meta.labels)))
            VEC_PUSH(&view->problem_arena, &on[pod->node], pod);
    return on;
}

static void add_drain(struct view *view, const struct order *order)
{
    size_t count = (size_t)view->nodes->count;
    const uint64_t *drained = nodes_named(view, order->nodes);
    const struct pod_infos *on = pods_to_drain(view, order, drained);
    uint64_t *others = bitset_copy(&view->problem_arena, view_nodes_matching(view, NULL), count);
    bitset_subtract(others, drained, count);
    EACH (name, order->nodes) {
        struct goal goal = goal_for(view, order);
        goal.node = sched_node_index(view->sched, *name);
        if (goal.node == NO_NODE || !on[goal.node].count)
            continue;
        goal.aim = AIM_DRAIN;
        goal.pods = on[goal.node];
        goal.destinations = others;
        goal.for_drain = true;
        goal.strategy = STRATEGY_DRAIN;
        goal.title = "respread drain";
        goal.detail = "it is to be emptied";
        goal_add(view, &goal);
    }
}

static bool is_still_pending(const struct view *view, const struct purpose *purpose)
{
    const struct pod *pod = purpose->pending_name
                                ? store_find(view->options->store, KIND_POD,
                                             purpose->pending_namespace, purpose->pending_name)
                                : NULL;
    return pod && text_empty(pod->node_name) && !pod->meta.deleted_ms;
}

/* Steps aside are worth nothing once the pod that they make room for is gone. */
static void add_saved(struct view *view, const struct order *order)
{
    const struct purpose *purpose = &order->command.purpose;
    struct goal goal = goal_for(view, order);
    bool gains = is_still_pending(view, purpose);
    EACH (step, order->command.steps) {
        struct pod_info *pod = view_find_pod(view, step->namespace, step->name, step->uid);
        if (!pod || !view_pod_stands(pod))
            continue;
        VEC_PUSH(&view->problem_arena, &goal.pods, pod);
        gains |= !step->aside;
    }
    goal.aim = AIM_FOLLOW;
    goal.command = &order->command;
    goal.keeps_its_turn = true; /* each was planned for the cluster that those before it leave */
    goal.is_pressing = purpose->is_pressing;
    goal.for_drain =
        purpose->strategy == STRATEGY_DRAIN || purpose->strategy == STRATEGY_ASSIST_DRAINS;
    goal.strategy = purpose->strategy;
    goal.title = purpose->rule;
    goal.detail = "as the saved plan found";
    if (gains && goal.pods.count)
        goal_add(view, &goal);
}

void order_goals_add(struct view *view)
{
    static void (*const add[])(struct view *, const struct order *) = {
        [ORDER_MOVE] = add_move,
        [ORDER_DRAIN] = add_drain,
        [ORDER_APPLY] = add_saved,
    };
    EACH (order, view->options->orders)
        add[order->kind](view, order);
}
