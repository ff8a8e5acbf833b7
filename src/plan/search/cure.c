#include "cure.h"

#include <stdlib.h>

#include "../judge/landing/landing.h"
#include "look_ahead.h"
#include "one_move.h"
#include "room.h"

enum {
    MOST_PODS_TRIED = 3 /* of one goal, no two alike */
};

static struct hold make_room_for(const struct request *request, struct pod_info *pod,
                                 struct answer *answer)
{
    struct arena arena = {0};
    uint64_t *better =
        landing_better_nodes(request->view, request->ledger, search_intent(request, pod), &arena);
    struct hold hold = room_find(request, pod, better, answer);
    arena_free(&arena);
    return hold;
}

static bool may_get_room(const struct request *request, struct pod_info *pod)
{
    return view_policy(request->view, pod)->room_for_cures &&
           !judge(request->view, request->ledger, search_intent(request, pod), JUDGE_CHECKS, NULL)
                .cause;
}

/* The hold says most that a search has found, and is passing if any was. */
static struct hold make_room(const struct request *request, struct answer *answer)
{
    struct candidates sorted = search_first_candidates(request, SIZE_MAX);
    const struct candidate *tried[MOST_PODS_TRIED];
    struct hold found = HOLD(NO_GOOD_NODE);
    size_t count = 0;
    for (size_t at = 0; found.cause && count < MOST_PODS_TRIED && at < sorted.count; at++) {
        const struct candidate *candidate = &sorted.items[at];
        bool known = false;
        for (size_t i = 0; !known && i < count; i++)
            known = candidates_alike(request->view->sched, tried[i], candidate);
        if (known || !may_get_room(request, candidate->pod))
            continue;
        tried[count++] = candidate;
        struct hold hold = make_room_for(request, candidate->pod, answer);
        if (!hold.cause || (found.cause != CAUSE_SEARCH_BOUND && !found.passing))
            found = hold;
    }
    free(sorted.items);
    return found;
}

/* Tells the pods that are held for their landing what making room has come to. */
static void add_advice(const struct request *request, struct hold room, struct answer *answer)
{
    struct pool *pool = view_pool(request->view);
    EACH (held, answer->held) {
        struct hold *hold = &held->hold;
        if (!hold_is_by_landing(*hold) || !may_get_room(request, held->pod))
            continue;
        if (room.cause == CAUSE_SEARCH_BOUND) {
            *hold = HOLD_WITH(BOUND_AFTER_HOLD,
                              .texts = {hold_words(*hold, pool), hold_words(room, pool)});
        } else if (hold_reason(*hold) == HOLD_NO_ROOM) {
            hold->settings = room.settings;
            hold->advice = room.cause ? ADVICE_NO_ROOM_MADE : ADVICE_ROOM_FIRST;
            hold->advice_text = room.cause ? hold_words(room, pool) : NULL;
        }
    }
}

/* Puts the other steps in the place of the single move, if their first can be made now. */
static enum search_result prefer(const struct request *request, struct attempts *other,
                                 struct answer *answer)
{
    const struct attempt *first = other->items;
    struct hold hold = search_check_turn(request, search_intent(request, first->old));
    bool waits = hold.cause || (first->aside && search_for_room_must_wait(request));
    enum search_result result = !waits                                           ? SEARCH_FOUND
                                : hold.cause && !search_waits_for(request, hold) ? SEARCH_NOTHING
                                : first->aside ? SEARCH_ALL_MUST_WAIT
                                               : SEARCH_MUST_WAIT;
    attempts_free(&answer->attempts);
    if (waits)
        attempts_free(other);
    answer->attempts = *other;
    if (result != SEARCH_NOTHING && !request->effort.explains)
        answer->held.count = 0;
    return result;
}

enum search_result cure_search(const struct request *request, struct answer *answer)
{
    if (request->moves_aside && search_for_room_must_wait(request))
        return SEARCH_ALL_MUST_WAIT;
    enum search_result result = one_move_search(request, answer);
    if (result == SEARCH_MUST_WAIT)
        return request->moves_aside ? SEARCH_ALL_MUST_WAIT : result;
    bool lands = result == SEARCH_FOUND && !answer->attempts.items[0].prediction.for_autoscaler;
    if (lands && request->effort.explains)
        return result;
    struct answer other = {0};
    struct hold ahead = look_ahead_find(request, &other.attempts);
    if (ahead.cause && lands)
        return result;
    struct hold room = ahead.cause ? make_room(request, &other) : NO_HOLD;
    effort_add(&answer->used, other.used);
    if (request->effort.explains)
        add_advice(request, room.cause && ahead.cause == CAUSE_SEARCH_BOUND ? ahead : room, answer);
    if (!room.cause)
        return prefer(request, &other.attempts, answer);
    if (result == SEARCH_FOUND || !request->moves_aside || !search_waits_for(request, room))
        return result;
    answer->held.count = 0;
    return SEARCH_ALL_MUST_WAIT;
}
