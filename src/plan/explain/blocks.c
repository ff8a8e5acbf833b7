#include "blocks.h"

#include <stdlib.h>

#include "../judge/checks/allowed.h"
#include "../judge/checks/checks.h"
#include "../judge/judge.h"
#include "../judge/landing/landing.h"
#include "next_step.h"
#include "order_advice.h"

enum {
    WORK_OF_CHECKS = 50
};

/* The pod is of a kind that is never moved, or is not settled enough to ask more about. */
static bool ends_the_matter(struct hold hold)
{
    enum hold_reason reason = hold_reason(hold);
    return hold.cause == CAUSE_STATIC || hold.cause == CAUSE_BARE || hold.cause == CAUSE_DAEMON ||
           reason == HOLD_NODE_UNAVAILABLE || reason == HOLD_UNPREDICTABLE ||
           reason == HOLD_JUST_MOVED || reason == HOLD_NO_REPLACEMENT;
}

/* Any other hold is found only once all checks have passed. */
static bool is_by_check(struct hold hold)
{
    enum hold_reason reason = hold_reason(hold);
    return (reason < HOLD_NO_ROOM || reason >= HOLD_BUDGET) && reason < HOLD_STEP_SKIPPED;
}

static struct hold find_landing(struct block_finder *finder, const struct view *view,
                                const struct ledger *ledger, struct intent intent,
                                const struct candidate *candidate)
{
    if (finder->goal != intent.goal)
        finder->landings.count = 0;
    finder->goal = intent.goal;
    finder->work_left -= (int64_t)finder->landings.count;
    struct hold hold;
    if (known_landings_recall(&finder->landings, view, candidate, intent.method, &finder->spare,
                              &hold))
        return hold;
    struct attempt attempt;
    hold = landing_predict(view, ledger, intent, true, &attempt);
    if (!hold.cause)
        attempt_free(&attempt);
    finder->work_left -= 200 + 4 * (int64_t)view->nodes->count;
    known_landings_add(&finder->landings, view, candidate, intent.method, hold);
    return hold;
}

static void find_others(struct block_finder *finder, const struct view *view,
                        const struct ledger *ledger, struct intent intent,
                        const struct candidate *candidate, struct holds *holds)
{
    finder->work_left -= WORK_OF_CHECKS;
    intent.method = judge_method(view, ledger, intent);
    protections_find(view, view_policy(view, intent.pod), intent.goal, intent.pod, holds);
    EACH (hold, *holds)
        if (ends_the_matter(*hold))
            return;
    checks_list(view, ledger, intent, holds);
    EACH (hold, *holds)
        if (ends_the_matter(*hold))
            return;
    struct hold landing = find_landing(finder, view, ledger, intent, candidate);
    if (landing.cause)
        VEC_PUSH(NULL, holds, landing);
}

/* The checks find the first hold again, and several profiles may find the same protection. */
static void drop_repeats(struct holds *holds)
{
    size_t kept = 0;
    EACH (hold, *holds) {
        bool known = false;
        for (size_t i = 0; i < kept; i++)
            known |= holds->items[i].cause == hold->cause;
        if (!known)
            holds->items[kept++] = *hold;
    }
    holds->count = kept;
}

struct blocks blocks_find(struct block_finder *finder, const struct view *view,
                          const struct ledger *ledger, const struct goal *goal,
                          const struct candidate *candidate, struct hold first)
{
    const struct intent intent = {.goal = goal, .pod = candidate->pod};
    bool may_be_more = is_by_check(first) && !ends_the_matter(first) && goal->aim != AIM_PLACE_POD;
    struct holds holds = {0};
    VEC_PUSH(NULL, &holds, first);
    if (may_be_more && finder->work_left > 0)
        find_others(finder, view, ledger, intent, candidate, &holds);
    drop_repeats(&holds);

    struct blocks blocks = {0};
    EACH (hold, holds) {
        struct hold shown = *hold;
        shown.advice = goal->necessity == NECESSITY_ORDER ? order_advice(shown) : shown.advice;
        /* Of too many, the landing is kept, which comes last. */
        blocks.count = MIN(blocks.count + 1, COUNT_OF(blocks.all));
        blocks.all[blocks.count - 1] =
            (struct block){hold_reason(*hold), hold_words(shown, view_pool(view))};
        blocks.borrowed |= hold->borrowed;
    }
    next_step_find(view, intent, holds, &blocks);
    free(holds.items);
    return blocks;
}
