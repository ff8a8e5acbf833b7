#include "sketch.h"

#include <stdlib.h>

#include "in_the_way.h"

/* For a pod that gives way, so many nodes are tried as they are, and so many more are cleared. */
enum {
    MOST_OPEN_NODES = 6,
    MOST_CLEARED_NODES = 12
};

/* A pod that is to be put on a node. */
struct goal {
    struct pod_info *old; /* that it replaces, or NULL */
    struct pod_info *pod;
    int node;
    const struct goal *parent; /* in whose way `old` is; NULL for the pod that is served */
};

struct sketched {
    struct goal goal;
    int source;
};

struct sketch {
    struct sketcher *sketcher;
    const struct view *view;
    struct VEC(struct sketched) moves; /* made so far */
    size_t refusals;
};

/* Where a pod that gives way might go. */
struct places {
    int open[MOST_OPEN_NODES];
    int cleared[MOST_CLEARED_NODES];
    size_t open_count;
    size_t cleared_count;
};

/* Marks the moment at which the goal's pod comes before the scheduler. */
static size_t begin_leaving(const struct view *view, const struct goal *goal)
{
    size_t checkpoint = sched_checkpoint(view->sched);
    if (goal->old && view_replacement_moments(view, goal->old) & REPLACED_BESIDE)
        sched_set(view->sched, goal->old, goal->old->node, PRESENCE_TERMINATING);
    else if (goal->old)
        sched_set(view->sched, goal->old, NO_NODE, PRESENCE_ABSENT);
    return checkpoint;
}

/* The view as it was at first, until the checkpoint is undone. */
static size_t rewind_view(const struct sketch *sketch)
{
    struct sched *sched = sketch->view->sched;
    size_t checkpoint = sched_checkpoint(sched);
    EACH (move, sketch->moves) {
        sched_set(sched, move->goal.pod, NO_NODE, PRESENCE_ABSENT);
        sched_set(sched, move->goal.old, move->source, PRESENCE_LIVE);
    }
    return checkpoint;
}

static enum filter check_goal(const struct view *view, const struct goal *goal)
{
    size_t checkpoint = begin_leaving(view, goal);
    enum filter filter = sched_check(view->sched, goal->pod, goal->node, 0);
    sched_undo(view->sched, checkpoint);
    return filter;
}

static void make_move(const struct view *view, const struct goal *goal)
{
    sched_set(view->sched, goal->pod, goal->node, PRESENCE_LIVE);
    sched_set(view->sched, goal->old, NO_NODE, PRESENCE_ABSENT);
}

/* Plays the moves again in the rewound view, with the Pending pods taking what room they can. That
 * refutes many a sketch for far less than a proof would cost. */
static bool outlasts_queue(const struct sketch *sketch, const struct goal *served)
{
    const struct view *view = sketch->view;
    size_t checkpoint = sched_checkpoint(view->sched);
    bool holds = true;
    EACH (move, sketch->moves) {
        holds = check_goal(view, &move->goal) == FILTER_NONE;
        if (!holds)
            break;
        make_move(view, &move->goal);
        queue_retry(view->queue, move->goal.old, move->source, INT64_MIN);
        effort_spend(sketch->sketcher->effort, 4 * queue_unschedulable(view->queue)->count);
    }
    holds = served->pod->presence != PRESENCE_ABSENT ||
            (holds && check_goal(view, served) == FILTER_NONE);
    sched_undo(view->sched, checkpoint);
    return holds;
}

static bool offer(struct sketch *sketch, const struct goal *served)
{
    struct pod_infos order = {0};
    EACH (move, sketch->moves)
        VEC_PUSH(NULL, &order, move->goal.old);
    size_t checkpoint = rewind_view(sketch);
    bool accepted = outlasts_queue(sketch, served) &&
                    sketch->sketcher->accepts(sketch->sketcher, order, served->node);
    sched_undo(sketch->view->sched, checkpoint);
    free(order.items);
    sketch->refusals += !accepted;
    return accepted;
}

static struct ranking *ranking_for(struct sketch *sketch, const struct pod_info *pod)
{
    struct sketcher *sketcher = sketch->sketcher;
    struct ranking *ranking = rankings_find(&sketcher->rankings, sketch->view, pod);
    if (!ranking) {
        size_t checkpoint = rewind_view(sketch);
        ranking = rankings_make(&sketcher->rankings, sketch->view, pod, sketcher->effort);
        sched_undo(sketch->view->sched, checkpoint);
    }
    return ranking;
}

/* How many others must move, at the least, for the pod to have a place. The rankings do not know of
 * the room that the sketch has freed. */
static int64_t moves_for_a_place(struct sketch *sketch, const struct pod_info *pod)
{
    int64_t moves = ranking_for(sketch, pod)->fewest_moves;
    EACH (move, sketch->moves)
        if (move->source != pod->node)
            moves = MIN(moves, shortfall_on(sketch->view, pod, move->source, NULL).moves);
    return moves;
}

static bool is_listed(const int *nodes, size_t count, int node)
{
    for (size_t i = 0; i < count; i++)
        if (nodes[i] == node)
            return true;
    return false;
}

static void consider(struct sketch *sketch, const struct pod_info *pod, int node,
                     int64_t for_clearing, struct places *places)
{
    struct sched *sched = sketch->view->sched;
    if (is_listed(places->open, places->open_count, node) ||
        is_listed(places->cleared, places->cleared_count, node) ||
        places->open_count == MOST_OPEN_NODES || !effort_spend(sketch->sketcher->effort, 0))
        return;
    if (sched_check(sched, pod, node, 0) == FILTER_NONE)
        places->open[places->open_count++] = node;
    else if (for_clearing > 0 && places->cleared_count < MOST_CLEARED_NODES &&
             sched_check(sched, pod, node, FILTERS_OTHERS_DECIDE) == FILTER_NONE)
        places->cleared[places->cleared_count++] = node;
}

static struct places find_places(struct sketch *sketch, const struct goal *goal,
                                 int64_t for_clearing)
{
    struct ranking *ranking = ranking_for(sketch, goal->pod);
    struct places places = {0};
    int source = goal->old->node;
    size_t checkpoint = begin_leaving(sketch->view, goal);
    EACH (move, sketch->moves)
        if (move->source != source)
            consider(sketch, goal->pod, move->source, for_clearing, &places);
    for (size_t i = 0; i < ranking->nodes.count && places.open_count < MOST_OPEN_NODES; i++) {
        if (i == ranking->open && for_clearing > 0)
            ranking_sort(ranking, sketch->sketcher->effort);
        struct shortfall next = ranking->nodes.items[i];
        if (next.moves > for_clearing || (next.moves && places.cleared_count == MOST_CLEARED_NODES))
            break;
        if (next.node != source)
            consider(sketch, goal->pod, next.node, for_clearing, &places);
    }
    sched_undo(sketch->view->sched, checkpoint);
    /* With that much choice, no node is worth clearing. */
    if (places.open_count == MOST_OPEN_NODES)
        places.cleared_count = 0;
    return places;
}

static bool is_moving(const struct goal *goal, const struct pod_info *pod)
{
    for (; goal; goal = goal->parent)
        if (goal->old == pod)
            return true;
    return false;
}

/* Replicas on one node would come to the same. */
static bool has_twin_in(struct pod_infos pods, const struct pod_info *pod)
{
    EACH_POINTER (other, pods)
        if (other->shape == pod->shape && other->node == pod->node)
            return true;
    return false;
}

static int by_readiness_to_move(const void *left, const void *right)
{
    const struct candidate *one = left, *other = right;
    const struct pod *a = one->pod->pod, *b = other->pod->pod;
    int order = pod_priority(a->spec) == pod_priority(b->spec)
                    ? (int)one->disruption - (int)other->disruption
                    : 0;
    order = order ? order : candidates_by_importance(a, b);
    order = order ? order : text_compare(a->meta.namespace, b->meta.namespace);
    return order ? order : text_compare(a->meta.name, b->meta.name);
}

static void sort_by_readiness(const struct sketch *sketch, struct pod_infos *pods)
{
    if (pods->count < 2)
        return;
    struct candidates rated = {0};
    EACH_POINTER (pod, *pods)
        VEC_PUSH(NULL, &rated,
                 (struct candidate){.pod = pod,
                                    .disruption = candidates_disruption(
                                        sketch->view, sketch->sketcher->rule, pod)});
    VEC_SORT(&rated, by_readiness_to_move);
    for (size_t i = 0; i < rated.count; i++)
        pods->items[i] = rated.items[i].pod;
    free(rated.items);
}

static bool pursue(struct sketch *sketch, const struct goal *goal, int64_t spare);

/* Of the spare moves, how many could go to finding the pod a place, if it gave way for the goal. It
 * is negative if they would not even reach the goal. */
static int64_t left_for_clearing(const struct sketch *sketch, const struct goal *goal,
                                 const struct pod_info *pod, int64_t spare)
{
    return spare - 1 - MIN(spare, shortfall_on(sketch->view, goal->pod, goal->node, pod).moves);
}

static bool move_aside(struct sketch *sketch, const struct goal *parent, struct pod_info *pod,
                       int64_t spare)
{
    struct goal goal = {pod, sched_replacement(sketch->view->sched, pod), NO_NODE, parent};
    struct places places =
        find_places(sketch, &goal, left_for_clearing(sketch, parent, pod, spare));
    bool found = false;
    for (size_t i = 0; !found && i < places.open_count + places.cleared_count; i++) {
        goal.node = i < places.open_count ? places.open[i] : places.cleared[i - places.open_count];
        found = pursue(sketch, &goal, spare - 1);
    }
    return found;
}

static void list_hopefuls(struct sketch *sketch, const struct goal *goal, enum filter filter,
                          int64_t spare, struct pod_infos *pods)
{
    size_t kept = 0;
    in_the_way_list(sketch->view, goal->pod, goal->node, filter, pods);
    effort_spend(sketch->sketcher->effort, 4 * pods->count);
    for (size_t i = 0; i < pods->count && !sketch->sketcher->effort->ran_out; i++) {
        struct pod_info *pod = pods->items[i];
        int64_t for_clearing = left_for_clearing(sketch, goal, pod, spare);
        if (for_clearing >= 0 && !pod->simulated && !is_moving(goal, pod) &&
            moves_for_a_place(sketch, pod) <= for_clearing)
            pods->items[kept++] = pod;
    }
    pods->count = kept;
    sort_by_readiness(sketch, pods);
}

static bool clear(struct sketch *sketch, const struct goal *goal, enum filter filter, int64_t spare)
{
    struct sketcher *sketcher = sketch->sketcher;
    struct pod_infos pods = {0}, tried = {0};
    bool found = false;
    list_hopefuls(sketch, goal, filter, spare, &pods);
    for (size_t i = 0; !found && i < pods.count && !sketcher->effort->ran_out; i++) {
        struct pod_info *pod = pods.items[i];
        if (has_twin_in(tried, pod) || !sketcher->may_move(sketcher, pod))
            continue;
        VEC_PUSH(NULL, &tried, pod);
        found = move_aside(sketch, goal, pod, spare);
    }
    free(pods.items);
    free(tried.items);
    return found;
}

/* Reaches the goal, and then those that it serves, with `spare` more pods giving way. */
static bool pursue(struct sketch *sketch, const struct goal *goal, int64_t spare)
{
    struct sched *sched = sketch->view->sched;
    if (!effort_spend(sketch->sketcher->effort, 0))
        return false;
    enum filter filter = check_goal(sketch->view, goal);
    if (filter != FILTER_NONE)
        return spare > 0 && clear(sketch, goal, filter, spare);
    if (!goal->parent)
        return !spare && offer(sketch, goal);

    size_t checkpoint = sched_checkpoint(sched);
    VEC_PUSH(NULL, &sketch->moves, (struct sketched){*goal, goal->old->node});
    make_move(sketch->view, goal);
    bool found = pursue(sketch, goal->parent, spare);
    sketch->moves.count--;
    sched_undo(sched, checkpoint);
    return found;
}

/* The nodes where the goal could be reached in so many moves, nearest first, on the heap. */
static struct nodes list_targets(struct sketch *sketch, const struct goal *goal,
                                 const uint64_t *allowed, int64_t moves)
{
    struct ranking *ranking = ranking_for(sketch, goal->pod);
    struct nodes targets = {memory_alloc(ranking->nodes.count + 1, sizeof(int)), 0};
    ranking_sort(ranking, sketch->sketcher->effort);
    EACH (each, ranking->nodes)
        if (each->moves <= moves && (!allowed || bitset_has(allowed, each->node)))
            targets.items[targets.count++] = each->node;
    sched_keep_passing(sketch->view->sched, goal->pod, &targets, FILTERS_OTHERS_DECIDE);
    return targets;
}

/* Nodes that are alike stand side by side, and their sketches tend to be refused alike. So each
 * refusal makes the stride longer, and what was skipped gets its turn in a later pass. */
static bool try_targets(struct sketch *sketch, struct goal goal, struct nodes targets,
                        int64_t moves)
{
    while (targets.count && !sketch->sketcher->effort->ran_out) {
        size_t skipped = 0, next = 0, stride = 1;
        for (size_t i = 0; i < targets.count; i++) {
            size_t refusals = sketch->refusals;
            goal.node = targets.items[i];
            if (i < next) {
                targets.items[skipped++] = goal.node;
            } else if (pursue(sketch, &goal, moves)) {
                return true;
            } else if (sketch->refusals > refusals) {
                next = i + stride;
                stride = MIN(4 * stride, targets.count / 8 + 1);
            }
        }
        targets.count = skipped;
    }
    return false;
}

bool sketch_room(struct sketcher *sketcher, struct pod_info *served, const uint64_t *nodes,
                 int64_t moves)
{
    struct sketch sketch = {.sketcher = sketcher, .view = sketcher->view};
    struct goal goal = {.pod = served};
    if (served->presence != PRESENCE_ABSENT)
        goal = (struct goal){.old = served, .pod = sched_replacement(sketch.view->sched, served)};
    struct nodes targets = list_targets(&sketch, &goal, nodes, moves);
    bool found = try_targets(&sketch, goal, targets, moves);
    free(targets.items);
    free(sketch.moves.items);
    return found;
}
