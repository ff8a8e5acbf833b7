#include "assist_goals.h"

#include <stdlib.h>

#include "respread/budgets.h"

static bool is_being_drained(const struct view *view, int node)
{
    return node_is_being_drained(sched_node(view->sched, node));
}

/* A budget that has nothing to spare will have some once a missing replica is back. */
static bool would_hang(const struct view *view, const struct pod_info *pod,
                       const struct budget *budget)
{
    return budget && budget->desired_healthy > 0 && budget_spare(view->sched, budget) <= 0 &&
           pod->workload->ready >= pod->workload->desired;
}

/* One that covers other workloads too may be content with their pods alone. */
static bool keeps_one_up(const struct view *view, const struct budget *budget,
                         const struct workload *workload)
{
    return budget && budget->desired_healthy >
                         MAX(0, sched_budget_healthy(view->sched, budget) - workload->ready);
}

static bool is_ready_elsewhere(const struct view *view, const struct workload *workload)
{
    EACH_POINTER (pod, workload->pods)
        if (pod->ready && !is_being_drained(view, pod->node))
            return true;
    return false;
}

static void list_at_risk(const struct view *view, const struct goal *goal, struct pod_infos *out)
{
    bool goes_dark = !is_ready_elsewhere(view, goal->workload);
    EACH_POINTER (pod, goal->workload->pods) {
        if (!pod->ready || !view_pod_stands(pod) || !is_being_drained(view, pod->node))
            continue;
        const struct budget *budget = budget_ruling_for(view->sched, pod).budget;
        if (would_hang(view, pod, budget) ||
            (goes_dark && !keeps_one_up(view, budget, goal->workload)))
            VEC_PUSH(NULL, out, pod);
    }
}

static bool may_take(const struct view *view, const struct goal *goal, const struct pod_info *pod)
{
    (void)goal;
    const struct policy *policy = view_policy(view, pod);
    return policy->assists_drains && policy->surge != SURGE_NEVER &&
           view_in_scope(view, pod->workload->namespace);
}

static void add_goal(struct view *view, const struct pod_info *pod)
{
    static const struct goal_source source = {list_at_risk, may_take, NULL};
    const struct goal goal = {.source = &source,
                              .origin = &source,
                              .aim = AIM_MOVE_ONE,
                              .workload = pod->workload,
                              .node = NO_NODE,
                              .strategy = STRATEGY_ASSIST_DRAINS,
                              .title = "its node is being drained",
                              .detail = "the drain would hang on it, or take it dark",
                              .precedence = -1,
                              .necessity = NECESSITY_HARD,
                              .is_pressing = true,
                              .policy = view_policy(view, pod),
                              .seen = view_nodes_matching(view, NULL),
                              .for_drain = true,
                              .only_surges = true,
                              .rank = RANK_NONE};
    struct pod_infos at_risk = {0};
    if (pod->workload->traits->surges && may_take(view, &goal, pod))
        list_at_risk(view, &goal, &at_risk);
    if (at_risk.count)
        goal_add(view, &goal);
    free(at_risk.items);
}

void assist_goals_add(struct view *view)
{
    struct map seen = {.arena = &view->problem_arena};
    if (!view_cluster_policy(view)->assists_drains)
        return;
    for (int node = 0; node < view->nodes->count; node++)
        if (is_being_drained(view, node))
            EACH_POINTER (pod, *sched_pods_on(view->sched, node))
                if (!(*map_counter(&seen, MAP_KEY(pod->workload)))++)
                    add_goal(view, pod);
}
