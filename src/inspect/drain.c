#include "drain.h"

#include <inttypes.h>

#include "respread/budgets.h"

struct drain {
    struct sched *sched;
    struct budget_index *budgets;
};

/* A budget written by hand may have only a spec, or only a status. */
static int64_t needs_of(const struct drain *drain, const struct budget *budget)
{
    return MAX(budget_index_find(drain->budgets, budget)->needs, budget->desired_healthy);
}

/* The disruption controller allows nothing under a budget that it cannot work out. */
static bool is_unworkable(const struct drain *drain, const struct budget *budget)
{
    return budget_index_find(drain->budgets, budget)->unscalable ||
           (!budget->disruptions_allowed &&
            (budget->current_healthy > budget->desired_healthy ||
             (text_empty(budget->min_available) && text_empty(budget->max_unavailable))));
}

/* A drain asks again and again, so a budget's status has time to follow the view. */
static bool may_evict(const struct drain *drain, const struct pod_info *pod)
{
    struct budget_ruling ruling = budget_ruling_for(drain->sched, pod);
    if (ruling.answer != BUDGET_CHARGED)
        return ruling.answer == BUDGET_EXEMPT;
    int64_t healthy = sched_budget_healthy(drain->sched, ruling.budget),
            needs = needs_of(drain, ruling.budget);
    return !is_unworkable(drain, ruling.budget) &&
           (healthy > needs || (!pod->ready && needs > 0 && healthy == needs));
}

static struct refused_eviction refusal_of(const struct drain *drain, const struct pod_info *pod,
                                          struct arena *arena)
{
    struct budget_ruling ruling = budget_ruling_for(drain->sched, pod);
    const struct budget *budget = ruling.budget;
    struct buffer why = {0};
    if (ruling.answer != BUDGET_CHARGED)
        budget_why(drain->sched, ruling, &why);
    else if (is_unworkable(drain, budget))
        buffer_printf(&why, "PodDisruptionBudget %s allows no disruption, however many are healthy",
                      budget->meta.name);
    else
        buffer_printf(&why,
                      "PodDisruptionBudget %s needs %" PRId64
                      " healthy, and would have only %" PRId64 " without it",
                      budget->meta.name, needs_of(drain, budget),
                      sched_budget_healthy(drain->sched, budget) - pod->ready);
    return (struct refused_eviction){pod, budget, buffer_finish(&why, arena)};
}

/* Only a kubelet can finish an eviction, and kubectl drain waits until the pod is gone. */
static bool never_ends(const struct sched *sched, const struct pod_info *pod)
{
    const struct condition *ready =
        conditions_find(sched_node(sched, pod->node)->conditions, "Ready");
    return ready && text_eq(ready->status, "Unknown") && pod->pod->spec->grace_seconds != 0;
}

/* Gives whether any went. Those that did not stay in the list. */
static bool evict_allowed(const struct drain *drain, struct recovery *recovery,
                          struct pod_infos *pods)
{
    struct pod_infos before = *pods;
    pods->count = 0;
    EACH_POINTER (pod, before) {
        if (pod->presence != PRESENCE_LIVE)
            continue;
        if (may_evict(drain, pod))
            recovery_lose(recovery, pod, DEPARTURE_EVICTED);
        else
            pods->items[pods->count++] = pod;
    }
    return pods->count < before.count;
}

struct refused_evictions drain_nodes(struct sched *sched, struct recovery *recovery,
                                     struct names nodes, struct arena *arena)
{
    struct drain drain = {sched, budget_index_new(sched, arena)};
    bool *drained = ARENA_ARRAY(arena, bool, (size_t)sched_node_count(sched));
    EACH_POINTER (name, nodes)
        drained[sched_node_index(sched, name)] = true;
    struct pod_infos pods = {0}, stuck = {0};
    EACH_POINTER (pod, *sched_pods(sched)) {
        if (pod->presence == PRESENCE_ABSENT || !drained[pod->node] ||
            pod_belongs_to_node(pod->pod))
            continue;
        if (pod->presence == PRESENCE_LIVE)
            VEC_PUSH(arena, &pods, pod);
        if (never_ends(sched, pod))
            VEC_PUSH(arena, &stuck, pod);
    }

    evict_allowed(&drain, recovery, &pods);
    do {
        recovery_settle(recovery);
        recovery_start_pods(recovery);
    } while (evict_allowed(&drain, recovery, &pods));

    struct refused_evictions refused = {0};
    EACH_POINTER (pod, pods)
        if (pod->presence == PRESENCE_LIVE)
            VEC_PUSH(arena, &refused, refusal_of(&drain, pod, arena));
    EACH_POINTER (pod, stuck)
        if (pod->presence != PRESENCE_LIVE)
            VEC_PUSH(arena, &refused,
                     (struct refused_eviction){pod, NULL,
                                               "its node is unreachable, so it stays Terminating "
                                               "until someone force-deletes it"});
    return refused;
}
