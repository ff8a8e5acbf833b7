#include "writes.h"

#include "../judge/checks/brakes.h"
#include "evidence.h"
#include "gated.h"

static bool is_sound(const struct store *store, const struct pod *pod)
{
    return pod_is_ready(pod) && !evidence_lost_its_node(store, pod);
}

/* An old pod that is merely unready may recover, which is more than can be expected of a new one
 * that is failing, or has no live node. */
bool surge_keeps_new_pod(const struct store *store, const struct pod *old, const struct pod *new)
{
    if (!new || is_sound(store, old))
        return false;
    return pod_is_finished(old) || evidence_lost_its_node(store, old) ||
           (!text_empty(new->node_name) && !evidence_lost_its_node(store, new) &&
            (pod_is_ready(new) || !evidence_failing(new)));
}

static const struct pod *find_old(const struct store *store, const struct attempt *attempt)
{
    const struct meta *meta = &attempt->pod->meta;
    const struct pod *old = evidence_find_pod(store, meta->namespace, meta->name, meta->uid);
    return old && !old->meta.deleted_ms && labels_get(old->meta.labels, LABEL_RELEASED) ? old
                                                                                        : NULL;
}

/* The replacement may not have been seen yet, or may itself have been replaced. There is no pod too
 * many if the old one is not released, or if the ReplicaSet is short of one. */
static struct due_write call_off(const struct store *store, struct flights in_flight,
                                 const struct attempt *attempt)
{
    const struct move *move = attempt->move;
    const struct offspring offspring = evidence_offspring(store, in_flight, attempt);
    const struct pod *old = find_old(store, attempt), *new = evidence_find_replacement(store, move);
    if (!new || new->meta.deleted_ms || pod_is_finished(new))
        new = offspring.best && !pod_is_finished(offspring.best) ? offspring.best : NULL;
    if (old && surge_keeps_new_pod(store, old, new))
        return (struct due_write){DUE_KEEP_NEW, move, .replacement = new};
    bool surplus = old && offspring.owner && offspring.active >= sched_owner_wants(offspring.owner);
    return (struct due_write){DUE_UNDO, move, .replacement = surplus ? new : NULL};
}

static void see_done(struct view *view, struct ledger *ledger, struct attempt *attempt,
                     const struct due_write *due, int64_t now_ms)
{
    switch (due->kind) {
    case DUE_NOMINATE:
        gated_see_nominated(view, attempt, due->node);
        break;
    case DUE_UNSTEER:
        attempt->steering = false;
        break;
    case DUE_EVICT:
        attempt->phase = ATTEMPT_MOVED;
        attempt->move->outcome = OUTCOME_EVICTED;
        attempt->move->evicted_ms = now_ms;
        break;
    case DUE_UNDO:
        attempt->phase = ATTEMPT_UNDONE;
        ledger_see_gone(ledger, attempt, now_ms);
        view->outdated = true;
        /* The watch has yet to show the pod back, and the new one gone. */
        if (!outcome_is_miss(attempt->undone_as))
            ledger_refuse_workload(ledger, attempt,
                                   HOLD_WITH(SURGE_UNDONE, .texts = {attempt->move->note}));
        break;
    case DUE_KEEP_NEW:
        attempt->phase = ATTEMPT_UNDONE;
        attempt->undone_as =
            outcome_is_miss(attempt->undone_as) ? attempt->undone_as : OUTCOME_SUPERSEDED;
        attempt->move->evicted_ms = now_ms;
        attempt->move->note =
            arena_printf(view->cycle_arena, "%s; the new pod stays, since the old one is not sound",
                         attempt->move->note);
        view->outdated = true;
        break;
    }
}

static void undo(struct attempt *attempt, const char *why)
{
    attempt->phase = ATTEMPT_UNDOING;
    attempt->undone_as = OUTCOME_UNDONE;
    attempt->move->note = why;
}

/* A budget's status may have yet to count the new pod. An undo that is refused is given up. */
static void see_refused(const struct view *view, struct ledger *ledger, struct attempt *attempt,
                        const struct due_write *due, struct hold hold, int64_t now_ms)
{
    if (due->kind != DUE_EVICT) {
        attempt->phase = ATTEMPT_UNDONE;
        attempt->undone_as = OUTCOME_RELEASED;
        attempt->move->note = arena_printf(view->cycle_arena, "%s; it could not be undone: %s",
                                           attempt->move->note, hold.facts.texts[0]);
        ledger_refuse_workload(ledger, attempt, hold);
        ledger_see_gone(ledger, attempt, now_ms);
    } else if (hold_reason(hold) != HOLD_BUDGET ||
               now_ms - attempt->proven_ms >= view->options->status_lag_ms) {
        undo(attempt, hold_words(hold, view_pool(view)));
    }
}

struct hold hold_for_reply(const struct view *view, enum reply reply, const char *message)
{
    return (struct hold){.cause = reply == REPLY_BUDGET   ? CAUSE_REFUSED_BY_BUDGET
                                  : reply == REPLY_PAUSED ? CAUSE_FOUND_PAUSED
                                                          : CAUSE_REFUSED,
                         .facts = {{pool_text(view_pool(view), message)}, {view->now_ms}}};
}

/* One write, and the executor that it is asked of. */
struct writer {
    struct view *view;
    struct ledger *ledger;
    struct executor *executor;
    size_t acts;
    bool troubled;
    struct error *error; /* the first trouble */
};

/* An eviction that is refused is no act, since it may be asked for again and again. */
static void make(struct writer *writer, struct attempt *attempt, struct due_write due)
{
    struct executor *executor = writer->executor;
    struct error why;
    enum reply reply = executor->write(executor, &due, &why);
    bool evicts = due.kind == DUE_EVICT || due.kind == DUE_KEEP_NEW;
    if (reply <= REPLY_IN_DOUBT)
        see_done(writer->view, writer->ledger, attempt, &due, executor->now_ms(executor));
    else if (reply < REPLY_GONE)
        see_refused(writer->view, writer->ledger, attempt, &due,
                    hold_for_reply(writer->view, reply, why.text), executor->now_ms(executor));
    if (reply <= REPLY_IN_DOUBT && evicts)
        executor_tell(executor, NEWS_EVICTED, due.move, reply == REPLY_DONE ? NULL : why.text);
    writer->acts += reply <= REPLY_IN_DOUBT || due.kind != DUE_EVICT;
    if (!writer->troubled && (reply == REPLY_IN_DOUBT || reply == REPLY_TROUBLE)) {
        writer->troubled = true;
        *writer->error = why;
    }
}

/* It is asked for once. If that comes too late, the pod has gone on to the planned node. */
static void nominate(struct writer *writer, struct attempt *attempt)
{
    const char *node = gated_choose_node(writer->view, writer->ledger, attempt);
    attempt->let_through = true;
    make(writer, attempt,
         (struct due_write){DUE_NOMINATE, attempt->move, attempt->replacement->pod, node});
}

bool writes_make_due(struct view *view, struct ledger *ledger, struct executor *executor,
                     size_t *acts, struct error *error)
{
    struct writer writer = {view, ledger, executor, .error = error};
    EACH_POINTER (attempt, ledger->in_flight)
        if (gated_awaits_node(view->options->store, attempt))
            nominate(&writer, attempt);
    EACH_POINTER (attempt, ledger->in_flight) {
        if (attempt->phase == ATTEMPT_UNDOING)
            make(&writer, attempt, call_off(view->options->store, ledger->in_flight, attempt));
        if (attempt->steering && (!attempt_is_open(attempt) || ledger->abandoned))
            make(&writer, attempt, (struct due_write){DUE_UNSTEER, .move = attempt->move});
        if (attempt->phase == ATTEMPT_PROVEN)
            make(&writer, attempt, (struct due_write){DUE_EVICT, .move = attempt->move});
    }
    struct error lesser;
    *acts += writer.acts;
    return (!executor->finish_writes ||
            executor->finish_writes(executor, writer.troubled ? &lesser : error)) &&
           !writer.troubled;
}

bool writes_abandon(struct ledger *ledger, const char *why)
{
    bool any = false;
    ledger->abandoned = true;
    EACH_POINTER (attempt, ledger->in_flight) {
        if (attempt_is_surging(attempt))
            undo(attempt, why);
        any |= attempt->steering || attempt->phase == ATTEMPT_UNDOING;
    }
    return any;
}

/* Evicting the old pod is what takes a sound pod away. While the brake may yet lift, that waits. */
void writes_apply_brakes(const struct view *view, struct ledger *ledger)
{
    struct hold stuck = brakes_stuck(ledger);
    EACH_POINTER (attempt, ledger->in_flight) {
        if (!attempt_is_surging(attempt))
            continue;
        if (ledger->halted) {
            undo(attempt, ledger->halted);
        } else if (attempt->crashes_before < ledger->crashes) {
            undo(attempt, "the replacement of another move crashed");
        } else if (stuck.cause && !stuck.passing) {
            undo(attempt, hold_words(stuck, view_pool(view)));
        } else if (stuck.cause && attempt->phase == ATTEMPT_PROVEN) {
            attempt->phase = ATTEMPT_READY;
            attempt->proven_ms = 0;
        }
    }
}
