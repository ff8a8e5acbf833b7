#include "agenda.h"

#include <stdlib.h>

#include "checks/affordable.h"
#include "checks/pace.h"
#include "predict/interference.h"
#include "respread/clock.h"
#include "search/table.h"

/* How long problems that are ahead keep scarce room for themselves while they wait. */
#define PATIENCE_MS (30 * SECOND_MS)

/* How often a shortlist may come to nothing before a task reads whole lists instead. */
#define MOST_VAIN_HEADS 4

struct agenda agenda_new(struct view *view, const struct ledger *ledger, struct record *record)
{
    return (struct agenda){.view = view,
                           .ledger = ledger,
                           .record = record,
                           .idle.arena = view->cycle_arena,
                           .moves_aside.arena = view->cycle_arena};
}

void agenda_free(struct agenda *agenda)
{
    free(agenda->heap.items);
    free(agenda->deferred.tasks.items);
    free(agenda->candidates.items);
    free(agenda->under_way.items);
}

static bool comes_before(const struct task *a, const struct task *b)
{
    if (a->under_way != b->under_way)
        return a->under_way;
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

static struct undertaking undertaking_of(const struct agenda *agenda, const struct task *task)
{
    const struct problem *problem = task->problem;
    return (struct undertaking){task->violation, problem->cure == CURE_EMPTY_NODE
                                                     ? view_node_name(agenda->view, problem->node)
                                                     : NULL};
}

static struct undertaking *undertaking_for(const struct agenda *agenda,
                                           const struct violation *violation)
{
    EACH (undertaking, agenda->under_way)
        if (undertaking->violation == violation)
            return undertaking;
    return NULL;
}

static void end_undertaking(struct agenda *agenda, const struct violation *violation)
{
    struct undertaking *undertaking = undertaking_for(agenda, violation);
    if (!undertaking)
        return;
    *undertaking = agenda->under_way.items[--agenda->under_way.count];
    agenda->round_changed = true;
}

static int64_t *moves_aside_for(struct agenda *agenda, const struct violation *violation)
{
    return map_counter(&agenda->moves_aside, MAP_KEY(violation));
}

/* The ledger shows whether the executor has made the step. */
static void follow_proposal(struct agenda *agenda)
{
    struct proposal proposal = agenda->proposal;
    const struct violation *violation = proposal.undertaking.violation;
    agenda->proposal = (struct proposal){0};
    if (!violation || agenda->ledger->relocations.count == proposal.moves_before)
        return;
    int64_t *moves_aside = moves_aside_for(agenda, violation);
    *moves_aside = proposal.aside ? *moves_aside + 1 : 0;
    end_undertaking(agenda, violation);
    if (!proposal.last)
        VEC_PUSH(NULL, &agenda->under_way, proposal.undertaking);
}

static void reserve(const struct view *view, const char *name, uint64_t **set, struct arena *arena)
{
    int node = name ? sched_node_index(view->sched, name) : NO_NODE;
    if (node == NO_NODE)
        return;
    *set = *set ? *set : bitset_new(arena, (size_t)view->nodes->count);
    bitset_add(*set, node);
}

static const uint64_t *nodes_being_emptied(const struct agenda *agenda, struct arena *arena)
{
    uint64_t *set = NULL;
    EACH (undertaking, agenda->under_way)
        reserve(agenda->view, undertaking->emptied, &set, arena);
    EACH_POINTER (step, agenda->ledger->in_flight)
        if (step->rank == RANK_PACKING)
            reserve(agenda->view, step_source(step), &set, arena);
    return set;
}

static int64_t turn_of(const struct agenda *agenda, const struct problem *problem,
                       const struct pod *pod)
{
    const struct policy *cluster = view_cluster_policy(agenda->view);
    if (problem->cure != CURE_ONE_MOVE ||
        (cluster->max_total == NO_LIMIT && cluster->max_per_node == NO_LIMIT))
        return 0;
    return ledger_evictions(agenda->ledger, pod->meta.namespace, NULL);
}

/* Those that the task has tried in vain bear its number. */
static void drop_tried(struct candidates *candidates, const struct task *task)
{
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].pod->marker != task->number &&
            !candidates->items[i].pod->simulated)
            candidates->items[kept++] = candidates->items[i];
    candidates->count = kept;
}

static void list_candidates(struct agenda *agenda, struct task *task)
{
    struct candidates *candidates = &agenda->candidates;
    candidates->count = 0;
    if (task->shortlist) {
        shortlist_head(agenda->view, task->problem, task->shortlist, candidates);
        drop_tried(candidates, task);
    }
    agenda->only_head = candidates->count > 0;
    if (agenda->only_head)
        return;
    search_for(task->problem)->list(agenda->view, task->problem, candidates);
    drop_tried(candidates, task);
    if (task->vain_heads < MOST_VAIN_HEADS)
        task->shortlist = shortlist_draw_up(agenda->view, task->problem, candidates);
}

/* Lists the task's candidates, and rates it by the best one. */
static bool rate(struct agenda *agenda, struct task *task)
{
    const struct problem *problem = task->problem;
    struct candidates *candidates = &agenda->candidates;
    list_candidates(agenda, task);
    if (!candidates->count)
        return false;

    candidates_lead(candidates);
    const struct candidate *best = &candidates->items[0];
    task->pod = best->pod->pod;
    task->under_way = undertaking_for(agenda, task->violation);
    task->turn = turn_of(agenda, problem, task->pod);
    task->worth = problem->rank == RANK_RESTART ? best->urgency
                  : problem->workload && !problem->pending
                      ? (double)best->relief[problem->rank] / best->size
                      : problem->urgency;
    return true;
}

static int64_t *idle_in(struct agenda *agenda, const struct task *task)
{
    return map_counter(&agenda->idle, MAP_KEY(task->violation, task->problem->rule));
}

static void fill_heap(struct agenda *agenda)
{
    struct view *view = agenda->view;
    agenda->heap.count = agenda->deferred.tasks.count = 0;
    view_find_problems(view);
    agenda->findings = view->findings;
    EACH_POINTER (problem, view->problems) {
        struct task task = {problem, record_violation(agenda->record, view, problem),
                            .number = ++agenda->tasks_made};
        if (*idle_in(agenda, &task) != agenda->round && rate(agenda, &task))
            push(&agenda->heap, task);
    }
    /* The rest have lost their reason. */
    agenda->under_way.count = 0;
    EACH (task, agenda->heap)
        if (task->under_way)
            VEC_PUSH(NULL, &agenda->under_way, undertaking_of(agenda, task));
}

static void begin_round(struct agenda *agenda)
{
    agenda->round++;
    agenda->began_round = true;
    agenda->round_changed = agenda->any_held = false;
    fill_heap(agenda);
}

void agenda_begin_wave(struct agenda *agenda)
{
    const struct view *view = agenda->view;
    bool rebuilt = agenda->generation != view->generation;
    follow_proposal(agenda);
    agenda->generation = view->generation;
    agenda->round_changed |= rebuilt;
    agenda->proposed = 0;
    agenda->began_round = false;
    if (!agenda->round)
        begin_round(agenda);
    else if (rebuilt || agenda->findings != view->findings)
        fill_heap(agenda);
    EACH (task, agenda->deferred.tasks)
        push(&agenda->heap, *task);
    agenda->deferred.tasks.count = 0;
    agenda->deferred = (struct deferred){.tasks = agenda->deferred.tasks};
}

static void defer(struct agenda *agenda, struct task task)
{
    struct deferred *deferred = &agenda->deferred;
    struct sched *sched = agenda->view->sched;
    VEC_PUSH(NULL, &deferred->tasks, task);
    if (agenda->view->now_ms - agenda->ledger->last_event_ms > PATIENCE_MS)
        return;
    struct needs_of_all needs =
        agenda->only_head ? task.shortlist->needs : shortlist_needs(sched, &agenda->candidates);
    deferred->cpu_milli += needs.cpu_milli;
    deferred->memory_bytes += needs.memory_bytes;
    deferred->moves += needs.moves;
}

/* A step may overtake those that are waiting only if it leaves them enough, of room and of the
 * caps. Otherwise how fast pods start would decide who gets the room. */
static bool leaves_enough(const struct agenda *agenda, const struct step *step)
{
    const struct deferred *deferred = &agenda->deferred;
    const struct prediction *prediction = &step->prediction;
    if (!deferred->moves)
        return true;
    if (caps_allow(agenda->view, agenda->ledger, step->old, deferred->moves + 1).cause)
        return false;
    return !step->predicted || prediction->for_autoscaler ||
           (prediction->spare_cpu_milli >= deferred->cpu_milli &&
            prediction->spare_memory_bytes >= deferred->memory_bytes &&
            prediction->spare_pods >= (double)deferred->moves);
}

/* Steps made in this wave mostly settle at once. Only behind an older one is it worth looking for
 * what else could go meanwhile. */
static bool waits_for_older_step(const struct agenda *agenda)
{
    EACH_POINTER (step, agenda->ledger->in_flight)
        if (step->move->wave < agenda->ledger->wave)
            return true;
    return false;
}

enum attempt {
    ATTEMPT_PROPOSED,
    ATTEMPT_FAILED,
    ATTEMPT_ENDS_WAVE,
};

/* Where each step gains by itself, no one is any the worse if the rest never come. */
static void propose(struct agenda *agenda, struct task task, const struct command *command)
{
    bool aside = command->steps.items[0].aside;
    agenda->proposal = (struct proposal){
        .undertaking = undertaking_of(agenda, &task),
        .aside = aside,
        .last = !aside && (task.problem->cure != CURE_EMPTY_NODE || command->steps.count == 1),
        .moves_before = agenda->ledger->relocations.count,
    };
    task.under_way = !agenda->proposal.last;
    push(&agenda->heap, task);
}

static enum search_result search(struct agenda *agenda, struct task task, struct command *command)
{
    struct arena arena = {0};
    const struct search_input input = {agenda->view,
                                       agenda->ledger,
                                       task.problem,
                                       &agenda->candidates,
                                       nodes_being_emptied(agenda, &arena),
                                       *moves_aside_for(agenda, task.violation)};
    enum search_result result = search_for(task.problem)->find(&input, command);
    arena_free(&arena);
    return result;
}

static enum attempt attempt(struct agenda *agenda, struct task task, struct command *command)
{
    enum search_result result = search(agenda, task, command);
    EACH (candidate, agenda->candidates) {
        if (candidate->held)
            candidate->pod->marker = task.number;
        agenda->any_held |= candidate->held;
    }
    if (result == SEARCH_NOTHING && agenda->only_head) {
        task.shortlist = NULL;
        task.vain_heads++;
        push(&agenda->heap, task);
        return ATTEMPT_FAILED;
    }
    if (result == SEARCH_NOTHING) {
        *idle_in(agenda, &task) = agenda->round;
        end_undertaking(agenda, task.violation);
        return ATTEMPT_FAILED;
    }
    const struct step *first = command->steps.items;
    if (result == SEARCH_FOUND && leaves_enough(agenda, first) &&
        interference_admits(agenda->view, agenda->ledger->in_flight, first)) {
        propose(agenda, task, command);
        return ATTEMPT_PROPOSED;
    }
    command_free(command);
    defer(agenda, task);
    if (result == SEARCH_ALL_MUST_WAIT)
        return ATTEMPT_ENDS_WAVE;
    return result == SEARCH_FOUND && !waits_for_older_step(agenda) ? ATTEMPT_ENDS_WAVE
                                                                   : ATTEMPT_FAILED;
}

/* False if none is left, in this round or in one that may begin now. */
static bool take_first(struct agenda *agenda, struct task *task)
{
    for (;;) {
        if (!agenda->heap.count && !agenda->began_round && agenda->round_changed &&
            !agenda->deferred.tasks.count && !agenda->proposed)
            begin_round(agenda);
        if (!agenda->heap.count || !search_proceeds(agenda->view, agenda->ledger))
            return false;
        *task = pop(&agenda->heap);
        if (!rate(agenda, task)) {
            end_undertaking(agenda, task->violation);
            continue;
        }
        /* Other moves may have done some of its work since it was last rated. */
        if (!agenda->heap.count || !comes_before(&agenda->heap.items[0], task))
            return true;
        push(&agenda->heap, *task);
    }
}

/* The view has placed the pod, but until the scheduler has, a replacement could get there first. */
static bool room_stands_open(const struct agenda *agenda)
{
    EACH_POINTER (step, agenda->ledger->in_flight) {
        const struct meta *served = step->serves ? &step->serves->meta : NULL;
        const struct pod *pod = served && !step_is_settled(step)
                                    ? store_find(agenda->view->options->store, KIND_POD,
                                                 served->namespace, served->name)
                                    : NULL;
        if (pod && text_empty(pod->node_name))
            return true;
    }
    return false;
}

const struct problem *agenda_next(struct agenda *agenda, struct command *command)
{
    enum attempt result = room_stands_open(agenda) ? ATTEMPT_ENDS_WAVE : ATTEMPT_FAILED;
    struct task task;
    follow_proposal(agenda);
    while (result == ATTEMPT_FAILED && pace_has_room(agenda->view, agenda->ledger) &&
           take_first(agenda, &task))
        result = attempt(agenda, task, command);
    agenda->any_waiting = agenda->deferred.tasks.count > 0;
    if (result != ATTEMPT_PROPOSED)
        return NULL;
    agenda->proposed++;
    agenda->round_changed = true;
    return task.problem;
}
