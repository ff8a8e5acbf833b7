/* Which problem to work on next.
 *
 * Problems wait in a heap: by rank, then by how much their next move would cure for the room it
 * takes. One that can offer no move leaves the heap for the rest of the round. When the heap is
 * empty and anything has changed, a new round looks at all of them again. */
#include <stdlib.h>

#include "planner.h"

/* How long problems that are ahead keep scarce room for themselves while they wait. */
#define PATIENCE_MS (30 * SECOND_MS)

static bool comes_before(const struct task *a, const struct task *b)
{
    if (a->turn != b->turn)
        return a->turn < b->turn;
    if (a->problem->rank != b->problem->rank)
        return a->problem->rank < b->problem->rank;
    if (a->worth != b->worth)
        return a->worth > b->worth;
    int order = candidates_by_importance(a->pod, b->pod);
    return order ? order < 0 : a->number < b->number;
}

static void push(struct tasks *heap, struct task task)
{
    VEC_PUSH(NULL, heap, task);
    size_t at = heap->count - 1;
    for (; at > 0 && comes_before(&task, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = task;
}

static struct task pop(struct tasks *heap)
{
    struct task first = heap->items[0], last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child +=
            child + 1 < heap->count && comes_before(&heap->items[child + 1], &heap->items[child]);
        if (!comes_before(&heap->items[child], &last))
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return first;
}

static void prepare_rule(struct planner *planner, struct rule *rule)
{
    size_t nodes = (size_t)planner->roster->count;
    uint64_t *seen =
        arena_copy(&planner->round_arena, view_nodes_matching(planner, rule->policy->node_selector),
                   bitset_words(nodes) * sizeof *seen);
    for (int node = 0; planner->not_ready_count && node < planner->roster->count; node++)
        if (!node_is_ready(sched_node(planner->sched, node)))
            bitset_remove(seen, node);
    rule->sched = planner->sched;
    rule->arena = &planner->round_arena;
    rule->now_ms = planner->now_ms;
    rule->nodes = seen;
    rule->state = NULL;
    memset(&rule->problems, 0, sizeof rule->problems);
}

const struct tasks *agenda_find(struct planner *planner)
{
    if (!planner->found_stale)
        return &planner->found;
    planner->tasks.count = 0;
    planner->found = (struct tasks){0};
    planner->found_stale = planner->heaped = false;
    arena_free(&planner->round_arena);
    planner->due = (struct map){.arena = &planner->round_arena};
    EACH (rule, planner->rules) {
        prepare_rule(planner, rule);
        rule->strategy->find(rule);
        EACH_POINTER (problem, rule->problems)
            if (!problem->workload || candidates_in_scope(planner, problem->workload->namespace))
                VEC_PUSH(&planner->round_arena, &planner->found,
                         (struct task){problem, record_for(planner, problem),
                                       .number = ++planner->tasks_made});
    }
    EACH (task, planner->found)
        if (task->problem->rank == RANK_RESTART)
            candidates_note_due(planner, task->problem);
    return &planner->found;
}

/* Drops the pods that the task has tried in vain, which bear its number, and rates the task by the
 * best one left. */
static bool rate(struct planner *planner, struct task *task, struct candidates *candidates)
{
    const struct problem *problem = task->problem;
    size_t kept = 0;
    candidates_list(planner, problem, candidates);
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].pod->marker != task->number &&
            !candidates->items[i].pod->simulated)
            candidates->items[kept++] = candidates->items[i];
    candidates->count = kept;
    if (!kept)
        return false;

    candidates_lead(candidates);
    const struct candidate *best = &candidates->items[0];

    task->turn = problem->all_or_nothing ? 0 : brakes_turn(planner, best->pod->pod->meta.namespace);
    task->pod = best->pod->pod;
    task->worth = problem->rank == RANK_RESTART ? best->urgency
                  : problem->workload           ? (double)best->relief[problem->rank] / best->size
                                                : problem->urgency;
    return true;
}

static int64_t *tired_in(const struct task *task)
{
    return map_counter(&task->record->tired, MAP_KEY(task->problem->rule));
}

static void fill_heap(struct planner *planner)
{

    struct candidates candidates = {0};
    const struct tasks *all = agenda_find(planner);
    EACH (task, *all)
        if (*tired_in(task) != planner->round && rate(planner, task, &candidates))
            push(&planner->tasks, *task);
    planner->heaped = true;

    free(candidates.items);
}

/* One call's work. */
struct sitting {
    struct planner *planner;
    struct candidates candidates;
    struct tasks waiting;
    /* What the waiting tasks may yet need */
    double cpu_milli;
    double memory_bytes;
    int64_t moves;
    bool ended;
};

static void defer(struct sitting *sitting, struct task task)
{
    struct sched *sched = sitting->planner->sched;
    VEC_PUSH(NULL, &sitting->waiting, task);
    if (sitting->planner->now_ms - sitting->planner->last_event_ms > PATIENCE_MS &&
        !sitting->planner->simulating)
        return;
    const struct resource *cpu = sched_resource(sched, "cpu"),
                          *memory = sched_resource(sched, "memory");
    EACH (candidate, sitting->candidates) {
        sitting->cpu_milli += (double)demand_of(candidate->pod->demand, cpu);
        sitting->memory_bytes += (double)demand_of(candidate->pod->demand, memory);
        sitting->moves++;
    }
}

/* A move may overtake those that are waiting only if it leaves them enough, of room and of the
 * caps. Otherwise how fast pods start would decide who gets the room. */
static bool leaves_enough(const struct sitting *sitting, const struct pod_info *pod,
                          const struct flight *flight)
{
    const struct landing *landing = &flight->landing;
    if (!sitting->moves)
        return true;
    if (brakes_caps(sitting->planner, pod, sitting->moves + 1, sitting->moves + 1).reason)
        return false;
    return !flight->predicted || landing->for_autoscaler ||
           (landing->spare_cpu_milli >= sitting->cpu_milli &&
            landing->spare_memory_bytes >= sitting->memory_bytes &&
            landing->spare_pods >= (double)sitting->moves);
}

enum attempt {
    MOVED,
    MUST_WAIT,
    NOTHING_TO_OFFER
};

/* The best move found so far for one task. */
struct choice {
    const struct candidate *candidate; /* or NULL */
    struct flight flight;
};

static bool gains_more(const struct landing *a, const struct landing *b, enum rank own)
{
    if (a->for_autoscaler != b->for_autoscaler)
        return b->for_autoscaler;
    for (enum rank rank = own; rank < RANK_UTILIZATION; rank++)
        if (a->gain[rank] != b->gain[rank])
            return a->gain[rank] > b->gain[rank];
    return false;
}

static bool has_twin_before(const struct candidates *candidates, size_t at)
{
    const struct pod_info *pod = candidates->items[at].pod;
    for (size_t i = 0; i < at; i++)
        if (candidates->items[i].pod->node == pod->node &&
            candidates->items[i].pod->shape == pod->shape)
            return true;
    return false;
}

/* The first pod that may go is the choice, unless another could really land where it would only
 * wait for an autoscaler, or would cure more. One that must wait is waited for: the next matters
 * more, or would cure less. */
static enum attempt choose(struct sitting *sitting, const struct task *task, struct memos *memos,
                           struct choice *choice)
{
    struct planner *planner = sitting->planner;
    size_t comparisons = 0;
    for (size_t i = 0; i < sitting->candidates.count && planner_proceeds(planner); i++) {
        if (choice->candidate && !choice->flight.landing.for_autoscaler && !comparisons)
            break;
        if (i == 1)
            candidates_sort(&sitting->candidates, i);
        if (choice->candidate && has_twin_before(&sitting->candidates, i))
            continue;
        const struct candidate *candidate = &sitting->candidates.items[i];
        struct flight flight = {0};
        struct hold hold = candidates_judge(planner, task, candidate, memos, &flight);
        if (choice->candidate) {
            comparisons -= comparisons > 0;
        } else if (hold.passing && flights_may_change_things(planner)) {
            return MUST_WAIT;
        } else if (hold.reason) {
            candidate->pod->marker = task->number;
            planner->any_held = true;
        } else {
            comparisons = landing_comparisons(planner, task->problem, candidate->pod);
        }
        bool better = !hold.reason &&
                      (!choice->candidate ||
                       gains_more(&flight.landing, &choice->flight.landing, task->problem->rank));
        arena_free(better ? &choice->flight.arena : &flight.arena);
        if (better)
            *choice = (struct choice){candidate, flight};
    }
    return choice->candidate ? MOVED : NOTHING_TO_OFFER;
}

static enum attempt attempt(struct sitting *sitting, const struct task *task)
{
    struct planner *planner = sitting->planner;
    struct memos memos = {0};
    struct choice choice = {0};
    enum attempt result = choose(sitting, task, &memos, &choice);
    free(memos.items);
    if (!choice.candidate)
        return result;
    struct pod_info *pod = choice.candidate->pod;
    if (leaves_enough(sitting, pod, &choice.flight) && wave_admits(planner, &choice.flight)) {
        VEC_PUSH(NULL, &planner->answer, flights_launch(planner, task, pod, &choice.flight)->move);
        return MOVED;
    }
    arena_free(&choice.flight.arena);
    /* Nothing is slow in a simulation, so it need not look for what else could go. */
    sitting->ended = planner->simulating;
    return MUST_WAIT;
}

static void work_on_first(struct sitting *sitting)
{
    struct planner *planner = sitting->planner;
    struct task task = pop(&planner->tasks);
    if (!rate(planner, &task, &sitting->candidates))
        return;
    /* Other moves may have done some of its work since it was last rated. */
    if (planner->tasks.count && comes_before(&planner->tasks.items[0], &task)) {
        push(&planner->tasks, task);
        return;
    }
    switch (attempt(sitting, &task)) {
    case MOVED:
        planner->round_changed = planner->found_stale = true;
        push(&planner->tasks, task);
        break;
    case MUST_WAIT:
        defer(sitting, task);
        break;
    case NOTHING_TO_OFFER:
        *tired_in(&task) = planner->round;
        break;
    }
}

static void begin_round(struct planner *planner)
{
    planner->round++;
    planner->found_stale = true;
    planner->round_changed = planner->any_held = false;
    fill_heap(planner);
}

void agenda_wave(struct planner *planner)
{
    struct sitting sitting = {.planner = planner};
    bool began = !planner->round;
    if (began)
        begin_round(planner);
    else if (!planner->heaped)
        fill_heap(planner);

    while (!sitting.ended && wave_has_room(planner, false) && planner_proceeds(planner)) {
        if (planner->tasks.count) {
            work_on_first(&sitting);
        } else if (!began && planner->round_changed && !sitting.waiting.count &&
                   !planner->answer.count) {
            begin_round(planner);
            began = true;
        } else {
            break;
        }
    }
    planner->any_waiting = sitting.waiting.count > 0;
    EACH (task, sitting.waiting)
        push(&planner->tasks, *task);
    free(sitting.waiting.items);
    free(sitting.candidates.items);
}
