#include "budgets.h"

#include "respread/map.h"
#include "workload.h"

struct budget_index {
    struct map tallies;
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
        active += is_active(info);
        covered += is_active(info) && covers(tally->budget, info);
    }
    tally->partial |= covered < active;
    tally->most = quantity_add(tally->most, covered < active ? MIN(covered, workload->desired)
                                                             : workload->desired);
}

static void count_pod(struct budget_tally *tally, const struct pod_info *info)
{
    const struct workload *workload = info->workload;
    tally->pods++;
    tally->healthy += info->ready;
    if (tally->last_counted == workload)
        return;
    tally->last_counted = workload;
    count_replicas(tally, workload);
    /* The controller leaves ownerless pods out of a relative budget's total. */
    if (!is_relative(tally->budget) || !workload->ownerless)
        tally->expected = quantity_add(tally->expected, workload->desired);
    if (is_relative(tally->budget) && !is_service(info))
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
    index->tallies.arena = arena;
    const struct workloads *workloads = sched_workloads(sched);
    EACH_POINTER (workload, *workloads) {
        EACH_POINTER (info, workload->pods) {
            if (!is_active(info))
                continue;
            const struct budgets *budgets = sched_budgets(sched, info);
            EACH (budget, *budgets)
                count_pod(tally_of(index, *budget), info);
        }
    }
    struct objects budgets = store_list(sched_store(sched), KIND_BUDGET);
    EACH (budget, budgets)
        settle(tally_of(index, *budget));
    return index;
}
