#include "goals.h"

/* Of a rule */

static void list_offenders(const struct view *view, const struct goal *goal, struct pod_infos *out)
{
    if (goal->aim != AIM_PLACE_POD)
        view_offenders(view, goal->problem, out);
    else if (goal->pod->presence == PRESENCE_ABSENT)
        VEC_PUSH(NULL, out, goal->pod);
}

static bool rule_may_take(const struct view *view, const struct goal *goal,
                          const struct pod_info *pod)
{
    return (goal->aim == AIM_PLACE_POD && pod == goal->pod) ||
           (rule_covers(goal->problem->rule, pod) && view_in_scope(view, pod->workload->namespace));
}

static double urgency_by_rule(const struct goal *goal, const struct pod_info *pod)
{
    const struct rule *rule = goal->problem->rule;
    return rule->strategy->urgency ? rule->strategy->urgency(rule, pod) : 0;
}

static const struct goal_source of_rule = {list_offenders, rule_may_take, urgency_by_rule};

static enum aim aim_for(const struct problem *problem)
{
    if (problem->rank < RANK_PENDING && problem->rule->policy->room_for_cures)
        return AIM_MOVE_WITH_ROOM;
    return problem->cure == CURE_EMPTY_NODE  ? AIM_EMPTY_NODE
           : problem->cure == CURE_PLACE_POD ? AIM_PLACE_POD
                                             : AIM_MOVE_ONE;
}

static struct goal goal_of_problem(const struct problem *problem)
{
    const struct rule *rule = problem->rule;
    const struct strategy_config *config = rule->config;
    return (struct goal){
        .source = &of_rule,
        .origin = rule,
        .aim = aim_for(problem),
        .workload = problem->workload,
        .node = problem->workload ? NO_NODE : problem->node,
        .pod = problem->pending ? problem->pending : (struct pod_info *)problem->bearer,
        .spread = problem->spread,
        .strategy = config->id,
        .title = problem->title,
        .detail = problem->detail,
        .caveat = problem->caveat,
        .precedence = (int)problem->rank,
        .urgency = problem->urgency,
        .necessity = problem->rank == RANK_RESTART       ? NECESSITY_RESTART
                     : problem->rank <= RANK_HARD_SPREAD ? NECESSITY_HARD
                                                         : NECESSITY_SOFT,
        .is_pressing = problem->rank <= RANK_HARD_SPREAD,
        .policy = rule->policy,
        .profile = rule->profile,
        .seen = rule->nodes,
        .last_resorts = problem->last_resorts,
        .cap = problem->cap,
        .depends_on_load = problem->depends_on_load,
        .relieves_requests =
            problem->rank == RANK_UTILIZATION && config->utilization.source == USAGE_REQUESTS,
        .frees_listed_only =
            problem->cure == CURE_EMPTY_NODE && config->utilization.only_thresholding_resources,
        .declines_node_fit = rule->profile->evictor.node_fit_declined ||
                             (problem->spread && config->spread.node_fit_declined),
        .rank = problem->rank,
        .problem = problem,
    };
}

/* Of an order */

static void list_ordered(const struct view *view, const struct goal *goal, struct pod_infos *out)
{
    if (!goal->command) {
        if (view_pod_stands(goal->pod))
            VEC_PUSH(NULL, out, goal->pod);
        return;
    }
    EACH (step, goal->command->steps) {
        struct pod_info *pod = view_find_pod(view, step->namespace, step->name, step->uid);
        if (pod && view_pod_stands(pod))
            VEC_PUSH(NULL, out, pod);
    }
}

static bool order_may_take(const struct view *view, const struct goal *goal,
                           const struct pod_info *pod)
{
    (void)view, (void)goal, (void)pod;
    return true;
}

static double urgency_by_order(const struct goal *goal, const struct pod_info *pod)
{
    (void)goal, (void)pod;
    return 0;
}

static const struct goal_source of_order = {list_ordered, order_may_take, urgency_by_order};

/* Each of these fills in a goal, or returns false if nothing is left to do. */

static bool aim_to_move(struct view *view, const struct order *order, struct goal *goal)
{
    struct pod_info *pod = view_find_pod(view, order->namespace, order->name, order->uid);
    if (!pod || !view_pod_stands(pod))
        return false;
    if (order->to) {
        uint64_t *one = bitset_new(&view->problem_arena, (size_t)view->nodes->count);
        int node = sched_node_index(view->sched, order->to);
        if (node != NO_NODE)
            bitset_add(one, node);
        goal->destinations = one;
    } else if (order->to_selector) {
        goal->destinations = view_nodes_matching(view, order->to_selector);
    }
    goal->aim = AIM_MOVE_ONE;
    goal->pod = pod;
    goal->workload = pod->workload;
    goal->is_pressing = true;
    goal->strategy = STRATEGY_MOVE;
    goal->title = "respread move";
    goal->detail = arena_printf(&view->problem_arena, "%s is to leave %s", order->name,
                                view_node_name(view, pod->node));
    return !goal->destinations || !bitset_has(goal->destinations, pod->node);
}

static bool aim_to_apply(struct view *view, const struct order *order, struct goal *goal)
{
    EACH (step, order->command.steps) {
        struct pod_info *pod = view_find_pod(view, step->namespace, step->name, step->uid);
        if (!pod || !view_pod_stands(pod))
            continue;
        goal->aim = AIM_FOLLOW;
        goal->command = &order->command;
        goal->is_pressing = order->command.purpose.is_pressing;
        goal->strategy = order->command.purpose.strategy;
        goal->title = order->command.purpose.rule;
        goal->detail = "as the saved plan found";
        return true;
    }
    return false;
}

static void add_order(struct view *view, const struct order *order)
{
    static bool (*const aim_for_kind[])(struct view *, const struct order *, struct goal *) = {
        [ORDER_MOVE] = aim_to_move,
        [ORDER_APPLY] = aim_to_apply,
    };
    struct goal goal = {.source = &of_order,
                        .origin = order,
                        .node = NO_NODE,
                        .precedence = (int)(order - view->options->orders.items),
                        .necessity = NECESSITY_ORDER,
                        .consents = order->consents,
                        .policy = view_cluster_policy(view),
                        .rank = RANK_NONE};
    if (aim_for_kind[order->kind](view, order, &goal))
        VEC_PUSH(&view->problem_arena, &view->goals,
                 arena_copy(&view->problem_arena, &goal, sizeof goal));
}

void goals_find(struct view *view)
{
    if (!view_find_problems(view))
        return;
    EACH (order, view->options->orders)
        add_order(view, order);
    EACH_POINTER (problem, view->problems) {
        struct goal goal = goal_of_problem(problem);
        VEC_PUSH(&view->problem_arena, &view->goals,
                 arena_copy(&view->problem_arena, &goal, sizeof goal));
    }
}

/* Of a surge that another run began */

bool goals_of_surge(struct view *view, struct pod_info *released, struct pod_info *new,
                    struct goal *goal)
{
    int from = released->node;
    goals_find(view);
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, released, NO_NODE, PRESENCE_ABSENT);
    const struct rule *rule = goal_rule_served(view, new, from);
    sched_undo(view->sched, checkpoint);
    if (rule)
        *goal =
            (struct goal){.origin = rule,
                          .workload = new->workload,
                          .node = NO_NODE,
                          .strategy = rule->config->id,
                          .title = "an unfinished surge",
                          .detail = arena_printf(view->cycle_arena, "an earlier run released %s",
                                                 released->pod->meta.name),
                          .is_pressing = true,
                          .policy = rule->policy,
                          .profile = rule->profile,
                          .rank = RANK_NONE};
    return rule;
}
