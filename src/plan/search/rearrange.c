#include "rearrange.h"

#include <stdlib.h>

#include "in_the_way.h"

/* For a pod that gives way, so many nodes are tried as they are, and so many more are cleared. */
enum {
    MOST_OPEN_NODES = 6,
    MOST_CLEARED_NODES = 12
};

/* A pod that is to be put on a node. */
struct placement {
    struct pod_info *old; /* that it replaces, or NULL */
    struct pod_info *pod;
    int node;
    const struct placement *parent; /* in whose way `old` is; NULL for the pod that is served */
};

struct tried_move {
    struct placement placement;
    int source;
};

struct arrangement {
    struct rearranger *rearranger;
    const struct view *view;
    struct VEC(struct tried_move) moves; /* made so far */
    size_t refusals;
};

/* Where a pod that gives way might go. */
struct places {
    int open[MOST_OPEN_NODES];
    int cleared[MOST_CLEARED_NODES];
    size_t open_count;
    size_t cleared_count;
};

/* Marks the moment at which the placement's pod comes before the scheduler. */
static size_t begin_leaving(const struct view *view, const struct placement *placement)
{
    size_t checkpoint = sched_checkpoint(view->sched);
    if (placement->old && view_replacement_moments(view, placement->old) & REPLACED_BESIDE)
        sched_set(view->sched, placement->old, placement->old->node, PRESENCE_TERMINATING);
    else if (placement->old)
        sched_set(view->sched, placement->old, NO_NODE, PRESENCE_ABSENT);
    return checkpoint;
}

/* The view as it was at first, until the checkpoint is undone. */
static size_t rewind_view(const struct arrangement *arrangement)
{
    struct sched *sched = arrangement->view->sched;
    size_t checkpoint = sched_checkpoint(sched);
    EACH (move, arrangement->moves) {
        sched_set(sched, move->placement.pod, NO_NODE, PRESENCE_ABSENT);
        sched_set(sched, move->placement.old, move->source, PRESENCE_LIVE);
    }
    return checkpoint;
}

static enum filter check_placement(const struct view *view, const struct placement *placement)
{
    size_t checkpoint = begin_leaving(view, placement);
    enum filter filter = sched_check(view->sched, placement->pod, placement->node, 0);
    sched_undo(view->sched, checkpoint);
    return filter;
}

static void make_move(const struct view *view, const struct placement *placement)
{
    sched_set(view->sched, placement->pod, placement->node, PRESENCE_LIVE);
    sched_set(view->sched, placement->old, NO_NODE, PRESENCE_ABSENT);
}

/* Plays the moves, with the Pending pods taking what room they can. That refutes many an
 * arrangement for far less than a proof would cost. */
static bool outlasts_queue(const struct rearranger *rearranger, struct transfers order,
                           const struct placement *served)
{
    const struct view *view = rearranger->view;
    size_t checkpoint = sched_checkpoint(view->sched);
    bool holds = true;
    EACH (transfer, order) {
        struct placement move = {transfer->pod, sched_replacement(view->sched, transfer->pod),
                                 .node = transfer->node};
        int source = move.old->node;
        holds = check_placement(view, &move) == FILTER_NONE;
        if (!holds)
            break;
        make_move(view, &move);
        queue_retry(view->queue, move.old, source, INT64_MIN);
        meter_spend(rearranger->meter, 4 * queue_unschedulable(view->queue)->count);
    }
    holds = served->pod->presence != PRESENCE_ABSENT ||
            (holds && check_placement(view, served) == FILTER_NONE);
    sched_undo(view->sched, checkpoint);
    return holds;
}

static bool is_accepted(struct rearranger *rearranger, struct transfers order,
                        const struct placement *served)
{
    return outlasts_queue(rearranger, order, served) &&
           rearranger->accepts(rearranger, order, served->node);
}

bool rearrange_offer(struct rearranger *rearranger, struct transfers order,
                     struct pod_info *pending, int node)
{
    return is_accepted(rearranger, order, &(struct placement){.pod = pending, .node = node});
}

static bool offer(struct arrangement *arrangement, const struct placement *served)
{
    struct transfers order = {0};
    EACH (move, arrangement->moves)
        VEC_PUSH(NULL, &order, (struct transfer){move->placement.old, move->placement.node});
    size_t checkpoint = rewind_view(arrangement);
    bool accepted = is_accepted(arrangement->rearranger, order, served);
    sched_undo(arrangement->view->sched, checkpoint);
    free(order.items);
    arrangement->refusals += !accepted;
    return accepted;
}

static struct ranking *ranking_for(struct arrangement *arrangement, const struct pod_info *pod)
{
    struct rearranger *rearranger = arrangement->rearranger;
    struct ranking *ranking = rankings_find(&rearranger->rankings, arrangement->view, pod);
    if (!ranking) {
        size_t checkpoint = rewind_view(arrangement);
        ranking = rankings_make(&rearranger->rankings, arrangement->view, pod, rearranger->meter);
        sched_undo(arrangement->view->sched, checkpoint);
    }
    return ranking;
}

/* How many others must move, at the least, for the pod to have a place. The rankings do not know of
 * the room that the arrangement has freed. */
static int64_t moves_for_a_place(struct arrangement *arrangement, const struct pod_info *pod)
{
    int64_t moves = ranking_for(arrangement, pod)->fewest_moves;
    EACH (move, arrangement->moves)
        if (move->source != pod->node)
            moves = MIN(moves, shortfall_on(arrangement->view, pod, move->source, NULL).moves);
    return moves;
}

static bool is_listed(const int *nodes, size_t count, int node)
{
    for (size_t i = 0; i < count; i++)
        if (nodes[i] == node)
            return true;
    return false;
}

static void consider(struct arrangement *arrangement, const struct pod_info *pod, int node,
                     int64_t for_clearing, struct places *places)
{
    struct sched *sched = arrangement->view->sched;
    if (is_listed(places->open, places->open_count, node) ||
        is_listed(places->cleared, places->cleared_count, node) ||
        places->open_count == MOST_OPEN_NODES || !meter_spend(arrangement->rearranger->meter, 0))
        return;
    if (sched_check(sched, pod, node, 0) == FILTER_NONE)
        places->open[places->open_count++] = node;
    else if (for_clearing > 0 && places->cleared_count < MOST_CLEARED_NODES &&
             sched_check(sched, pod, node, FILTERS_OTHERS_DECIDE) == FILTER_NONE)
        places->cleared[places->cleared_count++] = node;
}

static struct places find_places(struct arrangement *arrangement, const struct placement *placement,
                                 int64_t for_clearing)
{
    struct ranking *ranking = ranking_for(arrangement, placement->pod);
    struct places places = {0};
    int source = placement->old->node;
    size_t checkpoint = begin_leaving(arrangement->view, placement);
    EACH (move, arrangement->moves)
        if (move->source != source)
            consider(arrangement, placement->pod, move->source, for_clearing, &places);
    for (size_t i = 0; i < ranking->nodes.count && places.open_count < MOST_OPEN_NODES; i++) {
        if (i == ranking->open && for_clearing > 0)
            ranking_sort(ranking, arrangement->rearranger->meter);
        struct shortfall next = ranking->nodes.items[i];
        if (next.moves > for_clearing || (next.moves && places.cleared_count == MOST_CLEARED_NODES))
            break;
        if (next.node != source)
            consider(arrangement, placement->pod, next.node, for_clearing, &places);
    }
    sched_undo(arrangement->view->sched, checkpoint);
    /* With that much choice, no node is worth clearing. */
    if (places.open_count == MOST_OPEN_NODES)
        places.cleared_count = 0;
    return places;
}

static bool is_moving(const struct placement *placement, const struct pod_info *pod)
{
    for (; placement; placement = placement->parent)
        if (placement->old == pod)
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
    const struct candidate *a = left, *b = right;
    int order = a->importance.priority == b->importance.priority
                    ? (int)a->disruption - (int)b->disruption
                    : 0;
    order = order ? order : importance_compare(&a->importance, &b->importance);
    order = order ? order : text_compare(a->namespace, b->namespace);
    return order ? order : text_compare(a->name, b->name);
}

void rearrange_sort(const struct view *view, struct pod_infos *pods)
{
    if (pods->count < 2)
        return;
    struct candidates rated = {0};
    EACH_POINTER (pod, *pods) {
        struct candidate candidate = candidate_new(pod);
        candidate.disruption = candidates_disruption(view, pod);
        VEC_PUSH(NULL, &rated, candidate);
    }
    VEC_SORT(&rated, by_readiness_to_move);
    for (size_t i = 0; i < rated.count; i++)
        pods->items[i] = rated.items[i].pod;
    free(rated.items);
}

static bool pursue(struct arrangement *arrangement, const struct placement *placement,
                   int64_t spare);

/* Of the spare moves, how many could go to finding the pod a place, if it gave way for the
 * placement. It is negative if they would not even make the placement. */
static int64_t left_for_clearing(const struct arrangement *arrangement,
                                 const struct placement *placement, const struct pod_info *pod,
                                 int64_t spare)
{
    return spare - 1 -
           MIN(spare, shortfall_on(arrangement->view, placement->pod, placement->node, pod).moves);
}

static bool move_aside(struct arrangement *arrangement, const struct placement *parent,
                       struct pod_info *pod, int64_t spare)
{
    struct placement placement = {pod, sched_replacement(arrangement->view->sched, pod), NO_NODE,
                                  parent};
    struct places places =
        find_places(arrangement, &placement, left_for_clearing(arrangement, parent, pod, spare));
    bool found = false;
    for (size_t i = 0; !found && i < places.open_count + places.cleared_count; i++) {
        placement.node =
            i < places.open_count ? places.open[i] : places.cleared[i - places.open_count];
        found = pursue(arrangement, &placement, spare - 1);
    }
    return found;
}

static void list_hopefuls(struct arrangement *arrangement, const struct placement *placement,
                          enum filter filter, int64_t spare, struct pod_infos *pods)
{
    size_t kept = 0;
    in_the_way_list(arrangement->view, placement->pod, placement->node, filter, pods);
    meter_spend(arrangement->rearranger->meter, 4 * pods->count);
    for (size_t i = 0; i < pods->count && !arrangement->rearranger->meter->ran_out; i++) {
        struct pod_info *pod = pods->items[i];
        int64_t for_clearing = left_for_clearing(arrangement, placement, pod, spare);
        if (for_clearing >= 0 && !pod->simulated && !is_moving(placement, pod) &&
            moves_for_a_place(arrangement, pod) <= for_clearing)
            pods->items[kept++] = pod;
    }
    pods->count = kept;
    rearrange_sort(arrangement->view, pods);
}

static bool clear(struct arrangement *arrangement, const struct placement *placement,
                  enum filter filter, int64_t spare)
{
    struct rearranger *rearranger = arrangement->rearranger;
    struct pod_infos pods = {0}, tried = {0};
    bool found = false;
    list_hopefuls(arrangement, placement, filter, spare, &pods);
    for (size_t i = 0; !found && i < pods.count && !rearranger->meter->ran_out; i++) {
        struct pod_info *pod = pods.items[i];
        if (has_twin_in(tried, pod) || !rearranger->may_move(rearranger, pod))
            continue;
        VEC_PUSH(NULL, &tried, pod);
        found = move_aside(arrangement, placement, pod, spare);
    }
    free(pods.items);
    free(tried.items);
    return found;
}

/* Makes the placement, and then those that it serves, with `spare` more pods giving way. */
static bool pursue(struct arrangement *arrangement, const struct placement *placement,
                   int64_t spare)
{
    struct sched *sched = arrangement->view->sched;
    if (!meter_spend(arrangement->rearranger->meter, 0))
        return false;
    enum filter filter = check_placement(arrangement->view, placement);
    if (filter != FILTER_NONE)
        return spare > 0 && clear(arrangement, placement, filter, spare);
    if (!placement->parent)
        return !spare && offer(arrangement, placement);

    size_t checkpoint = sched_checkpoint(sched);
    VEC_PUSH(NULL, &arrangement->moves, (struct tried_move){*placement, placement->old->node});
    make_move(arrangement->view, placement);
    bool found = pursue(arrangement, placement->parent, spare);
    arrangement->moves.count--;
    sched_undo(sched, checkpoint);
    return found;
}

/* The nodes where the pod could be placed in so many moves, nearest first, on the heap. */
static struct nodes list_targets(struct arrangement *arrangement, const struct placement *placement,
                                 const uint64_t *allowed, int64_t moves)
{
    struct ranking *ranking = ranking_for(arrangement, placement->pod);
    struct nodes targets = {memory_alloc(ranking->nodes.count + 1, sizeof(int)), 0};
    ranking_sort(ranking, arrangement->rearranger->meter);
    EACH (each, ranking->nodes)
        if (each->moves <= moves && (!allowed || bitset_has(allowed, each->node)))
            targets.items[targets.count++] = each->node;
    sched_keep_passing(arrangement->view->sched, placement->pod, &targets, FILTERS_OTHERS_DECIDE);
    return targets;
}

/* Nodes that are alike stand side by side, and their arrangements tend to be refused alike. So each
 * refusal makes the stride longer, and what was skipped gets its turn in a later pass. */
static bool try_targets(struct arrangement *arrangement, struct placement placement,
                        struct nodes targets, int64_t moves)
{
    while (targets.count && !arrangement->rearranger->meter->ran_out) {
        size_t skipped = 0, next = 0, stride = 1;
        for (size_t i = 0; i < targets.count; i++) {
            size_t refusals = arrangement->refusals;
            placement.node = targets.items[i];
            if (i < next) {
                targets.items[skipped++] = placement.node;
            } else if (pursue(arrangement, &placement, moves)) {
                return true;
            } else if (arrangement->refusals > refusals) {
                next = i + stride;
                stride = MIN(4 * stride, targets.count / 8 + 1);
            }
        }
        targets.count = skipped;
    }
    return false;
}

bool rearrange_for(struct rearranger *rearranger, struct pod_info *served, const uint64_t *nodes,
                   int64_t moves)
{
    struct arrangement arrangement = {.rearranger = rearranger, .view = rearranger->view};
    struct placement placement = {.pod = served};
    if (served->presence != PRESENCE_ABSENT)
        placement = (struct placement){.old = served,
                                       .pod = sched_replacement(arrangement.view->sched, served)};
    struct nodes targets = list_targets(&arrangement, &placement, nodes, moves);
    bool found = try_targets(&arrangement, placement, targets, moves);
    free(targets.items);
    free(arrangement.moves.items);
    return found;
}
