#include "blocks.h"

#include <ctype.h>
#include <stdlib.h>

#include "checks/affordable.h"
#include "checks/allowed.h"
#include "checks/checks.h"
#include "checks/surge.h"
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

static bool scratch_storage_would_help(const struct view *view, struct intent intent)
{
    struct policy policy = *view_policy(view, intent.pod);
    struct holds left = {0};
    policy.scratch_storage = true;
    protections_find(view, &policy, intent.problem->rule, intent.pod, &left);
    bool helps = true;
    EACH (hold, left)
        helps &= hold->cause != CAUSE_LOCAL_STORAGE;
    free(left.items);
    return helps;
}

static bool lacks_room(struct hold hold)
{
    return hold_reason(hold) == HOLD_NO_ROOM || hold_reason(hold) == HOLD_WOULD_PREEMPT;
}

static enum remedy remedy_for(const struct view *view, struct intent intent, struct hold hold)
{
    if (hold.cause == CAUSE_LOCAL_STORAGE && scratch_storage_would_help(view, intent))
        return REMEDY_SCRATCH_STORAGE;
    if (hold.advice == ADVICE_SURGE)
        return REMEDY_SURGE;
    if (hold.advice == ADVICE_STEERING || hold.advice == ADVICE_STEERING_OR_CONSTRAINT ||
        hold.levers & 1U << LEVER_STEERING)
        return REMEDY_STEERING;
    if (hold.advice == ADVICE_DECLARE_CONSTRAINT)
        return REMEDY_CONSTRAINT;
    static const enum remedy by_filter[FILTER_COUNT] = {
        [FILTER_UNSCHEDULABLE] = REMEDY_UNCORDON, [FILTER_TAINTS] = REMEDY_UNTAINT,
        [FILTER_RESOURCES] = REMEDY_CAPACITY,     [FILTER_VOLUME_BINDING] = REMEDY_MOVE_DATA,
        [FILTER_VOLUME_ZONE] = REMEDY_MOVE_DATA,
    };
    return by_filter[hold.closed_by];
}

static unsigned levers_for(const struct policy *policy, struct hold hold, enum remedy remedy)
{
    const bool suggested[LEVER_COUNT] = {
        [LEVER_SCRATCH_STORAGE] = remedy == REMEDY_SCRATCH_STORAGE,
        [LEVER_SURGE] = hold.cause == CAUSE_BUDGET_SPENT && policy->surge == SURGE_NEVER,
        [LEVER_STEERING] = remedy == REMEDY_STEERING,
        [LEVER_ROOM] = lacks_room(hold) && !policy->room_for_cures,
        [LEVER_AUTOSCALER] = lacks_room(hold) && !policy->evict_for_autoscaler,
        [LEVER_CAPS] = hold.cause == CAUSE_CAP,
    };
    unsigned levers = hold.levers;
    for (enum lever lever = 0; lever < LEVER_COUNT; lever++)
        levers |= (unsigned)suggested[lever] << lever;
    return levers;
}

/* Every block must be lifted, so there is advice only if each has a remedy. Where the data would
 * have to move, the rest is beside the point. */
static void advise(const struct view *view, struct intent intent, struct holds holds,
                   struct blocks *blocks)
{
    struct pool *pool = view_pool(view);
    struct buffer next = {0};
    bool complete = true;
    EACH (hold, holds) {
        enum remedy remedy = remedy_for(view, intent, *hold);
        const char *words = hold_remedy_words(*hold, remedy, pool);
        if (remedy == REMEDY_MOVE_DATA) {
            buffer_clear(&next);
            blocks->levers = 0;
            complete = true;
        }
        blocks->levers |= levers_for(view_policy(view, intent.pod), *hold, remedy);
        complete &= words != NULL;
        if (words && !strstr(buffer_text(&next), words))
            buffer_printf(&next, "%s%s", next.length ? "; and " : "", words);
    }
    if (complete) {
        struct buffer sentence = {0};
        const char *clauses = buffer_text(&next);
        buffer_printf(&sentence, "%c%s.", toupper((unsigned char)*clauses), clauses + 1);
        blocks->next = pool_text(pool, buffer_text(&sentence));
        buffer_free(&sentence);
    }
    buffer_free(&next);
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
    if (may_be_more && finder->work_left <= 0)
        return blocks_of_hold(view, first);
    struct holds holds = {0};
    VEC_PUSH(NULL, &holds, first);
    if (may_be_more)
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
    advise(view, intent, holds, &blocks);
    free(holds.items);
    return blocks;
}
