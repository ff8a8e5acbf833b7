#include "drain.h"

#include <stdlib.h>

#include "../judge/checks/consent.h"
#include "../judge/landing/landing.h"
#include "scarce_room.h"

/* Nodes are emptied one after another. One that only waits for others' doing lets the next begin.
 */
static bool another_node_has_turn(const struct request *request)
{
    const char *node = view_node_name(request->view, request->goal->node);
    EACH_POINTER (attempt, request->ledger->in_flight)
        if (!attempt_is_settled(attempt) && attempt_source(attempt) != node)
            return !request->effort.explains;
    return false;
}

/* An operator acts on the cordon, and then lets the pod go. It must have a place by then. */
static struct hold await_operator(const struct request *request, struct intent intent,
                                  struct hold hold)
{
    const struct meta *budget = store_find(request->view->options->store, KIND_BUDGET,
                                           intent.pod->pod->meta.namespace, hold.facts.texts[0]);
    const struct owner_reference *owner = meta_operator(budget);
    if (!owner)
        return hold;
    struct attempt attempt;
    hold =
        landing_predict(request->view, request->ledger, intent, request->effort.explains, &attempt);
    if (hold.cause)
        return hold;
    attempt_free(&attempt);
    return HOLD_WITH(AWAITS_OPERATOR, .texts = {owner->kind, owner->name, budget->name});
}

/* No move follows the replacement of a pod that was forced out, and a dry run never sees the node
 * that an autoscaler is to add. */
static bool awaits_sibling(const struct ledger *ledger, const struct workload *workload,
                           struct hold hold)
{
    enum hold_reason reason = hold_reason(hold);
    return (hold.cause == CAUSE_BUDGET_SPENT || hold.cause == CAUSE_EARLIER_NOT_READY ||
            reason == HOLD_UNAVAILABLE || reason == HOLD_LAST_REPLICA) &&
           workload->ready < ledger_ready_before(ledger, workload->namespace, workload->title);
}

static struct hold judge_pod(const struct request *request, struct intent *intent,
                             struct attempt *attempt)
{
    unsigned depth = search_depth_of_first(request);
    struct hold hold = judge(request->view, request->ledger, *intent, depth, attempt);
    if (!hold.passing && consent_lifts(hold) &&
        (request->goal->consents & CONSENTS_TO_FORCE_OUT) == CONSENTS_TO_FORCE_OUT) {
        intent->forced = true;
        hold = judge(request->view, request->ledger, *intent, depth, attempt);
    }
    if (!hold.cause || search_waits_for(request, hold))
        return hold;
    if (awaits_sibling(request->ledger, intent->pod->workload, hold))
        return HOLD(AWAITS_SIBLING);
    return hold.cause == CAUSE_BUDGET_SPENT ? await_operator(request, *intent, hold) : hold;
}

/* A move that would take the room of a pod that is yet to go waits for those in flight, which may
 * be all that keeps that pod from going first. After them it goes all the same, and the other pod
 * is held in its turn. */
static enum search_result try_pod(const struct request *request, struct pod_info *pod,
                                  struct answer *answer)
{
    struct intent intent = search_intent(request, pod);
    struct attempt attempt;
    struct hold hold = judge_pod(request, &intent, &attempt);
    if (hold_reason(hold) == HOLD_AWAITED && !request->effort.explains) {
        VEC_PUSH(NULL, &answer->awaited, (struct held_pod){pod, hold});
        return SEARCH_MUST_WAIT;
    }
    if (search_waits_for(request, hold))
        return SEARCH_MUST_WAIT;
    if (hold.cause) {
        answer_hold(answer, pod, hold);
        return SEARCH_NOTHING;
    }
    if (!request->effort.explains && !scarce_room_spare(request, intent, &attempt) &&
        request->ledger->in_flight.count) {
        attempt_free(&attempt);
        return SEARCH_MUST_WAIT;
    }
    VEC_PUSH(NULL, &answer->attempts, attempt);
    return SEARCH_FOUND;
}

/* Pods whose replacements could land anywhere go after the others. */
enum search_result drain_search(const struct request *request, struct answer *answer)
{
    if (another_node_has_turn(request))
        return SEARCH_MUST_WAIT;
    struct candidates sorted = candidates_sorted(request->candidates);
    bool waits = false;
    for (int predicted = 1; predicted >= 0; predicted--)
        EACH (candidate, sorted)
            if ((!answer->attempts.count || request->effort.explains) &&
                intent_needs_landing(search_intent(request, candidate->pod)) == predicted)
                waits |= try_pod(request, candidate->pod, answer) == SEARCH_MUST_WAIT;
    free(sorted.items);
    return answer->attempts.count ? SEARCH_FOUND : waits ? SEARCH_MUST_WAIT : SEARCH_NOTHING;
}
