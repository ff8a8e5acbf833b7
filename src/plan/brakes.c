/* Rule 5 of the promise, that the eviction is affordable, and the brakes that stop all of them. */
#include <inttypes.h>

#include "planner.h"

static bool is_paused(const struct planner *planner, const char *namespace)
{
    const struct meta *object =
        namespace ? store_find(planner->options.store, KIND_NAMESPACE, "", namespace) : NULL;
    return object && text_eq(labels_get(object->annotations, ANNOTATION_PAUSED), "true");
}

static struct hold check_outage(struct planner *planner, const struct pod_info *pod)
{
    int nodes = planner->roster->count;
    struct share most = planner->options.policies->cluster.max_not_ready_nodes;
    if (planner->not_ready_count > share_of(most, nodes) && !pod_is_finished(pod->pod))
        return hold_because(planner, HOLD_OUTAGE,
                            "%d of %d nodes are not Ready, more than maxNotReadyNodes %" PRId64
                            "%s",
                            planner->not_ready_count, nodes, most.value, most.percent ? "%" : "");
    return NO_HOLD;
}

static struct hold check_history(struct planner *planner, const struct workload *workload)
{
    int64_t until_ms;
    enum hold_reason reason =
        history_holds(planner->options.history, workload->namespace, workload->title,
                      workload->desired, planner->now_ms, &until_ms);
    if (reason == HOLD_KEEPS_DRIFTING)
        return hold_because(planner, reason,
                            "it keeps drifting: something undoes its moves, so it rests until %s",
                            clock_time(until_ms).text);
    if (reason)
        return hold_because(planner, reason, "a replacement missed, so it is backed off until %s",
                            clock_time(until_ms).text);
    if (map_get(&planner->missed, MAP_KEY(workload->namespace, workload->title)))
        return hold_because(planner, HOLD_BACKED_OFF, "a replacement missed in this cycle");
    return NO_HOLD;
}

struct hold brakes_check(struct planner *planner, const struct pod_info *pod)
{
    const char *namespaces[] = {planner->options.own_namespace, pod->pod->meta.namespace};
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (is_paused(planner, namespaces[i]))
            return hold_because(planner, HOLD_PAUSED,
                                "namespace %s is annotated " ANNOTATION_PAUSED, namespaces[i]);
    if (policy_of(planner, pod)->outside_window)
        return hold_because(planner, HOLD_OUTSIDE_WINDOW, "none of the policy's windows is open");
    struct hold hold = check_outage(planner, pod);
    return hold.reason ? hold : check_history(planner, pod->workload);
}

/* The cycle's evictions in a namespace, on a node and of a workload; NULL stands for any. */
static int64_t *evictions(struct planner *planner, const char *namespace, const char *node,
                          const char *workload)
{
    return map_counter(&planner->evictions, MAP_KEY(namespace, node, workload));
}

void brakes_count(struct planner *planner, const struct move *move, int64_t change)
{
    *evictions(planner, NULL, NULL, NULL) += change;
    *evictions(planner, NULL, move->from, NULL) += change;
    *evictions(planner, move->namespace, NULL, NULL) += change;
    *evictions(planner, move->namespace, NULL, move->workload) += change;
    if (move->policy->namespace)
        *evictions(planner, move->namespace, move->from, NULL) += change;
}

int64_t brakes_evictions_in(struct planner *planner, const char *namespace)
{
    return *evictions(planner, namespace, NULL, NULL);
}

int64_t brakes_evictions_of(struct planner *planner, const struct workload *workload)
{
    return *evictions(planner, workload->namespace, NULL, workload->title);
}

int64_t brakes_turn(struct planner *planner, const char *namespace)
{
    const struct policy *cluster = &planner->options.policies->cluster;
    return cluster->max_total == NO_LIMIT && cluster->max_per_node == NO_LIMIT
               ? 0
               : brakes_evictions_in(planner, namespace);
}

struct hold brakes_caps(struct planner *planner, const struct pod_info *pod, int64_t count,
                        int64_t in_namespace)
{
    const struct policy *cluster = &planner->options.policies->cluster,
                        *own = policy_of(planner, pod);
    const char *namespace = pod->pod->meta.namespace, *node = node_name(planner, pod->node);
    const struct {
        const char *name;
        int64_t cap;
        const char *namespace;
        const char *node;
    } caps[] = {
        {"Total", cluster->max_total, NULL, NULL},
        {"PerNode", cluster->max_per_node, NULL, node},
        {"PerNamespace", MIN(cluster->max_per_namespace, own->max_per_namespace), namespace, NULL},
        {"Total", own->namespace ? own->max_total : NO_LIMIT, namespace, NULL},
        {"PerNode", own->namespace ? own->max_per_node : NO_LIMIT, namespace, node},
    };
    for (size_t i = 0; i < COUNT_OF(caps); i++) {
        int64_t more = caps[i].namespace ? in_namespace : count;
        if (caps[i].cap != NO_LIMIT &&
            *evictions(planner, caps[i].namespace, caps[i].node, NULL) + more > caps[i].cap)
            return hold_because(planner, HOLD_CAP, "maxNoOfPodsToEvict%s is %" PRId64, caps[i].name,
                                caps[i].cap);
    }
    return NO_HOLD;
}

static bool same_budget(const struct budget *a, const struct budget *b)
{
    return a && a->meta.name == b->meta.name && a->meta.namespace == b->meta.namespace;
}

/* The status trails the pods, so the budget must allow it both by its status, less the evictions
 * that it has yet to show, and by the pods that are Ready in the view. */
static struct hold spend(struct planner *planner, const struct budget *budget)
{
    int64_t by_status =
        budget->disruptions_allowed + *map_counter(&planner->simulated, MAP_KEY(budget));
    int64_t by_pods = sched_budget_healthy(planner->sched, budget) - budget->desired_healthy;
    bool ours = false;
    EACH_POINTER (flight, planner->flights) {
        by_status -= flight->budget == budget && !flight->settled;
        ours |= same_budget(flight->budget, budget) && !flight->settled;
    }
    if (by_status > 0 && by_pods > 0)
        return NO_HOLD;
    struct hold hold = hold_because(
        planner, HOLD_BUDGET,
        "PodDisruptionBudget %s allows no disruption: %" PRId64 " healthy, and it needs %" PRId64,
        budget->meta.name, MIN(budget->current_healthy, by_pods + budget->desired_healthy),
        budget->desired_healthy);
    hold.passing =
        ours || (by_pods > 0 && brakes_evictions_in(planner, budget->meta.namespace) > 0);
    return hold;
}

void brakes_heal(struct planner *planner, const struct pod_info *pod)
{
    const struct budgets *budgets = sched_budgets(planner->sched, pod);
    EACH_POINTER (budget, *budgets)
        ++*map_counter(&planner->simulated, MAP_KEY(budget));
}

/* In the order in which the Eviction API decides. */
struct hold brakes_budget(struct planner *planner, const struct pod_info *pod,
                          const struct budget **spent)
{
    const struct budgets *budgets = sched_budgets(planner->sched, pod);
    *spent = NULL;
    if (!budgets->count || pod_is_finished(pod->pod) ||
        (pod->pod->phase == PHASE_PENDING && !pod->ready))
        return NO_HOLD;
    const struct budget *budget = budgets->items[0];
    if (budgets->count > 1)
        return hold_because(
            planner, HOLD_BUDGET,
            "PodDisruptionBudgets %s and %s both select it, and the API server evicts no such pod",
            budget->meta.name, budgets->items[1]->meta.name);
    if (!pod->ready &&
        (text_eq(budget->unhealthy_policy, "AlwaysAllow") ||
         (budget->desired_healthy > 0 && budget->current_healthy >= budget->desired_healthy)))
        return NO_HOLD;
    if (budget->observed_generation < budget->meta.generation)
        return hold_because(planner, HOLD_BUDGET,
                            "the status of PodDisruptionBudget %s is out of date",
                            budget->meta.name);
    *spent = budget;
    return spend(planner, budget);
}

/* A cycle may end before its replacement's time is up, and so never see it miss. */
static const struct pod *overdue_replacement(struct planner *planner,
                                             const struct workload *workload)
{
    int64_t earliest_ms = planner->now_ms - DAY_MS,
            latest_ms = planner->now_ms - planner->options.policies->cluster.replacement_timeout_ms;
    if (workload->ready >= workload->desired || brakes_evictions_of(planner, workload) ||
        !history_moved_since(planner->options.history, workload->namespace, workload->title,
                             earliest_ms))
        return NULL;
    EACH_POINTER (info, workload->pods) {
        const struct pod *pod = info->pod;
        if (!info->simulated && !pod_is_ready(pod) && !pod_is_finished(pod) &&
            !pod->meta.deleted_ms && pod->meta.created_ms >= earliest_ms &&
            pod->meta.created_ms <= latest_ms)
            return pod;
    }
    return NULL;
}

struct hold brakes_availability(struct planner *planner, const struct pod_info *pod)
{
    const struct workload *workload = pod->workload;
    const struct pod *overdue = overdue_replacement(planner, workload);
    if (overdue)
        return hold_because(planner, HOLD_BACKED_OFF,
                            "%s may be the replacement of an earlier move, and is not Ready after "
                            "replacementTimeout",
                            overdue->meta.name);
    int64_t most =
        MAX(1, MIN(share_of(planner->options.policies->cluster.max_unavailable, workload->desired),
                   share_of(policy_of(planner, pod)->max_unavailable, workload->desired)));
    int64_t down = workload->desired - workload->ready;
    if (down + pod->ready <= most)
        return NO_HOLD;
    struct hold hold =
        hold_because(planner, HOLD_UNAVAILABLE,
                     "%" PRId64 " of %" PRId64
                     " replicas %s down already, and maxUnavailablePerWorkload allows %" PRId64,
                     down, workload->desired, down == 1 ? "is" : "are", most);
    hold.passing = wave_moves_of(planner, workload) > 0;
    return hold;
}
