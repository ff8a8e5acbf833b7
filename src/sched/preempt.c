/* DefaultPreemption: whom the scheduler would remove for a pod that fits nowhere. */
#include <stdlib.h>

#include "core.h"

struct candidate {
    int node;
    struct residents victims; /* most important first */
    size_t budgets_broken;
};

static int64_t priority_of(const struct resident *resident)
{
    return pod_priority(resident->pod->spec);
}

/* A pod that has not started counts as starting now. */
static int64_t start_of(const struct resident *resident)
{
    return resident->pod->started_ms ? resident->pod->started_ms : INT64_MAX;
}

static int by_importance(const void *left, const void *right)
{
    const struct resident *a = *(struct resident *const *)left,
                          *b = *(struct resident *const *)right;
    if (priority_of(a) != priority_of(b))
        return priority_of(a) > priority_of(b) ? -1 : 1;
    if (start_of(a) != start_of(b))
        return start_of(a) < start_of(b) ? -1 : 1;
    int order = text_compare(a->pod->meta.namespace, b->pod->meta.namespace);
    return order ? order : text_compare(a->pod->meta.name, b->pod->meta.name);
}

struct removed {
    struct resident *pod;
    enum presence presence;
    bool breaks_budget;
};

static bool breaks_budget(struct sched *sched, const struct resident *pod, struct map *spent)
{
    bool breaks = false;
    const struct budgets *budgets = sched_budgets(sched, pod);
    EACH_POINTER (budget, *budgets)
        if (pod->pod->meta.labels.count && !selector_is_empty(budget->selector))
            breaks |= ++*map_counter(spent, MAP_KEY(budget)) > budget->disruptions_allowed;
    return breaks;
}

/* Puts back every pod that can stay, those under a budget first. The rest are the victims. */
static void reprieve(struct sched *sched, const struct resident *resident, struct removed *removed,
                     size_t count, struct candidate *candidate)
{
    for (int pass = 0; pass < 2; pass++) {
        for (struct removed *each = removed; each < removed + count; each++) {
            if (each->breaks_budget != (pass == 0))
                continue;
            sched_set(sched, each->pod, candidate->node, each->presence);
            if (sched_check(sched, resident, candidate->node, 0) == FILTER_NONE)
                continue;
            sched_set(sched, each->pod, NO_NODE, PRESENCE_ABSENT);
            VEC_PUSH(NULL, &candidate->victims, each->pod);
            candidate->budgets_broken += each->breaks_budget;
        }
    }
    VEC_SORT(&candidate->victims, by_importance);
}

static bool find_victims(struct sched *sched, const struct resident *resident,
                         struct candidate *candidate)
{
    struct arena scratch = {0};
    struct map spent = {.arena = &scratch};
    struct residents lower = {0};
    EACH_POINTER (pod, sched->hosts[candidate->node].pods)
        if (priority_of(pod) < priority_of(resident))
            VEC_PUSH(&scratch, &lower, pod);
    if (!lower.count)
        return false;
    VEC_SORT(&lower, by_importance);

    size_t checkpoint = sched_checkpoint(sched);
    struct removed *removed = ARENA_ARRAY(&scratch, struct removed, lower.count);
    for (size_t i = 0; i < lower.count; i++) {
        removed[i] = (struct removed){lower.items[i], lower.items[i]->presence,
                                      breaks_budget(sched, lower.items[i], &spent)};
        sched_set(sched, lower.items[i], NO_NODE, PRESENCE_ABSENT);
    }
    if (sched_check(sched, resident, candidate->node, 0) == FILTER_NONE)
        reprieve(sched, resident, removed, lower.count, candidate);
    sched_undo(sched, checkpoint);
    arena_free(&scratch);
    return candidate->victims.count > 0;
}

enum {
    CRITERIA = 5
};

/* In the scheduler's order; less is better. */
static void rate(const struct candidate *candidate, int64_t *harm)
{
    harm[0] = (int64_t)candidate->budgets_broken;
    harm[1] = priority_of(candidate->victims.items[0]);
    harm[2] = 0;
    EACH_POINTER (victim, candidate->victims)
        harm[2] += priority_of(victim) + (INT64_C(1) << 31);
    harm[3] = (int64_t)candidate->victims.count;
    harm[4] = -start_of(candidate->victims.items[0]);
}

static bool harms_less(const struct candidate *a, const struct candidate *b)
{
    int64_t of_a[CRITERIA], of_b[CRITERIA];
    rate(a, of_a);
    rate(b, of_b);
    for (size_t i = 0; i < CRITERIA; i++)
        if (of_a[i] != of_b[i])
            return of_a[i] < of_b[i];
    return false;
}

/* The filters that no removal of pods can satisfy. */
static bool is_hopeless(struct sched *sched, const struct resident *resident, int node)
{
    unsigned by_other_pods = 1U << FILTER_PORTS | 1U << FILTER_RESOURCES |
                             1U << FILTER_VOLUME_RESTRICTIONS | 1U << FILTER_VOLUME_LIMITS |
                             1U << FILTER_SPREAD | 1U << FILTER_POD_AFFINITY;
    return sched_check(sched, resident, node, by_other_pods) != FILTER_NONE;
}

struct preemption sched_preempt(struct sched *sched, const struct resident *resident)
{
    struct candidate best = {.node = NO_NODE};
    bool may = resident->shape->profile->preempts &&
               !text_eq(resident->pod->spec->preemption_policy, "Never") &&
               priority_of(resident) > sched->lowest_priority;
    int wanted = may ? MAX(100, sched->node_count / 10) : 0;
    for (int node = 0; node < sched->node_count && wanted > 0; node++) {
        struct candidate candidate = {.node = node};
        if (is_hopeless(sched, resident, node) || !find_victims(sched, resident, &candidate))
            continue;
        wanted--;
        if (best.node == NO_NODE || harms_less(&candidate, &best)) {
            free(best.victims.items);
            best = candidate;
        } else {
            free(candidate.victims.items);
        }
    }
    free(sched->victims.items);
    sched->victims = best.victims;
    return (struct preemption){best.node, best.victims, best.budgets_broken};
}
