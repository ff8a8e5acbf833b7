#include "pending_pod.h"

#include <stdlib.h>

#include "../judge/landing/margins.h"
#include "in_the_way.h"
#include "respread/clock.h"
#include "room.h"

/* As long as cluster-autoscaler waits for a node, by default. */
#define STARTING_MS (15 * MINUTE_MS)
/* A pod that is still there this long after its grace period is stuck. */
#define STUCK_MS MINUTE_MS

static struct hold is_unpredictable(const struct view *view, const struct pod_info *pod)
{
    const char *why = sched_unpredictable(view->sched, pod);
    return why ? HOLD_WITH(UNPREDICTABLE, .texts = {why}) : NO_HOLD;
}

/* Whether anything but a node's labels, taints and free resources could keep the pod from it. */
static bool is_particular(struct sched *sched, const struct pod_info *pod)
{
    const struct pod_spec *spec = pod->pod->spec;
    struct terms others = {0};
    sched_terms_matching(pod, &others);
    bool particular = spec->affinity.count || spec->anti_affinity.count ||
                      pod_has_host_port(spec) || pod_has_volumes(sched, pod);
    EACH_POINTER (term, others)
        particular |= term->kind == TERM_ANTI_AFFINITY;
    EACH_POINTER (spread, *sched_spreads(sched, pod))
        particular |= spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
    free(others.items);
    return particular;
}

static bool fits_wherever(struct sched *sched, const struct pod_info *other,
                          const struct pod_info *pod)
{
    const struct pod_spec *ours = pod->pod->spec, *theirs = other->pod->spec;
    if (other->shape == pod->shape)
        return true;
    EACH (need, other->demand->needs)
        if (need->amount > demand_of(pod->demand, need->resource))
            return false;
    return sched_affine_nodes(sched, theirs) == sched_affine_nodes(sched, ours) &&
           sched_tolerated_nodes(sched, theirs) == sched_tolerated_nodes(sched, ours) &&
           sched_profile(other) == sched_profile(pod) && !theirs->resource_claims.count &&
           !is_particular(sched, other);
}

/* A search would come to the same, and there may be hundreds of such pods. */
static struct hold is_behind_its_like(const struct view *view, const struct pod_info *pod)
{
    EACH_POINTER (other, *queue_unschedulable(view->queue)) {
        if (other == pod)
            return NO_HOLD;
        if (other->presence == PRESENCE_ABSENT && fits_wherever(view->sched, other, pod))
            return HOLD_WITH(OTHER_IS_AHEAD,
                             .texts = {other->pod->meta.namespace, other->pod->meta.name});
    }
    return HOLD(NOT_IN_QUEUE);
}

static bool has_smaller_rival(const struct view *view, const struct pod_info *pod)
{
    EACH_POINTER (other, *queue_unschedulable(view->queue))
        if (other->presence == PRESENCE_ABSENT && fits_wherever(view->sched, other, pod) &&
            !fits_wherever(view->sched, pod, other))
            return true;
    return false;
}

/* The exact search is only for what the cheap plan has failed at, and seldom does better. A smaller
 * pod behind this one would take the room when it is half made, so until that has a node the search
 * is shorter still. */
static struct request with_effort_for(const struct request *request, const struct pod_info *pod)
{
    enum {
        USUAL_PART = 4,
        PART_BESIDE_RIVAL = 64
    };
    struct request own = *request;
    own.effort.work /= has_smaller_rival(request->view, pod) ? PART_BESIDE_RIVAL : USUAL_PART;
    return own;
}

static struct hold will_preempt(const struct view *view, const struct pod_info *pod)
{
    int node = sched_preempt(view->sched, pod).node;
    const char *name = node == NO_NODE ? pod->pod->nominated_node : view_node_name(view, node);
    return text_empty(name) ? NO_HOLD : HOLD_WITH(PLACED_BY_PREEMPTION, .texts = {name});
}

/* A node that was written by hand has no age. */
static bool is_only_starting(const struct view *view, const struct node *node,
                             const struct pod_info *pod)
{
    if (node_is_leaving(node) ||
        (node->meta.created_ms && node->meta.created_ms < view->now_ms - STARTING_MS))
        return false;
    EACH (taint, node->taints)
        if (taints_repel((struct taints){taint, 1}, pod->pod->spec->tolerations) &&
            !taint_is_startup(taint))
            return false;
    return true;
}

static struct hold fits_starting_node(const struct view *view, const struct pod_info *pod)
{
    const uint64_t *tolerated = sched_tolerated_nodes(view->sched, pod->pod->spec);
    for (int node = 0; node < view->nodes->count; node++)
        if (!bitset_has(tolerated, node) &&
            is_only_starting(view, sched_node(view->sched, node), pod) &&
            sched_check(view->sched, pod, node, 1U << FILTER_TAINTS) == FILTER_NONE)
            return HOLD_WITH(NODE_IS_STARTING, .texts = {view_node_name(view, node)});
    return NO_HOLD;
}

static struct hold fits_once_others_end(const struct view *view, const struct pod_info *pod)
{
    struct sched *sched = view->sched;
    const struct resource *slots = sched_resource(sched, "pods");
    size_t checkpoint = sched_checkpoint(sched);
    for (int node = 0; node < view->nodes->count; node++) {
        const struct pod_infos *pods = sched_pods_on(sched, node);
        for (size_t i = pods->count; slots->requested[node] > slots->live[node] && i-- > 0;) {
            struct pod_info *other = pods->items[i];
            if (other->presence == PRESENCE_TERMINATING &&
                other->pod->meta.deleted_ms >= view->now_ms - STUCK_MS)
                sched_set(sched, other, NO_NODE, PRESENCE_ABSENT);
        }
    }
    struct nodes open = sched_feasible(sched, pod, NULL);
    struct hold hold = open.count
                           ? HOLD_WITH(ROOM_IS_COMING, .texts = {view_node_name(view, *open.items)})
                           : NO_HOLD;
    sched_undo(sched, checkpoint);
    return hold;
}

/* Then it is not room that the pod lacks. The first node stands for all. */
static struct hold suits_no_node(const struct view *view, const struct pod_info *pod)
{
    for (int node = 0; node < view->nodes->count; node++)
        if (sched_check(view->sched, pod, node, FILTERS_OTHERS_DECIDE) == FILTER_NONE)
            return NO_HOLD;
    if (!view->nodes->count)
        return NO_HOLD;
    struct buffer why = {0};
    sched_why(view->sched, pod, 0, sched_check(view->sched, pod, 0, FILTERS_OTHERS_DECIDE), &why);
    struct hold hold =
        HOLD_WITH(NO_NODE_SUITS, .texts = {view_node_name(view, 0),
                                           pool_text(view_pool(view), buffer_text(&why))});
    buffer_free(&why);
    return hold;
}

static struct hold plan_steps(const struct request *request, struct answer *answer)
{
    static struct hold (*const reasons_to_leave[])(const struct view *, const struct pod_info *) = {
        is_unpredictable,   is_behind_its_like,   will_preempt,
        fits_starting_node, fits_once_others_end,
    };
    struct hold hold = NO_HOLD;
    for (size_t i = 0; !hold.cause && i < COUNT_OF(reasons_to_leave); i++)
        hold = reasons_to_leave[i](request->view, request->goal->pod);
    if (hold.cause)
        return hold;
    const struct request own = with_effort_for(request, request->goal->pod);
    hold = room_find(&own, request->goal->pod, NULL, answer);
    struct hold closed = hold.cause == CAUSE_NO_MOVES_MAKE_ROOM
                             ? suits_no_node(request->view, request->goal->pod)
                             : NO_HOLD;
    return closed.cause ? closed : hold;
}

enum search_result pending_pod_search(const struct request *request, struct answer *answer)
{
    if (search_for_room_must_wait(request))
        return SEARCH_ALL_MUST_WAIT;
    struct hold hold = plan_steps(request, answer);
    if (!hold.cause)
        hold = search_check_turn(request, search_intent(request, answer->attempts.items[0].old));
    if (!hold.cause)
        return SEARCH_FOUND;
    attempts_free(&answer->attempts);
    if (search_waits_for(request, hold))
        return SEARCH_ALL_MUST_WAIT;
    answer_hold(answer, request->goal->pod, hold);
    return SEARCH_NOTHING;
}
