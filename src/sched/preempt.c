/* DefaultPreemption: whom the scheduler would remove for a pod that fits nowhere. */
#include <stdlib.h>

#include "core.h"

struct candidate {
    int node;
    struct pod_infos victims; /* most important first */
    size_t budgets_broken;
};

static int64_t priority_of(const struct pod_info *info)
{
    return pod_priority(info->pod->spec);
}

/* A pod that has not started counts as starting now. */
static int64_t start_of(const struct pod_info *info)
{
    return info->pod->started_ms ? info->pod->started_ms : INT64_MAX;
}

static int by_importance(const void *left, const void *right)
{
    const struct pod_info *a = *(struct pod_info *const *)left,
                          *b = *(struct pod_info *const *)right;
    if (priority_of(a) != priority_of(b))
        return priority_of(a) > priority_of(b) ? -1 : 1;
    if (start_of(a) != start_of(b))
        return start_of(a) < start_of(b) ? -1 : 1;
    return meta_compare(&a->pod->meta, &b->pod->meta);
}

struct removed {
    struct pod_info *pod;
    enum presence presence;
    bool breaks_budget;
};

static bool breaks_budget(struct sched *sched, const struct pod_info *pod, struct map *spent)
{
    bool breaks = false;
    const struct budgets *budgets = sched_budgets(sched, pod);
    EACH_POINTER (budget, *budgets)
        if (pod->pod->meta.labels.count && !selector_is_empty(budget->selector))
            breaks |= ++*map_counter(spent, MAP_KEY(budget)) > budget->disruptions_allowed;
    return breaks;
}

/* Puts back every pod that can stay, those under a budget first. The rest are the victims. */
static void reprieve(struct sched *sched, const struct pod_info *info, struct removed *removed,
                     size_t count, struct candidate *candidate)
{
    for (int pass = 0; pass < 2; pass++) {
        for (struct removed *each = removed; each < removed + count; each++) {
            if (each->breaks_budget != (pass == 0))
                continue;
            sched_set(sched, each->pod, candidate->node, each->presence);
            if (sched_check(sched, info, candidate->node, 0) == FILTER_NONE)
                continue;
            sched_set(sched, each->pod, NO_NODE, PRESENCE_ABSENT);
            VEC_PUSH(NULL, &candidate->victims, each->pod);
            candidate->budgets_broken += each->breaks_budget;
        }
    }
    VEC_SORT(&candidate->victims, by_importance);
}

static bool find_victims(struct sched *sched, const struct pod_info *info,
                         struct candidate *candidate)
{
    struct arena scratch = {0};
    struct map spent = {.arena = &scratch};
    struct pod_infos lower = {0};
    struct node_info *node_info = &sched->node_infos[candidate->node];
    node_info->priority_floor = INT64_MAX;
    EACH_POINTER (pod, node_info->pods) {
        node_info->priority_floor = MIN(node_info->priority_floor, priority_of(pod));
        if (priority_of(pod) < priority_of(info))
            VEC_PUSH(&scratch, &lower, pod);
    }
    if (!lower.count)
        return false;
    VEC_SORT(&lower, by_importance);

    size_t checkpoint = sched_checkpoint(sched);
    struct removed *removed = ARENA_ARRAY(&scratch, struct removed, lower.count);
    for (size_t i = 0; i < lower.count; i++) {
        removed[i] = (struct removed){lower.items[i], lower.items[i]->presence,
                                      breaks_budget(sched, lower.items[i], &spent)};
        pod_info_suppose(sched, lower.items[i], NO_NODE, PRESENCE_ABSENT);
    }
    if (sched_check(sched, info, candidate->node, 0) == FILTER_NONE)
        reprieve(sched, info, removed, lower.count, candidate);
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

static bool selects_lower(const struct selection *selection, const struct pod_info *info)
{
    EACH_POINTER (group, selection->groups)
        EACH_POINTER (pod, group->pods)
            if (pod->presence != PRESENCE_ABSENT && priority_of(pod) < priority_of(info))
                return true;
    return false;
}

static bool spread_counts_lower(struct sched *sched, const struct pod_info *info)
{
    const struct spreads *spreads = sched_spreads(sched, info);
    EACH_POINTER (spread, *spreads)
        if (spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE &&
            selects_lower(spread->selection, info))
            return true;
    return false;
}

/* Errs towards true. */
static bool repelled_by_lower(struct sched *sched, const struct pod_info *info)
{
    const struct shape *shape = info->shape;
    EACH (term, shape->spec->anti_affinity)
        if (selects_lower(selection_of_term(sched, shape->group->ns, term, true), info))
            return true;
    EACH_POINTER (selection, shape->group->selections) {
        EACH_POINTER (term, selection->terms) {
            bool own = false;
            EACH_POINTER (borne, shape->terms)
                own |= borne == term && term->matches_bearers;
            if (term->kind == TERM_ANTI_AFFINITY && !own)
                return true;
        }
    }
    return false;
}

/* The filters that removing pods of lower priority might satisfy. */
static unsigned resolvable_filters(struct sched *sched, const struct pod_info *info)
{
    return FILTERS_FOR_ROOM | (spread_counts_lower(sched, info) ? 1U << FILTER_SPREAD : 0) |
           (repelled_by_lower(sched, info) ? 1U << FILTER_POD_AFFINITY : 0);
}

/* The nodes where preempting may help, among the next few of a walk that began at `start`. */
static struct nodes next_hopefuls(struct sched *sched, const struct pod_info *info,
                                  unsigned resolvable, int start, int *walked)
{
    enum {
        BATCH = 64
    };
    struct nodes nodes = {sched->feasible, 0};
    for (; nodes.count < BATCH && *walked < sched->node_count; ++*walked) {
        int node = (start + *walked) % sched->node_count;
        if (sched->node_infos[node].priority_floor < priority_of(info))
            nodes.items[nodes.count++] = node;
    }
    engine_keep_passing(sched, info, &nodes, resolvable);
    return nodes;
}

static struct candidate best_candidate(struct sched *sched, const struct pod_info *info)
{
    struct candidate best = {.node = NO_NODE};
    unsigned resolvable = resolvable_filters(sched, info);
    int wanted = sched->most_candidates ? sched->most_candidates : MAX(100, sched->node_count / 10);
    int start = sched->most_candidates ? sched->position.next_candidate : 0;
    for (int walked = 0; walked < sched->node_count && wanted > 0;) {
        struct nodes nodes = next_hopefuls(sched, info, resolvable, start, &walked);
        for (size_t i = 0; i < nodes.count && wanted > 0; i++) {
            struct candidate candidate = {.node = nodes.items[i]};
            if (!find_victims(sched, info, &candidate))
                continue;
            wanted--;
            sched->position.next_candidate = candidate.node + 1;
            if (best.node == NO_NODE || harms_less(&candidate, &best)) {
                free(best.victims.items);
                best = candidate;
            } else {
                free(candidate.victims.items);
            }
        }
    }
    return best;
}

struct preemption sched_preempt(struct sched *sched, const struct pod_info *info)
{
    bool may = info->shape->profile->preempts &&
               !text_eq(info->pod->spec->preemption_policy, "Never") &&
               priority_of(info) > sched->lowest_priority;
    struct candidate best = may ? best_candidate(sched, info) : (struct candidate){.node = NO_NODE};
    free(sched->victims.items);
    sched->victims = best.victims;
    return (struct preemption){best.node, best.victims, best.budgets_broken};
}
