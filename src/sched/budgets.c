#include "respread/budgets.h"

#include <inttypes.h>

#include "respread/map.h"

/* In the order in which the Eviction API decides. */
struct budget_ruling budget_ruling_for(struct sched *sched, const struct pod_info *pod)
{
    const struct budgets *budgets = sched_budgets(sched, pod);
    if (!budgets->count || pod_is_finished(pod->pod) ||
        (pod->pod->phase == PHASE_PENDING && !pod->ready))
        return (struct budget_ruling){.answer = BUDGET_EXEMPT};
    const struct budget *budget = budgets->items[0];
    if (budgets->count > 1)
        return (struct budget_ruling){BUDGET_SEVERAL, budget, budgets->items[1]};
    if (!pod->ready &&
        (text_eq(budget->unhealthy_policy, "AlwaysAllow") ||
         (budget->desired_healthy > 0 && budget->current_healthy >= budget->desired_healthy)))
        return (struct budget_ruling){.answer = BUDGET_EXEMPT};
    bool stale = budget->observed_generation < budget->meta.generation;
    return (struct budget_ruling){stale ? BUDGET_STALE : BUDGET_CHARGED, .budget = budget};
}

int64_t budget_spare(struct sched *sched, const struct budget *budget)
{
    return sched_budget_healthy(sched, budget) - budget->desired_healthy;
}

bool budget_allows(struct sched *sched, const struct budget *budget, int64_t unseen)
{
    return budget->disruptions_allowed > unseen && budget_spare(sched, budget) > 0;
}

void budget_why(struct sched *sched, struct budget_ruling ruling, struct buffer *out)
{
    const struct budget *budget = ruling.budget;
    if (ruling.answer == BUDGET_SEVERAL)
        buffer_printf(
            out,
            "PodDisruptionBudgets %s and %s both select it, and the API server evicts no such pod",
            budget->meta.name, ruling.second->meta.name);
    else if (ruling.answer == BUDGET_STALE)
        buffer_printf(out, "the status of PodDisruptionBudget %s is out of date",
                      budget->meta.name);
    else if (ruling.answer == BUDGET_CHARGED)
        buffer_printf(out,
                      "PodDisruptionBudget %s allows no disruption: %" PRId64
                      " healthy, and it needs %" PRId64,
                      budget->meta.name,
                      MIN(budget->current_healthy, sched_budget_healthy(sched, budget)),
                      budget->desired_healthy);
}

struct budget_index {
    struct sched *sched;
    struct map tallies;
    struct map counted; /* the set of pairs of a budget and a Deployment */
};

static struct budget_tally *tally_of(struct budget_index *index, const struct budget *budget)
{
    void **slot = map_slot(&index->tallies, MAP_KEY(budget));
    if (!*slot) {
        struct budget_tally *tally = *slot = ARENA_NEW(index->tallies.arena, struct budget_tally);
        tally->budget = budget;
    }
    return *slot;
}

const struct budget_tally *budget_index_find(struct budget_index *index,
                                             const struct budget *budget)
{
    return tally_of(index, budget);
}

/* "2", or "50%" of the total, rounded up. */
static int64_t resolve(const char *text, int64_t total)
{
    int64_t number = 0;
    for (; *text >= '0' && *text <= '9' && number <= INT32_MAX; text++)
        number = number * 10 + (*text - '0');
    return *text == '%' ? (MIN(number, 100) * MIN(total, INT32_MAX) + 99) / 100 : number;
}

static bool is_relative(const struct budget *budget)
{
    return !text_empty(budget->max_unavailable) || text_ends(budget->min_available, "%");
}

/* Whether the budget selects the pod, or will select the one that a rollout puts in its place. */
static bool covers(const struct budget *budget, const struct pod_info *info)
{
    const struct owner *deployment = info->workload->deployment, *owner = sched_owner(info);
    return selector_matches(budget->selector, info->pod->meta.labels) ||
           (deployment && owner &&
            selector_matches(budget->selector, deployment->template_labels) &&
            !selector_matches(budget->selector, owner->template_labels));
}

static void count_replicas(struct budget_tally *tally, const struct workload *workload)
{
    int64_t active = 0, covered = 0;
    EACH_POINTER (info, workload->pods) {
        active += sched_is_active(info);
        covered += sched_is_active(info) && covers(tally->budget, info);
    }
    tally->partial |= covered < active;
    tally->most = quantity_add(tally->most, covered < active ? MIN(covered, workload->desired)
                                                             : workload->desired);
}

/* What the pod's workload adds to a relative budget's total. The disruption controller leaves out
 * ownerless pods, and counts a Deployment's scale once for all the pods that lead to it. */
static int64_t scale_of(struct budget_index *index, const struct budget *budget,
                        const struct pod_info *info)
{
    const struct owner *deployment = sched_deployment_of(index->sched, info);
    if (!deployment)
        return info->workload->ownerless ? 0 : info->workload->desired;
    bool counted = (*map_counter(&index->counted, MAP_KEY(budget, deployment)))++;
    return counted ? 0 : sched_owner_wants(deployment);
}

static void count_pod(struct budget_index *index, const struct budget *budget,
                      const struct pod_info *info)
{
    const struct workload *workload = info->workload;
    struct budget_tally *tally = tally_of(index, budget);
    tally->pods++;
    tally->healthy += info->ready;
    if (tally->last_counted == workload)
        return;
    tally->last_counted = workload;
    count_replicas(tally, workload);
    tally->expected = quantity_add(
        tally->expected, is_relative(budget) ? scale_of(index, budget, info) : workload->desired);
    if (is_relative(budget) && workload->traits->scale == SCALE_ABSENT)
        tally->unscalable = workload;
}

static void settle(struct budget_tally *tally)
{
    const struct budget *budget = tally->budget;
    if (!text_empty(budget->max_unavailable))
        tally->needs = MAX(0, tally->expected - resolve(budget->max_unavailable, tally->expected));
    else if (!text_empty(budget->min_available))
        tally->needs = resolve(budget->min_available, tally->expected);
    if (!tally->expected && is_relative(budget) && tally->last_counted &&
        tally->last_counted->ownerless)
        tally->unscalable = tally->last_counted;
}

struct budget_index *budget_index_new(struct sched *sched, struct arena *arena)
{
    struct budget_index *index = ARENA_NEW(arena, struct budget_index);
    *index = (struct budget_index){sched, {.arena = arena}, {.arena = arena}};
    const struct workloads *workloads = sched_workloads(sched);
    EACH_POINTER (workload, *workloads) {
        EACH_POINTER (info, workload->pods) {
            if (!sched_is_active(info))
                continue;
            const struct budgets *budgets = sched_budgets(sched, info);
            EACH (budget, *budgets)
                count_pod(index, *budget, info);
        }
    }
    struct objects budgets = store_list(sched_store(sched), KIND_BUDGET);
    EACH (budget, budgets)
        settle(tally_of(index, *budget));
    return index;
}
