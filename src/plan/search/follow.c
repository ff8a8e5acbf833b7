#include "follow.h"

#include <stdlib.h>

#include "every_landing.h"

struct follower {
    struct sequel sequel;
    const struct request *request;
    struct VEC(struct intent) intents;
    const struct pod_info *failed; /* the pod whose step does not hold, or NULL */
    struct hold hold;
};

static struct intent intent_for(const struct request *request, const struct step *step,
                                struct pod_info *pod, struct arena *arena)
{
    const struct view *view = request->view;
    size_t nodes = (size_t)view->nodes->count;
    uint64_t *others = bitset_copy(arena, view_nodes_matching(view, NULL), nodes);
    bitset_subtract(others, node_set_among(step->may_land, view->nodes, arena), nodes);
    return (struct intent){.goal = request->goal,
                           .pod = pod,
                           .step = step,
                           .aside = step->aside,
                           .avoided = search_avoid(request, others, arena)};
}

/* Whether the last step, which has been tried on the view, leaves the goal reached. */
static bool reaches_goal(const struct request *request)
{
    const struct goal *goal = request->goal;
    if (goal->aim == AIM_PLACE_POD)
        return goal->pod->presence != PRESENCE_ABSENT ||
               sched_feasible(request->view->sched, goal->pod, NULL).count;
    struct pod_infos left = {0};
    if (goal->aim == AIM_EMPTY_NODE)
        goal_list(request->view, goal, &left);
    free(left.items);
    return !left.count;
}

static bool go_on(struct sequel *sequel, const struct ledger *ledger, struct attempts *rest)
{
    struct follower *follower = (struct follower *)sequel;
    const struct request *request = follower->request;
    struct arena arena = {0};
    struct ledger draft = ledger_draft(ledger, &arena);
    size_t checkpoint = sched_checkpoint(request->view->sched);
    struct hold hold = NO_HOLD;
    for (size_t i = 1; !hold.cause && i < follower->intents.count; i++) {
        struct attempt attempt;
        hold = judge(request->view, &draft, follower->intents.items[i],
                     search_depth_of_later(request), &attempt);
        if (hold.cause) {
            follower->failed = follower->intents.items[i].pod;
            follower->hold = hold;
        } else {
            every_landing_try(request->view, &draft, &attempt);
            VEC_PUSH(NULL, rest, attempt);
        }
    }
    bool holds = !hold.cause && reaches_goal(request);
    sched_undo(request->view->sched, checkpoint);
    arena_free(&arena);
    if (!holds)
        attempts_free(rest);
    return holds;
}

/* The rest of a saved plan assumes one of a step's landings, so that is aimed for where the others
 * are few enough to steer from. */
static struct hold judge_first(const struct follower *follower, struct attempt *attempt)
{
    const struct request *request = follower->request;
    struct intent intent = follower->intents.items[0];
    const struct view *view = request->view;
    int expected = node_names_find(view->nodes, intent.step->expected_node);
    int64_t others = (int64_t)node_set_count(intent.step->may_land) - 1;
    unsigned depth = search_depth_of_first(request);
    bool is_last =
        follower->intents.count == 1 && request->goal == view->goals.items[view->goals.count - 1];
    if (request->goal->command && !is_last && expected >= 0 &&
        !bitset_has(intent.avoided, expected) && others > 0 &&
        others <= view_policy(view, intent.pod)->max_steered_nodes) {
        struct arena arena = {0};
        struct intent aimed = intent;
        uint64_t *avoided = search_avoid(request, view_nodes_matching(view, NULL), &arena);
        bitset_remove(avoided, expected);
        aimed.avoided = avoided;
        struct hold hold = judge(view, request->ledger, aimed, depth, attempt);
        arena_free(&arena);
        if (!hold_is_by_landing(hold))
            return hold;
    }
    return judge(view, request->ledger, intent, depth, attempt);
}

/* A lone step needs no rehearsal, unless the goal is more than that step. */
static bool plan_steps(struct follower *follower, struct attempts *attempts)
{
    const struct request *request = follower->request;
    struct intent first = follower->intents.items[0];
    struct attempt attempt;
    follower->failed = first.pod;
    follower->hold = judge_first(follower, &attempt);
    if (follower->hold.cause)
        return false;
    if (follower->intents.count == 1 && request->goal->aim != AIM_PLACE_POD &&
        request->goal->aim != AIM_EMPTY_NODE) {
        VEC_PUSH(NULL, attempts, attempt);
        return true;
    }
    follower->failed = NULL;
    return every_landing_confirm(&follower->sequel, request->ledger, &attempt, attempts);
}

static void hold_all(const struct follower *follower, struct answer *answer)
{
    const struct pod_info *failed = follower->failed;
    struct hold others = failed ? HOLD_WITH(OTHER_STEP_FAILS, .texts = {failed->workload->namespace,
                                                                        failed->pod->meta.name})
                                : HOLD(STEPS_FALL_SHORT);
    EACH (intent, follower->intents)
        answer_hold(answer, intent->pod, intent->pod == failed ? follower->hold : others);
}

/* Earlier steps aside may have made room enough by now, elsewhere than was planned. */
static bool needs_no_more_room(const struct follower *follower)
{
    const struct request *request = follower->request;
    const struct intent *served = follower->intents.items,
                        *last = served + follower->intents.count - 1;
    while (served < last && served->aside)
        served++;
    if (request->goal->aim != AIM_MOVE_WITH_ROOM || served == follower->intents.items ||
        served->aside)
        return false;
    struct attempt attempt;
    if (judge(request->view, request->ledger, search_intent(request, served->pod),
              search_depth_of_later(request), &attempt)
            .cause)
        return false;
    bool has_room = !attempt.prediction.for_autoscaler;
    attempt_free(&attempt);
    return has_room;
}

static enum search_result follow(struct follower *follower, struct answer *answer)
{
    const struct request *request = follower->request;
    bool for_room = request->moves_aside || follower->intents.items[0].aside;
    if (for_room && search_for_room_must_wait(request))
        return SEARCH_ALL_MUST_WAIT;
    if (needs_no_more_room(follower))
        return SEARCH_NOTHING;
    if (plan_steps(follower, &answer->attempts)) {
        attempts_name_served(&answer->attempts, follower->sequel.awaited);
        return SEARCH_FOUND;
    }
    if (follower->failed && search_waits_for(request, follower->hold))
        return for_room ? SEARCH_ALL_MUST_WAIT : SEARCH_MUST_WAIT;
    /* A saved step was planned for a cluster in which those before it are over. */
    if (request->goal->command && (!follower->failed || hold_is_by_landing(follower->hold)) &&
        search_for_room_must_wait(request))
        return SEARCH_MUST_WAIT;
    hold_all(follower, answer);
    return SEARCH_NOTHING;
}

struct answer follow_command(const struct request *request, const struct command *command)
{
    struct arena arena = {0};
    struct answer answer = {0};
    struct meter meter = {.left = USUAL_WORK};
    struct follower follower = {
        .sequel = {request->view, &meter, go_on, USUAL_TIES,
                   request->goal->aim == AIM_PLACE_POD ? request->goal->pod : NULL},
        .request = request};
    EACH (step, command->steps) {
        struct pod_info *pod = view_find_pod(request->view, step->namespace, step->name, step->uid);
        if (pod && view_pod_stands(pod))
            VEC_PUSH(&arena, &follower.intents, intent_for(request, step, pod, &arena));
    }
    if (follower.intents.count)
        answer.result = follow(&follower, &answer);
    arena_free(&arena);
    return answer;
}

enum search_result follow_search(const struct request *request, struct answer *answer)
{
    *answer = follow_command(request, request->goal->command);
    return answer->result;
}
