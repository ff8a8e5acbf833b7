#include "agenda.h"

#include <stdlib.h>

#include "../goals.h"
#include "../judge/checks/affordable.h"
#include "../judge/checks/pace.h"
#include "../judge/landing/interference.h"
#include "../judge/landing/margins.h"
#include "../search/follow.h"
#include "../search/pack.h"
#include "../search/table.h"
#include "respread/clock.h"

/* How long goals that are ahead keep scarce room for themselves while they wait. */
#define PATIENCE_MS (30 * SECOND_MS)

enum {
    MOST_NODES_WAITING = 8
};

static void drop_layouts(struct agenda *agenda)
{
    EACH (kept, agenda->layouts)
        layout_free(kept->layout);
    agenda->layouts.count = 0;
}

/* NULL for a goal that empties no node, and until its rule has one. */
static const struct layout *layout_for(const struct agenda *agenda, const struct goal *goal)
{
    EACH (kept, agenda->layouts)
        if (kept->origin == goal->origin && goal->aim == AIM_EMPTY_NODE)
            return kept->layout;
    return NULL;
}

void agenda_free(struct agenda *agenda)
{
    drop_layouts(agenda);
    free(agenda->layouts.items);
    free(agenda->heap.items);
    free(agenda->deferred.tasks.items);
    free(agenda->candidates.items);
    free(agenda->awaited.items);
}

static bool comes_before(const struct task *a, const struct task *b)
{
    if (a->under_way != b->under_way)
        return a->under_way;
    if (a->turn != b->turn)
        return a->turn < b->turn;
    if (a->goal->precedence != b->goal->precedence)
        return a->goal->precedence < b->goal->precedence;
    if (a->worth != b->worth)
        return a->worth > b->worth;
    int order = importance_compare(&a->importance, &b->importance);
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
    EACH_POINTER (progress, agenda->queue->under_way)
        reserve(agenda->view, progress->emptied, &set, arena);
    EACH_POINTER (attempt, agenda->ledger->in_flight)
        if (attempt->empties_node)
            reserve(agenda->view, attempt_source(attempt), &set, arena);
    return set;
}

static int64_t turn_of(const struct agenda *agenda, const struct goal *goal, const struct pod *pod)
{
    const struct policy *cluster = view_cluster_policy(agenda->view);
    if ((goal->aim != AIM_MOVE_ONE && goal->aim != AIM_MOVE_WITH_ROOM) ||
        (cluster->max_total == NO_LIMIT && cluster->max_per_node == NO_LIMIT))
        return 0;
    return ledger_evictions(agenda->ledger, pod->meta.namespace, NULL);
}

/* Until there is a layout, any node may turn out to be the first. */
static double worth_of_node(const struct agenda *agenda, const struct goal *goal)
{
    const struct layout *layout = layout_for(agenda, goal);
    return layout ? -(double)layout_turn(layout, view_node_name(agenda->view, goal->node)) : 0;
}

/* Lists the task's candidates, and rates it by the best one. Those that it has tried in vain bear
 * its number. */
static bool rate(struct agenda *agenda, struct task *task)
{
    const struct goal *goal = task->goal;
    struct candidates *candidates = &agenda->candidates;
    view_turn_to(agenda->view, goal->profile, goal->strategy);
    leaders_list(agenda->view, goal, task->number, candidates);
    view_turn_away(agenda->view);
    if (!candidates->count)
        return false;

    const struct candidate *best = &candidates->items[0];
    task->importance = best->importance;
    task->under_way = task->progress->under_way;
    task->turn = turn_of(agenda, goal, best->pod->pod);
    task->worth = goal->necessity == NECESSITY_RESTART ? best->urgency
                  : goal->workload && goal->aim != AIM_PLACE_POD
                      ? (double)goal_share(goal, &best->relief) / best->size
                      : goal->urgency;
    if (goal->aim == AIM_EMPTY_NODE)
        task->worth = worth_of_node(agenda, goal);
    return true;
}

static void give_up(struct agenda *agenda, struct progress *progress)
{
    agenda->round_changed |= command_queue_drop(agenda->queue, progress);
}

static void fill_heap(struct agenda *agenda)
{
    struct view *view = agenda->view;
    agenda->heap.count = agenda->deferred.tasks.count = 0;
    goals_find(view);
    agenda->findings = view->findings;
    EACH_POINTER (goal, view->goals) {
        struct task task = {goal,
                            command_queue_progress(
                                agenda->queue, record_violation(agenda->record, view, goal), goal),
                            .number = ++agenda->tasks_made};
        if (task.progress->idle_round == agenda->round || !rate(agenda, &task))
            continue;
        task.progress->seen = view->findings;
        push(&agenda->heap, task);
    }
    /* The rest have lost their reason. */
    for (size_t i = agenda->queue->under_way.count; i-- > 0;)
        if (agenda->queue->under_way.items[i]->seen != view->findings)
            command_queue_drop(agenda->queue, agenda->queue->under_way.items[i]);
}

static void begin_round(struct agenda *agenda)
{
    agenda->round++;
    drop_layouts(agenda);
    agenda->began_round = true;
    agenda->round_changed = agenda->any_held = false;
    fill_heap(agenda);
}

void agenda_begin_wave(struct agenda *agenda)
{
    const struct view *view = agenda->view;
    bool rebuilt = agenda->generation != view->generation;
    if (rebuilt)
        agenda->used = (struct effort_used){0};
    agenda->generation = view->generation;
    agenda->round_changed |= rebuilt;
    agenda->offered = agenda->awaited.count = 0;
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

static bool is_chosen(const struct agenda *agenda, const struct goal *goal)
{
    const struct layout *layout = layout_for(agenda, goal);
    return layout && layout_has_chosen(layout, view_node_name(agenda->view, goal->node));
}

static void defer(struct agenda *agenda, struct task task)
{
    struct deferred *deferred = &agenda->deferred;
    VEC_PUSH(NULL, &deferred->tasks, task);
    deferred->chosen_nodes += is_chosen(agenda, task.goal);
    if (agenda->view->now_ms - agenda->ledger->last_event_ms > PATIENCE_MS)
        return;
    EACH (candidate, agenda->candidates) {
        deferred->cpu_milli += candidate->room.cpu_milli;
        deferred->memory_bytes += candidate->room.memory_bytes;
        deferred->moves += candidate->room.pods;
    }
}

/* A step may overtake those that are waiting only if it leaves them enough, of room and of the
 * caps. Otherwise how fast pods start would decide who gets the room. */
static bool leaves_enough(const struct agenda *agenda, const struct attempt *attempt)
{
    const struct deferred *deferred = &agenda->deferred;
    const struct prediction *prediction = &attempt->prediction;
    if (!deferred->moves || attempt->for_drain)
        return true;
    if (caps_allow(agenda->view, agenda->ledger, attempt->old, deferred->moves + 1).cause)
        return false;
    return !attempt->predicted || prediction->for_autoscaler ||
           (margins_spare(agenda->view, attempt, "cpu") >= deferred->cpu_milli &&
            margins_spare(agenda->view, attempt, "memory") >= deferred->memory_bytes &&
            margins_spare(agenda->view, attempt, "pods") >= (double)deferred->moves);
}

/* Moves made in this wave mostly settle at once. Only behind an older one is it worth looking for
 * what else could go meanwhile. */
static bool waits_for_older_move(const struct agenda *agenda)
{
    EACH_POINTER (attempt, agenda->ledger->in_flight)
        if (attempt->move->wave < agenda->ledger->wave)
            return true;
    return false;
}

/* What is left of the task's command if that still holds, or else what a new search finds. A goal
 * for which pods have given way is spared the bound that others' searches have tightened. */
static struct answer ask(struct agenda *agenda, const struct task *task, bool *is_new)
{
    struct arena arena = {0};
    const struct progress *progress = task->progress;
    struct request request = {.view = agenda->view,
                              .ledger = agenda->ledger,
                              .goal = task->goal,
                              .effort = effort_after(agenda->used),
                              .candidates = &agenda->candidates,
                              .tried = task->number,
                              .reserved = nodes_being_emptied(agenda, &arena),
                              .layout = layout_for(agenda, task->goal),
                              .moves_aside = progress->moves_aside};
    if (progress->moves_aside)
        request.effort.work = USUAL_WORK;
    struct answer answer = follow_command(&request, &progress->rest);
    *is_new = answer.result == SEARCH_NOTHING;
    if (*is_new) {
        answer_free(&answer);
        answer = search_run(&request);
    }
    effort_add(&agenda->used, answer.used);
    arena_free(&arena);
    return answer;
}

static void lay_out(struct agenda *agenda, const struct goal *goal)
{
    struct arena arena = {0};
    const struct request request = {agenda->view, agenda->ledger, goal,
                                    .reserved = nodes_being_emptied(agenda, &arena)};
    view_turn_to(agenda->view, goal->profile, goal->strategy);
    struct layout *layout = pack_search(&request);
    view_turn_away(agenda->view);
    VEC_PUSH(NULL, &agenda->layouts, (struct kept_layout){goal->origin, layout});
    arena_free(&arena);
}

/* While nodes of the layout wait, few more are begun, so that they are finished one after another.
 * A node that it has not chosen may be one that it counts on, and waits for them all. */
static bool waits_for_layout(const struct agenda *agenda, const struct task *task)
{
    if (task->goal->aim != AIM_EMPTY_NODE || task->under_way)
        return false;
    return agenda->deferred.chosen_nodes >=
           (is_chosen(agenda, task->goal) ? MOST_NODES_WAITING : 1);
}

enum turn {
    TURN_OFFERS,
    TURN_PASSES,
    TURN_ENDS_WAVE,
};

static enum turn take_turn(struct agenda *agenda, struct task task, struct offer *offer)
{
    view_turn_to(agenda->view, task.goal->profile, task.goal->strategy);
    bool is_new = false;
    struct answer answer = waits_for_layout(agenda, &task)
                               ? (struct answer){.result = SEARCH_ALL_MUST_WAIT}
                               : ask(agenda, &task, &is_new);
    view_turn_away(agenda->view);
    enum search_result result = answer.result;
    const struct attempt *first = answer.attempts.items;
    EACH (held, answer.held)
        sched_mark(agenda->view->sched, held->pod, task.number);
    agenda->any_held |= answer.held.count > 0;
    bool goes = result == SEARCH_FOUND && leaves_enough(agenda, first) &&
                interference_admits(agenda->view, agenda->ledger->in_flight, first);
    if (goes) {
        *offer = (struct offer){task.goal, task.progress, answer.attempts, is_new};
        task.under_way = first->aside || answer.attempts.count > 1;
        answer.attempts = (struct attempts){0};
        push(&agenda->heap, task);
    } else if (result == SEARCH_NOTHING) {
        task.progress->idle_round = agenda->round;
        give_up(agenda, task.progress);
    } else {
        defer(agenda, task);
        EACH (each, answer.awaited)
            VEC_PUSH(NULL, &agenda->awaited,
                     (struct wait){each->pod->pod->meta.namespace, each->pod->pod->meta.name,
                                   hold_words(each->hold, view_pool(agenda->view))});
    }
    answer_free(&answer);
    return goes ? TURN_OFFERS
           : result == SEARCH_ALL_MUST_WAIT || (result && task.goal->keeps_its_turn) ||
                   (result == SEARCH_FOUND && !waits_for_older_move(agenda))
               ? TURN_ENDS_WAVE
               : TURN_PASSES;
}

/* False if none is left, in this round or in one that may begin now. */
static bool take_first(struct agenda *agenda, struct task *task)
{
    for (;;) {
        if (!agenda->heap.count && !agenda->began_round && agenda->round_changed &&
            !agenda->deferred.tasks.count && !agenda->offered)
            begin_round(agenda);
        if (!agenda->heap.count || !ledger_may_plan_on(agenda->ledger, agenda->view))
            return false;
        *task = pop(&agenda->heap);
        if (task->goal->aim == AIM_EMPTY_NODE && !layout_for(agenda, task->goal))
            lay_out(agenda, task->goal);
        if (!rate(agenda, task)) {
            give_up(agenda, task->progress);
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
    EACH_POINTER (attempt, agenda->ledger->in_flight) {
        const struct meta *served = attempt->serves ? &attempt->serves->meta : NULL;
        const struct pod *pod = served && !attempt_is_settled(attempt)
                                    ? store_find(agenda->view->options->store, KIND_POD,
                                                 served->namespace, served->name)
                                    : NULL;
        if (pod && text_empty(pod->node_name))
            return true;
    }
    return false;
}

bool agenda_next(struct agenda *agenda, struct offer *offer)
{
    enum turn turn = room_stands_open(agenda) ? TURN_ENDS_WAVE : TURN_PASSES;
    struct task task;
    while (turn == TURN_PASSES && pace_has_room(agenda->view, agenda->ledger) &&
           take_first(agenda, &task))
        turn = take_turn(agenda, task, offer);
    agenda->any_waiting = agenda->deferred.tasks.count > 0;
    agenda->offered += turn == TURN_OFFERS;
    agenda->round_changed |= turn == TURN_OFFERS;
    return turn == TURN_OFFERS;
}
