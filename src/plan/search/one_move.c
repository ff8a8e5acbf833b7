#include "one_move.h"

#include <stdlib.h>

#include "../judge/landing/landing.h"

/* A candidate whose landing failed, and how many like it have failed too. */
struct failure {
    const struct candidate *candidate;
    struct hold hold;
    int count;
};

struct walk {
    const struct request *request;
    struct candidates sorted; /* empty until the second is asked for */
    struct VEC(struct failure) failures;
};

/* Mostly the best can go, and the rest need never be sorted. NULL after the last. */
static const struct candidate *candidate_at(struct walk *walk, size_t at)
{
    const struct request *request = walk->request;
    if (at >= request->candidates->count || !ledger_may_plan_on(request->ledger, request->view))
        return NULL;
    if (at && !walk->sorted.count)
        walk->sorted = candidates_sorted(request->candidates);
    return at ? &walk->sorted.items[at] : request->candidates->items;
}

/* A prediction is a pass over the nodes. Where they are few, every pod gets its own. Where they are
 * many, replicas that would relieve as much share one, or a few if scores decided. */
static int predictions_for(const struct view *view, struct hold hold)
{
    enum {
        NODES_TO_SPARE = 4096,
        WHEN_OUTSCORED = 3
    };
    return MAX(hold.anywhere ? 1 : WHEN_OUTSCORED, NODES_TO_SPARE / MAX(1, view->nodes->count));
}

static struct failure *failure_like(const struct walk *walk, const struct candidate *candidate)
{
    EACH (failure, walk->failures)
        if (candidates_alike(walk->request->view->sched, failure->candidate, candidate))
            return failure;
    return NULL;
}

/* Remembers the pods whose landing failed, to spare their like a prediction. */
static struct hold judge_once(struct walk *walk, const struct candidate *candidate,
                              struct attempt *attempt)
{
    const struct request *request = walk->request;
    const struct intent intent = search_intent(request, candidate->pod);
    struct failure *failure = failure_like(walk, candidate);
    if (failure && failure->count >= predictions_for(request->view, failure->hold)) {
        struct hold hold = judge(request->view, request->ledger, intent, JUDGE_CHECKS, NULL);
        if (hold.cause)
            return hold;
        hold = failure->hold;
        hold.borrowed = failure->candidate->pod->shape != candidate->pod->shape;
        return hold;
    }
    struct hold hold =
        judge(request->view, request->ledger, intent, search_depth_of_first(request), attempt);
    if (hold_is_by_landing(hold) && failure)
        failure->count++;
    else if (hold_is_by_landing(hold))
        VEC_PUSH(NULL, &walk->failures, (struct failure){candidate, hold, 1});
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
    const struct request *request = walk->request;
    size_t comparisons = landing_comparisons(request->view, search_intent(request, best->old));
    for (size_t i = next; (comparisons || best->prediction.for_autoscaler) && candidate_at(walk, i);
         i++) {
        if (candidates_have_twin_before(&walk->sorted, i))
            continue;
        comparisons -= comparisons > 0;
        struct attempt attempt = {0};
        if (judge_once(walk, &walk->sorted.items[i], &attempt).cause)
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
    struct walk walk = {.request = request};
    enum search_result result = SEARCH_NOTHING;
    const struct candidate *candidate;
    for (size_t i = 0;
         (!result || request->effort.explains) && (candidate = candidate_at(&walk, i)); i++) {
        struct attempt attempt = {0};
        struct hold hold = judge_once(&walk, candidate, &attempt);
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
    free(walk.sorted.items);
    free(walk.failures.items);
    return result;
}
