#include "cure.h"

#include <stdlib.h>

#include "../predict/landing.h"
#include "judge.h"
#include "look_ahead.h"
#include "one_move.h"
#include "room.h"

enum {
    MOST_PODS_TRIED = 3 /* of one problem, no two alike */
};

static struct hold make_room_for(const struct search_input *input, struct pod_info *pod,
                                 struct command *command)
{
    struct intent intent = search_intent(input, pod);
    struct arena arena = {0};
    uint64_t *better = landing_better_nodes(input->view, input->ledger, intent, &arena);
    struct hold hold = room_find(input, pod, better, command);
    arena_free(&arena);
    return hold;
}

static bool may_get_room(const struct search_input *input, struct pod_info *pod)
{
    return view_policy(input->view, pod)->room_for_cures &&
           !judge_checks(input->view, input->ledger, search_intent(input, pod)).cause;
}

/* The hold says most that a search has found, and is passing if any was. */
static struct hold make_room(const struct search_input *input, struct command *command)
{
    const struct candidate *tried[MOST_PODS_TRIED];
    struct hold found = HOLD(NO_GOOD_NODE);
    size_t count = 0;
    candidates_sort(input->candidates, 0);
    EACH (candidate, *input->candidates) {
        bool known = count == MOST_PODS_TRIED;
        for (size_t i = 0; !known && i < count; i++)
            known = candidates_alike(input->view->sched, tried[i], candidate);
        if (known || !may_get_room(input, candidate->pod))
            continue;
        tried[count++] = candidate;
        struct hold hold = make_room_for(input, candidate->pod, command);
        if (!hold.cause)
            return hold;
        if (found.cause != CAUSE_SEARCH_BOUND && !found.passing)
            found = hold;
    }
    return found;
}

/* Puts `other` in the place of `command`, if its first step can be made now. */
static enum search_result prefer(const struct search_input *input, struct command *other,
                                 struct command *command)
{
    const struct step *first = other->steps.items;
    struct hold hold = judge_turn(input->view, input->ledger, search_intent(input, first->old));
    bool waits = hold.cause || (first->aside && room_must_wait(input));
    enum search_result result = !waits                                         ? SEARCH_FOUND
                                : hold.cause && !search_waits_for(input, hold) ? SEARCH_NOTHING
                                : first->aside ? SEARCH_ALL_MUST_WAIT
                                               : SEARCH_MUST_WAIT;
    command_free(command);
    if (waits)
        command_free(other);
    *command = *other;
    EACH (candidate, *input->candidates)
        candidate->held &= result == SEARCH_NOTHING;
    return result;
}

static enum search_result find(const struct search_input *input, struct command *command)
{
    if (input->moves_aside && room_must_wait(input))
        return SEARCH_ALL_MUST_WAIT;
    enum search_result result = one_move_search.find(input, command);
    if (result == SEARCH_MUST_WAIT)
        return input->moves_aside ? SEARCH_ALL_MUST_WAIT : result;
    bool lands = result == SEARCH_FOUND && !command->steps.items[0].prediction.for_autoscaler;
    struct command other = {0};
    if (!look_ahead_find(input, &other).cause)
        return prefer(input, &other, command);
    if (lands)
        return result;
    struct hold hold = make_room(input, &other);
    if (!hold.cause)
        return prefer(input, &other, command);
    if (result == SEARCH_FOUND || !input->moves_aside || !search_waits_for(input, hold))
        return result;
    EACH (candidate, *input->candidates)
        candidate->held = false;
    return SEARCH_ALL_MUST_WAIT;
}

/* What making room comes to. It is the same for all of a problem's pods, so it is worked out once.
 */
static struct hold room_in_brief(const struct search_input *input)
{
    const struct view *view = input->view;
    const uintptr_t key[] = {(uintptr_t)input->problem, view->findings};
    void **slot = map_slot(view->memo, key, sizeof key);
    if (!*slot) {
        /* The caller is walking the candidates, so they must keep their order. */
        struct candidates candidates = {0};
        struct search_input own = *input;
        struct command command = {0};
        own.candidates = &candidates;
        candidates_list(view, input->problem, &candidates);
        struct hold hold = make_room(&own, &command);
        if (hold.cause && look_ahead_find(&own, &command).cause == CAUSE_SEARCH_BOUND)
            hold = HOLD(SEARCH_BOUND);
        *slot = arena_copy(view->memo->arena, &hold, sizeof hold);
        command_free(&command);
        free(candidates.items);
    }
    return *(const struct hold *)*slot;
}

static struct hold explain(const struct search_input *input, const struct candidate *candidate,
                           struct memos *memos, struct step *step)
{
    struct hold hold = one_move_search.explain(input, candidate, memos, step);
    if (!hold_is_by_landing(hold) || !may_get_room(input, candidate->pod))
        return hold;
    struct hold room = room_in_brief(input);
    if (room.cause == CAUSE_SEARCH_BOUND)
        return HOLD_WITH(BOUND_AFTER_HOLD, .texts = {hold_words(hold, view_pool(input->view)),
                                                     hold_words(room, view_pool(input->view))});
    if (hold_reason(hold) != HOLD_NO_ROOM)
        return hold;
    hold.levers = room.levers;
    hold.advice = room.cause ? ADVICE_NO_ROOM_MADE : ADVICE_ROOM_FIRST;
    hold.advice_text = room.cause ? hold_words(room, view_pool(input->view)) : NULL;
    return hold;
}

const struct search cure_search = {candidates_list, find, explain};
