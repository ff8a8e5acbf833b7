#include "empty_node.h"

#include <stdlib.h>

#include "every_landing.h"
#include "gaps.h"
#include "room_for_loss.h"

/* What stops the emptying of a node. */
struct obstacle {
    struct hold hold;
    const struct pod_info *pod; /* whose hold it is, or NULL */
    bool is_first;              /* to go */
};

/* A pod that keeps the node, and is not this plan's to move. */
static struct hold find_outsider(const struct view *view, const struct goal *goal)
{
    struct hold hold = NO_HOLD;
    struct pod_infos listed = {0};
    if (goal->frees_listed_only)
        goal_list(view, goal, &listed);
    const struct pod_infos *pods =
        goal->frees_listed_only ? &listed : sched_pods_on(view->sched, goal->node);
    EACH_POINTER (pod, *pods)
        if (!hold.cause && pod_keeps_its_node(pod) && !goal_may_take(view, goal, pod))
            hold =
                HOLD_WITH(OUTSIDER_STAYS, .texts = {view_node_name(view, goal->node),
                                                    pod->workload->namespace, pod->pod->meta.name});
    free(listed.items);
    return hold;
}

/* Karpenter removes no node with such a pod, even one that would go with the node. */
static struct hold find_protected_agent(const struct view *view, int node)
{
    EACH_POINTER (pod, *sched_pods_on(view->sched, node))
        if (pod->presence == PRESENCE_LIVE && pod_belongs_to_node(pod->pod) &&
            text_eq(pod_asks_to_stay(pod->pod, view->now_ms).annotation, ANNOTATION_DO_NOT_DISRUPT))
            return HOLD_WITH(NEIGHBOUR_STAYS,
                             .texts = {view_node_name(view, node), pod->pod->meta.name,
                                       "it is annotated " ANNOTATION_DO_NOT_DISRUPT});
    return NO_HOLD;
}

static struct hold find_pending_taker(const struct view *view, int node, struct pod_infos leaving)
{
    const struct pod_infos *pending = queue_unschedulable(view->queue);
    struct hold hold = NO_HOLD;
    size_t checkpoint = sched_checkpoint(view->sched);
    for (size_t i = 0; pending->count && i < leaving.count; i++)
        sched_set(view->sched, leaving.items[i], NO_NODE, PRESENCE_ABSENT);
    EACH_POINTER (pod, *pending)
        if (!hold.cause && pod->presence == PRESENCE_ABSENT && !pod_belongs_to_node(pod->pod) &&
            sched_check(view->sched, pod, node, 0) == FILTER_NONE)
            hold = HOLD_WITH(PENDING_POD_TAKES_IT,
                             .texts = {view_node_name(view, node), pod->pod->meta.namespace,
                                       pod->pod->meta.name});
    sched_undo(view->sched, checkpoint);
    return hold;
}

/* What would keep the node from being removed, although its pods had gone. */
static struct hold check_removal(const struct view *view, const struct goal *goal,
                                 struct pod_infos pods)
{
    if (goal->frees_listed_only)
        return NO_HOLD;
    struct hold hold = find_protected_agent(view, goal->node);
    return hold.cause ? hold : find_pending_taker(view, goal->node, pods);
}

/* Whether they may all go is far cheaper to find out than where they would land. */
static struct obstacle check_pods(const struct view *view, const struct ledger *ledger,
                                  const struct goal *goal, struct pod_infos pods)
{
    struct hold hold = find_outsider(view, goal);
    hold = hold.cause ? hold : check_removal(view, goal, pods);
    if (hold.cause)
        return (struct obstacle){.hold = hold};
    EACH_POINTER (pod, pods) {
        hold = judge(view, ledger, (struct intent){.goal = goal, .pod = pod}, JUDGE_CHECKS, NULL);
        if (hold.cause == CAUSE_MADE_IN_CYCLE)
            return (struct obstacle){
                .hold = HOLD_WITH(TAKES_PODS, .texts = {view_node_name(view, goal->node)})};
        if (hold.cause && !hold.passing)
            return (struct obstacle){hold, pod, .is_first = false};
    }
    return (struct obstacle){.hold = NO_HOLD};
}

bool empty_node_is_allowed(const struct view *view, const struct ledger *ledger,
                           const struct goal *goal, struct pod_infos pods)
{
    return !check_pods(view, ledger, goal, pods).hold.cause;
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

/* A node, while its emptying is being planned. */
struct emptying {
    struct sequel sequel;
    const struct request *request;
    struct arena arena;
    struct pod_infos pods;
    struct obstacle obstacle;
};

/* The ways to move one pod, the best first. */
struct intents {
    struct intent items[3];
    size_t count;
};

static void add_intent(struct intents *intents, struct intent intent, const uint64_t *avoided)
{
    intent.avoided = avoided;
    intents->items[intents->count++] = intent;
}

/* The nodes to avoid for the tightest fit that steering can bring about, or NULL. */
static const uint64_t *avoid_for_fit(struct emptying *emptying, const struct pod_info *pod,
                                     const uint64_t *shunned)
{
    const struct request *request = emptying->request;
    const struct view *view = request->view;
    if (request->layout->typical.count) {
        uint64_t *avoided = search_avoid(request, shunned, &emptying->arena);
        gaps_avoid_waste(view, request->layout, pod, avoided);
        return avoided;
    }
    const char *place = map_get(&request->layout->places, MAP_KEY(pod->pod->meta.uid));
    return search_avoid_all_but(
        request, pod, place ? sched_node_index(view->sched, place) : NO_NODE, &emptying->arena);
}

/* To where it fits best; or to any node that the layout keeps; or else to any at all, which then
 * has to stay. */
static struct intents intents_for(struct emptying *emptying, struct pod_info *pod)
{
    const struct request *request = emptying->request;
    const struct view *view = request->view;
    const struct layout *layout = request->layout;
    const struct intent plain = search_intent(request, pod);
    struct intents intents = {0};
    if (layout_has_chosen(layout, view_node_name(view, request->goal->node))) {
        const uint64_t *shunned = node_set_among(layout->shunned, view->nodes, &emptying->arena);
        const uint64_t *others = avoid_for_fit(emptying, pod, shunned);
        if (others)
            add_intent(&intents, plain, others);
        if (node_set_count(layout->shunned))
            add_intent(&intents, plain, search_avoid(request, shunned, &emptying->arena));
    }
    add_intent(&intents, plain, plain.avoided);
    return intents;
}

static struct hold judge_step(struct emptying *emptying, const struct ledger *ledger,
                              struct pod_info *pod, struct attempt *attempt)
{
    const struct request *request = emptying->request;
    struct intents intents = intents_for(emptying, pod);
    struct hold hold = NO_HOLD;
    EACH (intent, intents) {
        hold = judge(request->view, ledger, *intent, search_depth_of_later(request), attempt);
        if (!hold.cause)
            break;
    }
    return hold;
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
    struct pod_info *first = emptying->pods.items[0];
    struct intents intents = intents_for(emptying, first);
    enum prospect prospect = PROSPECT_DEAD_END;
    struct hold hold = NO_HOLD;
    for (size_t i = 0; prospect != PROSPECT_POSSIBLE && i < intents.count; i++)
        prospect =
            every_landing_plan(&emptying->sequel, request->ledger, intents.items[i], steps, &hold);
    if (prospect == PROSPECT_HELD) {
        struct attempt attempt = {0};
        struct hold facts = request->effort.explains
                                ? judge_step(emptying, request->ledger, first, &attempt)
                                : NO_HOLD;
        attempt_free(&attempt);
        emptying->obstacle = (struct obstacle){facts.cause ? facts : hold, first, .is_first = true};
    }
    return prospect == PROSPECT_POSSIBLE;
}

/* Fills the answer's attempts, or says what is in the way. */
static struct obstacle plan_steps(const struct request *request, struct answer *answer)
{
    const struct view *view = request->view;
    struct meter meter = {.left = USUAL_WORK};
    struct emptying emptying = {
        .sequel = {view, &meter, go_on, USUAL_TIES, NULL},
        .request = request,
        .obstacle.hold = HOLD(SEARCH_BOUND),
    };
    list_movable(view, request->goal, &emptying.pods);
    struct obstacle obstacle = check_pods(view, request->ledger, request->goal, emptying.pods);
    if (!obstacle.hold.cause &&
        !(emptying.pods.count && add_all_steps(&emptying, &answer->attempts)))
        obstacle = emptying.obstacle;
    if (!obstacle.hold.cause)
        obstacle.hold = room_for_loss_check(request, answer->attempts, &answer->used);
    if (obstacle.hold.cause)
        attempts_free(&answer->attempts);
    arena_free(&emptying.arena);
    free(emptying.pods.items);
    return obstacle;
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
            obstacle = plan_steps(request, answer);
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
