#include "affordable.h"

#include "respread/budgets.h"

/* A surge's eviction comes when the budget has one healthy pod more. */
static bool allows(struct sched *sched, const struct budget *budget, int64_t unseen,
                   enum method method)
{
    if (method == METHOD_EVICT)
        return budget_allows(sched, budget, unseen);
    return budget_spare(sched, budget) >= 0 && budget->current_healthy >= budget->desired_healthy;
}

static struct hold spend(const struct view *view, const struct ledger *ledger,
                         const struct budget *budget, enum method method)
{
    int64_t unseen = -ledger_unshown(ledger, budget, NULL);
    bool ours = false;
    EACH_POINTER (attempt, ledger->in_flight) {
        if (!attempt->budget || attempt_is_settled(attempt))
            continue;
        unseen += attempt->budget == budget;
        ours |= attempt->budget->meta.name == budget->meta.name &&
                attempt->namespace == budget->meta.namespace;
    }
    if (allows(view->sched, budget, unseen, method))
        return NO_HOLD;
    int64_t healthy = MIN(budget->current_healthy, sched_budget_healthy(view->sched, budget));
    bool status_lags = budget_spare(view->sched, budget) >= (method == METHOD_EVICT) &&
                       ledger_has_disturbed(ledger, budget->meta.namespace);
    return hold_passing_if(HOLD_WITH(BUDGET_SPENT, .texts = {budget->meta.name},
                                     .numbers = {healthy, budget->desired_healthy}),
                           ours || status_lags);
}

struct hold check_budget(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    struct budget_ruling ruling = budget_ruling_for(view->sched, intent.pod);
    switch (ruling.answer) {
    case BUDGET_SEVERAL:
        return HOLD_WITH(SEVERAL_BUDGETS,
                         .texts = {ruling.budget->meta.name, ruling.second->meta.name});
    case BUDGET_STALE:
        return HOLD_WITH(BUDGET_STALE, .texts = {ruling.budget->meta.name});
    case BUDGET_CHARGED:
        return spend(view, ledger, ruling.budget, intent.method);
    default:
        return NO_HOLD;
    }
}

struct hold check_availability(const struct view *view, const struct ledger *ledger,
                               struct intent intent)
{
    const struct workload *workload = intent.pod->workload;
    int64_t most = policy_most_unavailable(view->options->policies, view_policy(view, intent.pod),
                                           workload->desired);
    int64_t down = workload->desired - workload->ready;
    if (down + intent.pod->ready <= most ||
        (intent.goal->necessity == NECESSITY_ORDER && !intent.pod->ready))
        return NO_HOLD;
    return hold_passing_if(HOLD_WITH(UNAVAILABLE, .numbers = {down, workload->desired, down, most}),
                           ledger_unsettled(ledger, workload->namespace, workload->title) > 0);
}

struct hold check_rule_caps(const struct view *view, const struct ledger *ledger,
                            struct intent intent)
{
    const struct goal *goal = intent.goal;
    const char *node = view_node_name(view, intent.pod->node);
    if (goal->cap.why &&
        ledger_evictions_for(ledger, goal->origin, node, false) >= goal->cap.evictions)
        return HOLD_WITH(RULE_CAP, .texts = {goal->cap.why});
    if (goal->cap.one_wave && ledger_evictions_for(ledger, goal->origin, node, true))
        return HOLD(ONE_WAVE);
    return NO_HOLD;
}

struct hold caps_allow(const struct view *view, const struct ledger *ledger,
                       const struct pod_info *pod, int64_t count)
{
    const struct policy *cluster = view_cluster_policy(view), *own = view_policy(view, pod);
    const char *namespace = pod->pod->meta.namespace, *node = view_node_name(view, pod->node);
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
    for (size_t i = 0; i < COUNT_OF(caps); i++)
        if (caps[i].cap != NO_LIMIT &&
            ledger_evictions(ledger, caps[i].namespace, caps[i].node) + count > caps[i].cap)
            return HOLD_WITH(CAP, .texts = {caps[i].name}, .numbers = {caps[i].cap});
    return NO_HOLD;
}

struct hold check_caps(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    return caps_allow(view, ledger, intent.pod, 1);
}
