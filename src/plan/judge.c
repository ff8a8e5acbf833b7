/* Whether one pod may go: the five rules of the promise, cheapest first. */
#include <stdlib.h>

#include "planner.h"

struct hold hold_because(struct planner *planner, enum hold_reason reason, const char *format, ...)
{
    struct hold hold = {.reason = reason};
    if (planner->explaining) {
        struct buffer text = {0};
        va_list arguments;
        va_start(arguments, format);
        buffer_vprintf(&text, format, arguments);
        va_end(arguments);
        /* Interned, since replicas are mostly held for the same cause. */
        hold.message = pool_text(store_pool(planner->options.store), buffer_text(&text));
        buffer_free(&text);
    }
    return hold;
}

struct hold hold_passing(struct hold hold)
{
    hold.passing = true;
    return hold;
}

bool judge_needs_landing(const struct problem *problem, const struct pod_info *pod)
{
    return problem->rank != RANK_RESTART || pod->ready;
}

static struct hold check_allowed(struct planner *planner, const struct problem *problem,
                                 const struct pod_info *pod)
{
    const struct hold *refusal = map_get(&planner->refusals, MAP_KEY(pod->pod->meta.uid));
    if (refusal)
        return *refusal;
    if (flights_made(planner, pod))
        return hold_because(planner, HOLD_JUST_MOVED,
                            "it is a replacement, and none is evicted in the cycle that made it");
    if (text_empty(pod->pod->node_name))
        return hold_because(planner, HOLD_JUST_MOVED, "it is only now being scheduled");
    return protections_check(planner, problem->rule, pod, NULL);
}

static struct hold check_limits(struct planner *planner, const struct problem *problem,
                                const struct pod_info *pod)
{
    const struct rule *rule = problem->rule;
    int seen = 0;
    for (size_t i = 0; seen < 2 && i < bitset_words((size_t)planner->roster->count); i++)
        seen += __builtin_popcountll(rule->nodes[i]);
    if (seen < 2)
        return hold_because(planner, HOLD_PROTECTED, "the policy sees fewer than two Ready nodes");
    const char *limit =
        rule->strategy->limit ? rule->strategy->limit(problem, planner->wave) : NULL;
    return limit ? hold_because(planner, HOLD_CAP, "%s", limit) : brakes_caps(planner, pod, 1, 1);
}

/* A hold that will pass gives way to one that will not, so that nothing waits in vain. */
static bool settles_it(struct hold *worst, struct hold hold)
{
    if (hold.reason && (!worst->reason || !hold.passing))
        *worst = hold;
    return worst->reason && !worst->passing;
}

static struct hold check_all_but_landing(struct planner *planner, const struct problem *problem,
                                         const struct pod_info *pod, const struct budget **budget)
{
    struct hold hold = NO_HOLD;
    bool replaced = !pod_is_finished(pod->pod);
    (void)(settles_it(&hold, check_allowed(planner, problem, pod)) ||
           settles_it(&hold, brakes_check(planner, pod)) ||
           (replaced && (settles_it(&hold, owners_check(planner, pod)) ||
                         settles_it(&hold, limit_ranges_check(planner, pod)) ||
                         settles_it(&hold, quota_check(planner, pod)))) ||
           settles_it(&hold, brakes_budget(planner, pod, budget)) ||
           (judge_needs_landing(problem, pod) &&
            settles_it(&hold, brakes_availability(planner, pod))) ||
           settles_it(&hold, check_limits(planner, problem, pod)));
    return hold;
}

struct hold judge_before_landing(struct planner *planner, const struct task *task,
                                 const struct pod_info *pod)
{
    const struct budget *budget;
    return check_all_but_landing(planner, task->problem, pod, &budget);
}

/* Moves the pod in the view, as if its move had been made and had ended well. */
static struct hold rehearse(struct planner *planner, const struct problem *problem,
                            struct pod_info *pod, int64_t moves, int64_t in_namespace)
{
    const struct budget *budget;
    struct flight flight = {0};
    struct hold hold = check_all_but_landing(planner, problem, pod, &budget);
    if (!hold.reason)
        hold = brakes_caps(planner, pod, moves, in_namespace);
    if (!hold.reason)
        hold = landing_predict(planner, problem, pod, &flight);
    if (!hold.reason) {
        sched_set(planner->sched, flight.landing.heir, flight.landing.node, PRESENCE_LIVE);
        sched_set(planner->sched, pod, NO_NODE, PRESENCE_ABSENT);
    }
    arena_free(&flight.arena);
    return hold;
}

/* By the rule's own policy alone. If a namespace's file could make its pods no longer count, it
 * would cause the eviction of their neighbours. */
static bool is_immovable(struct planner *planner, const struct rule *rule,
                         const struct pod_info *pod)
{
    const struct policy_set *policies = planner->options.policies;
    const struct policy_set cluster_alone = {.cluster = policies->cluster};
    planner->options.policies = rule->policy->namespace ? policies : &cluster_alone;
    bool immovable = protections_check(planner, rule, pod, NULL).reason == HOLD_PROTECTED;
    planner->options.policies = policies;
    return immovable;
}

/* A pod that keeps the node, and is not this plan's to move; or NULL. */
static const struct pod_info *find_outsider(struct planner *planner, const struct problem *problem)
{
    const struct rule *rule = problem->rule;
    const struct pod_info *outsider = NULL;
    struct pod_infos pods = {0};
    rule->strategy->offenders(problem, &pods);
    EACH_POINTER (pod, pods)
        if (!outsider && !candidates_admit(planner, rule, pod) && !is_immovable(planner, rule, pod))
            outsider = pod;
    free(pods.items);
    return outsider;
}

/* Whether every pod that the policy lets go from the node could go, one after another. */
static struct hold check_emptying(struct planner *planner, const struct task *task,
                                  const struct pod_info *asking)
{
    const struct pod_info *outsider = find_outsider(planner, task->problem);
    if (outsider)
        return hold_because(planner, HOLD_NODE_NOT_EMPTIED,
                            "node %s cannot be emptied, since %s/%s would have to stay: its "
                            "namespace has another policy or mode, or is left out of this run",
                            node_name(planner, task->problem->node), outsider->workload->namespace,
                            outsider->pod->meta.name);
    struct candidates pods = {0};
    struct hold hold = NO_HOLD;
    struct arena scratch = {0};
    struct map by_namespace = {.arena = &scratch};
    int64_t moves = 0;
    size_t checkpoint = sched_checkpoint(planner->sched);
    candidates_list(planner, task->problem, &pods);
    candidates_sort(&pods, 0);
    EACH (candidate, pods) {
        if (is_immovable(planner, task->problem->rule, candidate->pod))
            continue;
        int64_t *in_namespace =
            map_counter(&by_namespace, MAP_KEY(candidate->pod->workload->namespace));
        hold = rehearse(planner, task->problem, candidate->pod, ++moves, ++*in_namespace);
        if (!hold.reason)
            continue;
        if (!hold.passing && (candidate->pod != asking || moves > 1))
            hold = hold_because(planner, HOLD_NODE_NOT_EMPTIED,
                                "node %s cannot be emptied, since %s would have to stay: %s",
                                node_name(planner, task->problem->node),
                                candidate->pod->pod->meta.name, hold.message ? hold.message : "");
        break;
    }
    sched_undo(planner->sched, checkpoint);
    arena_free(&scratch);
    free(pods.items);
    return hold;
}

struct hold judge(struct planner *planner, const struct task *task, struct pod_info *pod,
                  struct flight *flight)
{
    const struct problem *problem = task->problem;
    *flight = (struct flight){.landing.node = NO_NODE,
                              .roster = planner->roster,
                              .source = pod->node,
                              .predicted = judge_needs_landing(problem, pod),
                              .cpu_milli = pod->demand->score_cpu_milli,
                              .memory_bytes = pod->demand->score_memory_bytes};
    struct hold hold = check_all_but_landing(planner, problem, pod, &flight->budget);
    if (!hold.reason && !planner->explaining)
        hold = wave_precedence(planner, problem, pod);
    if (!hold.reason && problem->all_or_nothing && !task->record->emptiable) {
        hold = check_emptying(planner, task, pod);
        hold.anywhere = true;
    }
    if (!hold.reason && flight->predicted)
        hold = landing_predict(planner, problem, pod, flight);
    if (hold.reason)
        arena_free(&flight->arena);
    return hold;
}
