#include "empty_node.h"

#include <stdlib.h>

#include "every_landing.h"

/* A pod that keeps the node, and is not this plan's to move. */
static struct hold find_outsider(const struct view *view, const struct goal *goal)
{
    struct hold hold = NO_HOLD;
    struct pod_infos listed = {0};
    goal_list(view, goal, &listed);
    const struct pod_infos *pods =
        goal->frees_listed_only ? &listed : sched_pods_on(view->sched, goal->node);
    EACH_POINTER (pod, *pods)
        if (!hold.cause && pod->presence == PRESENCE_LIVE && !pod_belongs_to_node(pod->pod) &&
            !goal_may_take(view, goal, pod))
            hold =
                HOLD_WITH(OUTSIDER_STAYS, .texts = {view_node_name(view, goal->node),
                                                    pod->workload->namespace, pod->pod->meta.name});
    free(listed.items);
    return hold;
}

/* The pods that must go, hardest first. `out` grows on the heap. */
static void list_movable(const struct view *view, const struct goal *goal, struct pod_infos *out)
{
    struct candidates candidates = {0};
    candidates_list(view, goal, &candidates);
    candidates_sort(&candidates);
    EACH (candidate, candidates)
        VEC_PUSH(NULL, out, candidate->pod);
    free(candidates.items);
}

/* What stops the emptying of a node. */
struct obstacle {
    struct hold hold;
    const struct pod_info *pod; /* whose hold it is, or NULL */
    bool is_first;              /* to go */
};

/* A node, while its emptying is being planned. */
struct emptying {
    struct sequel sequel;
    const struct request *request;
    struct pod_infos pods;
    const uint64_t *last_resorts; /* with the reserved nodes */
    struct obstacle obstacle;
};

static bool may_take_last_resort(const struct emptying *emptying, const struct attempt *attempt)
{
    return bitset_overlaps(attempt->prediction.best, emptying->last_resorts,
                           (size_t)attempt->nodes->count);
}

/* A pod that lands on a node which is itself to be emptied has to move twice. */
static struct hold judge_step(const struct emptying *emptying, const struct ledger *ledger,
                              struct pod_info *pod, struct attempt *attempt)
{
    const struct view *view = emptying->request->view;
    struct intent intent = search_intent(emptying->request, pod);
    struct hold hold =
        judge(view, ledger, intent, search_depth_of_later(emptying->request), attempt);
    if (hold.cause || !may_take_last_resort(emptying, attempt))
        return hold;
    struct attempt choosy;
    intent.avoided = emptying->last_resorts;
    if (!judge(view, ledger, intent, JUDGE_LANDING, &choosy).cause) {
        attempt_free(attempt);
        *attempt = choosy;
    }
    return NO_HOLD;
}

/* Adds a step for each pod from `first` on, as if those before it had ended well, up to one that is
 * held. */
static bool add_steps(struct emptying *emptying, const struct ledger *ledger, size_t first,
                      struct attempts *steps)
{
    const struct view *view = emptying->request->view;
    struct arena arena = {0};
    struct ledger draft = ledger_draft(ledger, &arena);
    size_t checkpoint = sched_checkpoint(view->sched);
    struct hold hold = NO_HOLD;
    for (size_t i = first; !hold.cause && i < emptying->pods.count; i++) {
        struct attempt attempt;
        hold = judge_step(emptying, &draft, emptying->pods.items[i], &attempt);
        if (hold.cause) {
            emptying->obstacle = (struct obstacle){.hold = hold, .pod = emptying->pods.items[i]};
        } else {
            attempt_try(view, &attempt);
            ledger_count(&draft, &attempt);
            VEC_PUSH(NULL, steps, attempt);
        }
    }
    sched_undo(view->sched, checkpoint);
    arena_free(&arena);
    return !hold.cause;
}

static bool go_on(struct sequel *sequel, const struct ledger *ledger, struct attempts *rest)
{
    bool possible = add_steps((struct emptying *)sequel, ledger, 1, rest);
    if (!possible)
        attempts_free(rest);
    return possible;
}

/* Every landing of the step that is to be made must leave the rest possible. Those after it get the
 * same care in their turn. */
static bool add_all_steps(struct emptying *emptying, struct attempts *steps)
{
    const struct request *request = emptying->request;
    struct intent plain = search_intent(request, emptying->pods.items[0]), choosy = plain;
    struct attempt attempt;
    struct hold hold =
        judge(request->view, request->ledger, plain, search_depth_of_later(request), &attempt);
    if (hold.cause) {
        emptying->obstacle = (struct obstacle){hold, plain.pod, .is_first = true};
        return false;
    }
    bool has_choice = may_take_last_resort(emptying, &attempt);
    attempt_free(&attempt);
    choosy.avoided = emptying->last_resorts;
    return (has_choice && every_landing_plan(&emptying->sequel, request->ledger, choosy, steps,
                                             &hold) == PROSPECT_POSSIBLE) ||
           every_landing_plan(&emptying->sequel, request->ledger, plain, steps, &hold) ==
               PROSPECT_POSSIBLE;
}

/* That is far cheaper to find out than where they would land. */
static bool all_may_go(struct emptying *emptying)
{
    const struct request *request = emptying->request;
    EACH_POINTER (pod, emptying->pods) {
        struct hold hold =
            judge(request->view, request->ledger, search_intent(request, pod), JUDGE_CHECKS, NULL);
        if (hold.cause && !hold.passing) {
            emptying->obstacle = (struct obstacle){hold, pod, .is_first = false};
            return false;
        }
    }
    return true;
}

/* Fills the empty `steps`, or says what is in the way. */
static struct obstacle plan_steps(const struct request *request, struct attempts *steps)
{
    const struct view *view = request->view;
    struct obstacle outsider = {.hold = find_outsider(view, request->goal)};
    if (outsider.hold.cause)
        return outsider;
    struct arena arena = {0};
    struct meter meter = {.left = USUAL_WORK};
    struct emptying emptying = {
        .sequel = {view, &meter, go_on, USUAL_TIES, NULL},
        .request = request,
        .last_resorts = search_avoid(request, request->goal->last_resorts, &arena),
        .obstacle.hold = HOLD(SEARCH_BOUND),
    };
    list_movable(view, request->goal, &emptying.pods);
    bool found = emptying.pods.count && all_may_go(&emptying) && add_all_steps(&emptying, steps);
    arena_free(&arena);
    free(emptying.pods.items);
    return found ? (struct obstacle){.hold = NO_HOLD} : emptying.obstacle;
}

/* What keeps one pod of a node that cannot be emptied. */
static struct hold hold_by(const struct request *request, const struct obstacle *obstacle,
                           const struct pod_info *pod)
{
    const struct view *view = request->view;
    if (!obstacle->pod || obstacle->hold.passing || (obstacle->pod == pod && obstacle->is_first))
        return obstacle->hold;
    return HOLD_WITH(
        NEIGHBOUR_STAYS,
        .texts = {view_node_name(view, request->goal->node), obstacle->pod->pod->meta.name,
                  request->effort.explains ? hold_words(obstacle->hold, view_pool(view)) : ""});
}

enum search_result empty_node_search(const struct request *request, struct answer *answer)
{
    struct candidates sorted = candidates_sorted(request->candidates);
    struct obstacle obstacle = {.hold = NO_HOLD};
    enum search_result result = SEARCH_NOTHING;
    for (size_t i = 0; !result && i < sorted.count; i++) {
        struct pod_info *pod = sorted.items[i].pod;
        struct hold hold =
            search_check_turn(request, (struct intent){.goal = request->goal, .pod = pod});
        if (!hold.cause && !obstacle.hold.cause)
            obstacle = plan_steps(request, &answer->attempts);
        hold = hold.cause || !obstacle.hold.cause ? hold : hold_by(request, &obstacle, pod);
        if (!hold.cause)
            result = SEARCH_FOUND;
        else if (search_waits_for(request, hold))
            result = SEARCH_MUST_WAIT;
        else
            answer_hold(answer, pod, hold);
    }
    free(sorted.items);
    return result;
}
