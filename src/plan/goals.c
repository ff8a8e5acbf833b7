#include "goals.h"

#include "assist_goals.h"
#include "order_goals.h"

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
        .destinations = problem->destinations,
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

void goals_find(struct view *view)
{
    if (!view_find_problems(view))
        return;
    order_goals_add(view);
    assist_goals_add(view);
    EACH_POINTER (problem, view->problems) {
        const struct goal goal = goal_of_problem(problem);
        goal_add(view, &goal);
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
