#include "one_move.h"

#include <stdlib.h>

#include "known_landings.h"

enum {
    MOST_COMPARISONS = 16
};

struct walk {
    const struct request *request;
    struct candidates first; /* the best so many, in order; empty until the second is asked for */
    size_t asked_for;
    struct known_landings failures;
    struct meter spare;
};

/* Mostly the best can go, or one soon after it, and the rest need never be listed. NULL after the
 * last. It is valid until the next call. */
static const struct candidate *candidate_at(struct walk *walk, size_t at)
{
    const struct request *request = walk->request;
    if (!ledger_may_plan_on(request->ledger, request->view))
        return NULL;
    if (!at)
        return request->candidates->items;
    if (at >= walk->asked_for && at >= walk->first.count) {
        free(walk->first.items);
        walk->asked_for = 2 * at * MOST_COMPARISONS;
        walk->first = search_first_candidates(request, walk->asked_for);
    }
    return at < walk->first.count ? &walk->first.items[at] : NULL;
}

/* Under one constraint, the pod whose leaving helps most also cures most. Under several, that
 * depends on where it lands. */
static bool is_worth_comparing(const struct walk *walk, const struct pod_info *pod)
{
    const struct request *request = walk->request;
    return request->goal->spread && walk->spare.left > 0 &&
           sched_spreads(request->view->sched, pod)->count > 1;
}

static struct hold judge_candidate(struct walk *walk, const struct candidate *candidate,
                                   struct attempt *attempt)
{
    const struct request *request = walk->request;
    struct intent intent = search_intent(request, candidate->pod);
    struct hold hold, shared;
    intent.measures_gain = is_worth_comparing(walk, candidate->pod);
    if (known_landings_recall(&walk->failures, request->view, candidate, intent.method,
                              &walk->spare, &shared)) {
        hold = judge(request->view, request->ledger, intent, JUDGE_CHECKS, NULL);
        return hold.cause ? hold : shared;
    }
    hold = judge(request->view, request->ledger, intent, search_depth_of_first(request), attempt);
    if (hold_is_by_landing(hold))
        known_landings_add(&walk->failures, request->view, candidate, intent.method, hold);
    return hold;
}

static bool gains_more(const struct prediction *a, const struct prediction *b)
{
    if (a->for_autoscaler != b->for_autoscaler)
        return b->for_autoscaler;
    return goal_compare_placement(&a->gain, &b->gain) < 0;
}

/* Replaces `best`, which is the attempt of the candidate before `next`, if a later one could really
 * land where it would only wait for an autoscaler, or would cure more. */
static void look_further(struct walk *walk, size_t next, struct attempt *best)
{
    size_t comparisons = MOST_COMPARISONS;
    for (size_t i = next;; i++) {
        bool compares = comparisons && is_worth_comparing(walk, best->old);
        if (!(compares || best->prediction.for_autoscaler) || !candidate_at(walk, i))
            return;
        if (candidates_have_twin_before(&walk->first, i))
            continue;
        struct attempt attempt = {0};
        struct hold hold = judge_candidate(walk, &walk->first.items[i], &attempt);
        if (compares) {
            comparisons--;
            meter_spend_on_prediction(&walk->spare, walk->request->view);
        }
        if (hold.cause)
            continue;
        bool better = gains_more(&attempt.prediction, &best->prediction);
        attempt_free(better ? best : &attempt);
        if (better)
            *best = attempt;
    }
}

/* A pod that must wait is waited for: the next matters more, or would cure less. */
enum search_result one_move_search(const struct request *request, struct answer *answer)
{
    struct walk walk = {.request = request, .spare.left = request->effort.work_to_spare};
    enum search_result result = SEARCH_NOTHING;
    const struct candidate *candidate;
    for (size_t i = 0;
         (!result || request->effort.explains) && (candidate = candidate_at(&walk, i)); i++) {
        struct attempt attempt = {0};
        struct hold hold = judge_candidate(&walk, candidate, &attempt);
        if (search_waits_for(request, hold)) {
            result = SEARCH_MUST_WAIT;
        } else if (hold.cause) {
            answer_hold(answer, candidate->pod, hold);
        } else if (result) {
            attempt_free(&attempt);
        } else {
            look_further(&walk, i + 1, &attempt);
            VEC_PUSH(NULL, &answer->attempts, attempt);
            result = SEARCH_FOUND;
        }
    }
    answer->used.work_to_spare += request->effort.work_to_spare - MAX(0, walk.spare.left);
    free(walk.first.items);
    free(walk.failures.items);
    return result;
}
