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
};

struct place {
    int node;
    struct shortfall shortfall;
};
struct places VEC(struct place);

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

static bool offer(struct sketch *sketch, int node)
{
    struct sched *sched = sketch->view->sched;
    struct pod_infos order = {0};
    size_t checkpoint = sched_checkpoint(sched);
    EACH (move, sketch->moves) {
        sched_set(sched, move->goal.pod, NO_NODE, PRESENCE_ABSENT);
        sched_set(sched, move->goal.old, move->source, PRESENCE_LIVE);
        VEC_PUSH(NULL, &order, move->goal.old);
    }
    bool accepted = sketch->sketcher->accepts(sketch->sketcher, order, node);
    sched_undo(sched, checkpoint);
    free(order.items);
    return accepted;
}

static int by_promise(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    if (a->shortfall.moves != b->shortfall.moves)
        return a->shortfall.moves < b->shortfall.moves ? -1 : 1;
    if (a->shortfall.share != b->shortfall.share)
        return a->shortfall.share < b->shortfall.share ? -1 : 1;
    return a->node - b->node;
}

/* Those where the pod fits as things are. It looks at no more nodes than it has to. */
static void list_open(struct sketch *sketch, const struct goal *goal, int source,
                      struct places *out)
{
    enum {
        BATCH = 128
    };
    int batch[BATCH], count = sketch->view->nodes->count;
    for (int next = 0; next < count && out->count < MOST_OPEN_NODES;) {
        struct nodes nodes = {batch, 0};
        for (; next < count && nodes.count < BATCH; next++)
            if (next != source)
                batch[nodes.count++] = next;
        effort_spend(sketch->sketcher->effort, nodes.count / 2);
        sched_keep_passing(sketch->view->sched, goal->pod, &nodes, 0);
        for (size_t i = 0; i < nodes.count && out->count < MOST_OPEN_NODES; i++)
            VEC_PUSH(NULL, out, (struct place){.node = batch[i]});
    }
}

/* Those where it does not, but might after `moves`. */
static void list_clearable(struct sketch *sketch, const struct goal *goal, const uint64_t *allowed,
                           int64_t moves, struct places *out)
{
    const struct view *view = sketch->view;
    size_t count = (size_t)view->nodes->count, first = out->count, next_open = 0;
    struct nodes closed = {memory_alloc(2 * count, sizeof(int)), 0};
    for (int node = 0; node < view->nodes->count; node++)
        if (!allowed || bitset_has(allowed, node))
            closed.items[closed.count++] = node;
    sched_keep_passing(view->sched, goal->pod, &closed, FILTERS_OTHERS_DECIDE);
    struct nodes open = {memcpy(closed.items + count, closed.items, closed.count * sizeof(int)),
                         closed.count};
    sched_keep_passing(view->sched, goal->pod, &open, 0);
    effort_spend(sketch->sketcher->effort, count + 2 * closed.count);
    EACH (node, closed) {
        if (next_open < open.count && open.items[next_open] == *node) {
            next_open++;
            continue;
        }
        struct shortfall shortfall = in_the_way_shortfall(view, goal->pod, *node);
        if (shortfall.moves <= moves)
            VEC_PUSH(NULL, out, (struct place){*node, shortfall});
    }
    if (out->count > first)
        vec_sort(out->items + first, out->count - first, sizeof *out->items, by_promise);
    free(closed.items);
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
    const struct pod *a = (*(struct pod_info *const *)left)->pod,
                     *b = (*(struct pod_info *const *)right)->pod;
    int order = candidates_by_importance(a, b);
    order = order ? order : text_compare(a->meta.namespace, b->meta.namespace);
    return order ? order : text_compare(a->meta.name, b->meta.name);
}

static bool pursue(struct sketch *sketch, const struct goal *goal, int64_t spare);

/* How many pods must go for the goal once this one has, at the least. */
static int64_t moves_after(const struct view *view, const struct goal *goal, struct pod_info *pod)
{
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, pod, NO_NODE, PRESENCE_ABSENT);
    int64_t moves = in_the_way_shortfall(view, goal->pod, goal->node).moves;
    sched_undo(view->sched, checkpoint);
    return moves;
}

/* `spare` does not count this pod's own move. `for_clearing` of them may go to find it a place. */
static bool move_aside(struct sketch *sketch, const struct goal *parent, struct pod_info *pod,
                       int64_t spare, int64_t for_clearing)
{
    struct goal goal = {pod, sched_replacement(sketch->view->sched, pod), NO_NODE, parent};
    struct places places = {0};
    int source = pod->node;
    size_t checkpoint = begin_leaving(sketch->view, &goal);
    list_open(sketch, &goal, source, &places);
    /* With that much choice, no node is worth clearing. */
    size_t most = places.count + MOST_CLEARED_NODES;
    if (for_clearing > 0 && places.count < MOST_OPEN_NODES)
        list_clearable(sketch, &goal, NULL, for_clearing, &places);
    sched_undo(sketch->view->sched, checkpoint);

    bool found = false;
    for (size_t i = 0; !found && i < MIN(places.count, most); i++) {
        goal.node = places.items[i].node;
        found = goal.node != source && pursue(sketch, &goal, spare);
    }
    free(places.items);
    return found;
}

static bool clear(struct sketch *sketch, const struct goal *goal, enum filter filter, int64_t spare)
{
    struct sketcher *sketcher = sketch->sketcher;
    struct pod_infos pods = {0}, tried = {0};
    bool found = false;
    in_the_way_list(sketch->view, goal->pod, goal->node, filter, &pods);
    VEC_SORT(&pods, by_readiness_to_move);
    for (size_t i = 0; !found && i < pods.count && effort_spend(sketcher->effort, 0); i++) {
        struct pod_info *pod = pods.items[i];
        if (pod->simulated || is_moving(goal, pod) || has_twin_in(tried, pod))
            continue;
        int64_t after = moves_after(sketch->view, goal, pod);
        if (after >= spare || !sketcher->may_move(sketcher, pod))
            continue;
        VEC_PUSH(NULL, &tried, pod);
        found = move_aside(sketch, goal, pod, spare - 1, spare - 1 - after);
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
    size_t checkpoint = begin_leaving(sketch->view, goal);
    enum filter filter = sched_check(sched, goal->pod, goal->node, 0);
    sched_undo(sched, checkpoint);
    if (filter != FILTER_NONE)
        return spare > 0 && clear(sketch, goal, filter, spare);
    if (!goal->parent)
        return !spare && offer(sketch, goal->node);

    checkpoint = sched_checkpoint(sched);
    VEC_PUSH(NULL, &sketch->moves, (struct sketched){*goal, goal->old->node});
    sched_set(sched, goal->pod, goal->node, PRESENCE_LIVE);
    sched_set(sched, goal->old, NO_NODE, PRESENCE_ABSENT);
    bool found = pursue(sketch, goal->parent, spare);
    sketch->moves.count--;
    sched_undo(sched, checkpoint);
    return found;
}

bool sketch_room(struct sketcher *sketcher, struct pod_info *served, const uint64_t *nodes,
                 int64_t moves)
{
    const struct view *view = sketcher->view;
    struct sketch sketch = {sketcher, view, .moves = {0}};
    struct goal goal = {.pod = served};
    if (served->presence != PRESENCE_ABSENT)
        goal = (struct goal){.old = served, .pod = sched_replacement(view->sched, served)};
    struct places places = {0};
    size_t checkpoint = begin_leaving(view, &goal);
    list_clearable(&sketch, &goal, nodes, moves, &places);
    sched_undo(view->sched, checkpoint);

    bool found = false;
    for (size_t i = 0; !found && i < places.count && !sketcher->effort->ran_out; i++) {
        goal.node = places.items[i].node;
        found = pursue(&sketch, &goal, moves);
    }
    free(places.items);
    free(sketch.moves.items);
    return found;
}
