#include "blocks.h"

#include <stdlib.h>

#include "checks/affordable.h"
#include "checks/allowed.h"
#include "checks/checks.h"
#include "checks/surge.h"
#include "next_step.h"
#include "predict/landing.h"

enum {
    WORK_OF_CHECKS = 50,
    FEW_NODES = 100, /* up to which a replica on another node gets a prediction of its own */
};

struct landing_memo {
    struct candidate candidate;
    enum method method;
    struct hold hold;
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
    return (reason < HOLD_NO_ROOM || reason >= HOLD_BUDGET) && reason != HOLD_CYCLE_ENDED;
}

/* The method by which the pod would go, were nothing else in its way. */
static enum method method_for(const struct view *view, const struct ledger *ledger,
                              struct intent intent)
{
    const struct policy *policy = view_policy(view, intent.pod);
    if (policy->keeps_last_replica && is_last_ready_replica(intent.pod))
        return METHOD_SURGE;
    bool needs_surge = policy->surge != SURGE_NEVER && intent.pod->ready &&
                       check_budget(view, ledger, intent).cause == CAUSE_BUDGET_SPENT;
    return needs_surge && !check_surge(view, ledger, intent).cause ? METHOD_SURGE : METHOD_EVICT;
}

static bool lands_alike(const struct view *view, const struct landing_memo *memo,
                        const struct candidate *candidate)
{
    return (memo->hold.anywhere || memo->candidate.pod->node == candidate->pod->node ||
            view->nodes->count > FEW_NODES) &&
           candidates_alike(view->sched, &memo->candidate, candidate);
}

static struct hold find_landing(struct block_finder *finder, const struct view *view,
                                const struct ledger *ledger, struct intent intent,
                                const struct candidate *candidate)
{
    if (finder->problem != intent.problem)
        finder->landings.count = 0;
    finder->problem = intent.problem;
    finder->work_left -= (int64_t)finder->landings.count;
    EACH (memo, finder->landings) {
        if (memo->method != intent.method || !lands_alike(view, memo, candidate))
            continue;
        struct hold hold = memo->hold;
        hold.borrowed = memo->candidate.pod->shape != candidate->pod->shape;
        return hold;
    }
    struct step step;
    struct hold hold = landing_explain(view, ledger, intent, &step);
    if (!hold.cause)
        step_free(&step);
    finder->work_left -= 200 + 4 * (int64_t)view->nodes->count;
    VEC_PUSH(NULL, &finder->landings, (struct landing_memo){*candidate, intent.method, hold});
    return hold;
}

static void find_others(struct block_finder *finder, const struct view *view,
                        const struct ledger *ledger, struct intent intent,
                        const struct candidate *candidate, struct holds *holds)
{
    finder->work_left -= WORK_OF_CHECKS;
    intent.method = method_for(view, ledger, intent);
    protections_find(view, view_policy(view, intent.pod), intent.problem->rule, intent.pod, holds);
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

struct blocks blocks_of_hold(const struct view *view, struct hold hold)
{
    return (struct blocks){.all = {{hold_reason(hold), hold_words(hold, view_pool(view))}},
                           .count = 1,
                           .borrowed = hold.borrowed};
}

struct blocks blocks_find(struct block_finder *finder, const struct view *view,
                          const struct ledger *ledger, const struct problem *problem,
                          const struct candidate *candidate, struct hold first)
{
    const struct intent intent = {.problem = problem, .pod = candidate->pod};
    bool may_be_more = is_by_check(first) && !ends_the_matter(first) && !problem->pending;
    struct holds holds = {0};
    VEC_PUSH(NULL, &holds, first);
    if (may_be_more && finder->work_left > 0)
        find_others(finder, view, ledger, intent, candidate, &holds);
    drop_repeats(&holds);

    struct blocks blocks = {0};
    EACH (hold, holds) {
        /* Of too many, the landing is kept, which comes last. */
        blocks.count = MIN(blocks.count + 1, COUNT_OF(blocks.all));
        blocks.all[blocks.count - 1] =
            (struct block){hold_reason(*hold), hold_words(*hold, view_pool(view))};
        blocks.borrowed |= hold->borrowed;
    }
    next_step_find(view, intent, holds, &blocks);
    free(holds.items);
    return blocks;
}
