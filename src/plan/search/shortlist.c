#include "shortlist.h"

#include <stdlib.h>

enum {
    FEWEST_CANDIDATES = 512,
    KEPT_OF_A_DOMAIN = 64
};

struct needs_of_all shortlist_needs(struct sched *sched, const struct candidates *candidates)
{
    const struct resource *cpu = sched_resource(sched, "cpu"),
                          *memory = sched_resource(sched, "memory");
    struct needs_of_all needs = {.moves = (int64_t)candidates->count};
    EACH (candidate, *candidates) {
        needs.cpu_milli += (double)demand_of(candidate->pod->demand, cpu);
        needs.memory_bytes += (double)demand_of(candidate->pod->demand, memory);
    }
    return needs;
}

/* Lost and owed pods change who offends. The other two settings make a search read the whole list.
 */
static bool suits(const struct view *view, const struct problem *problem, size_t count)
{
    if (!problem->spread || count < FEWEST_CANDIDATES || view->not_ready_count || view->owed.count)
        return false;
    return !view_policy(view, problem->bearer)->evict_for_autoscaler &&
           !problem->rule->policy->room_for_cures &&
           sched_spreads(view->sched, problem->bearer)->count == 1 &&
           sched_census(view->sched, problem->spread)->occupied.count * KEPT_OF_A_DOMAIN <= count;
}

const struct shortlist *shortlist_draw_up(struct view *view, const struct problem *problem,
                                          struct candidates *all)
{
    if (!suits(view, problem, all->count))
        return NULL;
    const struct topology *topology = problem->spread->topology;
    struct arena *arena = &view->problem_arena;
    struct shortlist *shortlist = ARENA_NEW(arena, struct shortlist);
    size_t *seen = memory_alloc(topology->names.count, sizeof *seen);
    shortlist->needs = shortlist_needs(view->sched, all);
    candidates_sort(all, 0);
    EACH (candidate, *all) {
        size_t place = seen[topology->domain_of[candidate->pod->node]]++;
        if (place < KEPT_OF_A_DOMAIN)
            VEC_PUSH(arena, &shortlist->pods, candidate->pod);
        else if (place == KEPT_OF_A_DOMAIN)
            VEC_PUSH(arena, &shortlist->runners_up, candidate->pod);
    }
    free(seen);
    return shortlist;
}

/* Rates those that the strategy would still name. */
static void rate_offenders(const struct view *view, const struct problem *problem,
                           struct pod_infos pods, struct candidates *out)
{
    const struct spread *spread = problem->spread;
    const struct census *census = sched_census(view->sched, spread);
    bool skewed = census->maximum - census->minimum > spread->constraint.max_skew;
    struct pod_infos offenders = {0};
    EACH_POINTER (pod, pods)
        if (skewed && pod->presence == PRESENCE_LIVE &&
            census->counts[spread->topology->domain_of[pod->node]] > census->minimum + 1)
            VEC_PUSH(NULL, &offenders, pod);
    candidates_rate(view, problem, offenders, out);
    free(offenders.items);
}

void shortlist_head(const struct view *view, const struct problem *problem,
                    const struct shortlist *shortlist, struct candidates *out)
{
    out->count = 0;
    EACH_POINTER (pod, shortlist->runners_up)
        if (pod->presence != PRESENCE_LIVE)
            return;
    struct candidates runners_up = {0};
    size_t kept = 0;
    rate_offenders(view, problem, shortlist->runners_up, &runners_up);
    candidates_lead(&runners_up);
    rate_offenders(view, problem, shortlist->pods, out);
    EACH (candidate, *out)
        if (!runners_up.count || candidates_precede(candidate, runners_up.items))
            out->items[kept++] = *candidate;
    out->count = kept;
    free(runners_up.items);
}
