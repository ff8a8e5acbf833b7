#include "held.h"

#include <stdlib.h>

#include "../goals.h"
#include "../search/table.h"
#include "blocks.h"

struct protected_pod {
    const struct goal *goal;
    const struct pod_info *pod;
    struct blocks blocks;
};

struct listing {
    struct record *record;
    const struct view *view;
    const struct ledger *ledger;
    struct effort_used used;
    struct block_finder finder;
    struct VEC(struct protected_pod) protected;
};

static bool is_hurried(const struct listing *listing)
{
    return listing->record->plan.ended || !ledger_may_plan_on(listing->ledger, listing->view);
}

/* For a pod that no search has found held. When time has run out, only the checks were asked. */
static struct hold hold_unless_judged(const struct listing *listing, const struct goal *goal,
                                      struct pod_info *pod)
{
    const char *ended = listing->record->plan.ended;
    struct hold hold = goal->aim == AIM_PLACE_POD
                           ? NO_HOLD
                           : judge(listing->view, listing->ledger,
                                   (struct intent){.goal = goal, .pod = pod}, JUDGE_CHECKS, NULL);
    if (hold.cause && !(hold.passing && is_hurried(listing)))
        return hold;
    return ended ? HOLD_WITH(CYCLE_CUT_SHORT, .texts = {ended}) : HOLD(CYCLE_ENDED);
}

/* That one profile protects a pod says least, since another may not. So those come last. */
static void add(struct listing *listing, const struct goal *goal, const struct candidate *candidate,
                struct hold hold)
{
    if (is_hurried(listing))
        listing->finder.work_left = 0;
    struct blocks blocks =
        blocks_find(&listing->finder, listing->view, listing->ledger, goal, candidate, hold);
    if (hold_reason(hold) == HOLD_PROTECTED)
        VEC_PUSH(NULL, &listing->protected, (struct protected_pod){goal, candidate->pod, blocks});
    else
        record_held(listing->record, goal, candidate->pod, &blocks);
}

/* A pod that is only simulated is asked about only where nothing else would explain why the goal
 * remains. */
static void keep_real(struct candidates *candidates)
{
    size_t real = 0;
    EACH (candidate, *candidates)
        if (!candidate->pod->simulated)
            candidates->items[real++] = *candidate;
    candidates->count = real ? real : candidates->count;
}

static void list_for(struct listing *listing, const struct goal *goal,
                     struct candidates *candidates)
{
    candidates_list(listing->view, goal, candidates);
    keep_real(candidates);
    candidates_sort(candidates);
    struct request request = {listing->view, listing->ledger, goal, effort_after(listing->used),
                              .candidates = candidates};
    request.effort.explains = true;
    struct answer answer =
        !candidates->count || is_hurried(listing) ? (struct answer){0} : search_run(&request);
    struct arena arena = {0};
    struct map holds = {.arena = &arena};
    effort_add(&listing->used, answer.used);
    EACH (held, answer.held)
        *map_slot(&holds, MAP_KEY(held->pod)) = &held->hold;
    EACH (candidate, *candidates) {
        const struct hold *hold = map_get(&holds, MAP_KEY(candidate->pod));
        add(listing, goal, candidate,
            hold ? *hold : hold_unless_judged(listing, goal, candidate->pod));
    }
    arena_free(&arena);
    answer_free(&answer);
}

void held_list(struct record *record, struct view *view, const struct ledger *ledger,
               struct effort_used used)
{
    struct listing listing = {record, view, ledger, used, BLOCK_FINDER, .protected = {0}};
    struct candidates candidates = {0};
    goals_find(view);
    EACH_POINTER (goal, view->goals) {
        record_violation(record, view, goal);
        view_turn_to(view, goal->profile, goal->strategy);
        list_for(&listing, goal, &candidates);
    }
    view_turn_away(view);
    EACH (each, listing.protected)
        record_held(record, each->goal, each->pod, &each->blocks);
    free(listing.finder.landings.items);
    free(listing.protected.items);
    free(candidates.items);
}
