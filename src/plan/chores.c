#include "chores.h"

#include <assert.h>

#include "checks/brakes.h"
#include "evidence.h"

static bool is_sound(const struct store *store, const struct pod *pod)
{
    return pod_is_ready(pod) && !evidence_lost_its_node(store, pod);
}

/* An old pod that is merely unready may recover, which is more than a new one without a live node
 * can do. */
bool surge_keeps_new_pod(const struct store *store, const struct pod *old, const struct pod *new)
{
    if (!new || is_sound(store, old))
        return false;
    return pod_is_finished(old) || evidence_lost_its_node(store, old) ||
           (!text_empty(new->node_name) && !evidence_lost_its_node(store, new));
}

static const struct pod *find_old(const struct store *store, const struct step *step)
{
    const struct meta *meta = &step->pod->meta;
    const struct pod *old = evidence_find_pod(store, meta->namespace, meta->name, meta->uid);
    return old && !old->meta.deleted_ms && labels_get(old->meta.labels, LABEL_RELEASED) ? old
                                                                                        : NULL;
}

/* The replacement may not have been seen yet, or may itself have been replaced. There is no pod too
 * many if the old one is not released, or if the ReplicaSet is short of one. */
static struct chore call_off(const struct store *store, struct steps in_flight,
                             const struct step *step)
{
    const struct move *move = step->move;
    const struct offspring offspring = evidence_offspring(store, in_flight, step);
    const struct pod *old = find_old(store, step),
                     *new = evidence_find_pod(store, move->namespace, move->replacement,
                                              move->replacement_uid);
    if (!new || new->meta.deleted_ms || pod_is_finished(new))
        new = offspring.best && !pod_is_finished(offspring.best) ? offspring.best : NULL;
    if (old && surge_keeps_new_pod(store, old, new))
        return (struct chore){CHORE_KEEP_NEW, move, new};
    bool surplus = old && offspring.owner && offspring.active >= sched_owner_wants(offspring.owner);
    return (struct chore){CHORE_UNDO, move, surplus ? new : NULL};
}

void chores_list(const struct view *view, const struct ledger *ledger, struct chores *out)
{
    out->count = 0;
    EACH_POINTER (step, ledger->in_flight) {
        if (step->phase == STEP_UNDOING)
            VEC_PUSH(NULL, out, call_off(view->options->store, ledger->in_flight, step));
        if (step->steering && (!step_is_open(step) || ledger->abandoned))
            VEC_PUSH(NULL, out, (struct chore){CHORE_UNSTEER, step->move, NULL});
        if (step->phase == STEP_PROVEN)
            VEC_PUSH(NULL, out, (struct chore){CHORE_EVICT, step->move, NULL});
    }
}

static struct step *step_of(const struct ledger *ledger, const struct chore *chore)
{
    size_t at = 0;
    while (at < ledger->in_flight.count && ledger->in_flight.items[at]->move != chore->move)
        at++;
    assert(at < ledger->in_flight.count);
    return ledger->in_flight.items[at];
}

void chores_done(struct view *view, struct ledger *ledger, const struct chore *chore,
                 int64_t now_ms)
{
    struct step *step = step_of(ledger, chore);
    switch (chore->kind) {
    case CHORE_UNSTEER:
        step->steering = false;
        break;
    case CHORE_EVICT:
        step->phase = STEP_MOVED;
        step->move->outcome = OUTCOME_EVICTED;
        step->move->evicted_ms = now_ms;
        break;
    case CHORE_UNDO:
        step->phase = STEP_UNDONE;
        ledger_see_gone(ledger, step, now_ms);
        view->outdated = true;
        /* The watch has yet to show the pod back, and the new one gone. */
        if (!outcome_is_miss(step->undone_as))
            ledger_refuse_workload(ledger, step,
                                   HOLD_WITH(SURGE_UNDONE, .texts = {step->move->note}));
        break;
    case CHORE_KEEP_NEW:
        step->phase = STEP_UNDONE;
        step->undone_as = outcome_is_miss(step->undone_as) ? step->undone_as : OUTCOME_SUPERSEDED;
        step->move->evicted_ms = now_ms;
        step->move->note =
            arena_printf(view->cycle_arena, "%s; the new pod stays, since the old one is not sound",
                         step->move->note);
        view->outdated = true;
        break;
    }
}

static void undo(struct step *step, const char *why)
{
    step->phase = STEP_UNDOING;
    step->undone_as = OUTCOME_UNDONE;
    step->move->note = why;
}

/* A budget's status may have yet to count the new pod. An undo that is refused is given up. */
void chores_refused(const struct view *view, struct ledger *ledger, const struct chore *chore,
                    struct hold hold, int64_t now_ms)
{
    struct step *step = step_of(ledger, chore);
    if (chore->kind != CHORE_EVICT) {
        step->phase = STEP_UNDONE;
        step->undone_as = OUTCOME_RELEASED;
        step->move->note = arena_printf(view->cycle_arena, "%s; it could not be undone: %s",
                                        step->move->note, hold.facts.texts[0]);
        ledger_refuse_workload(ledger, step, hold);
        ledger_see_gone(ledger, step, now_ms);
    } else if (hold_reason(hold) != HOLD_BUDGET ||
               now_ms - step->proven_ms >= view->options->status_lag_ms) {
        undo(step, hold_words(hold, view_pool(view)));
    }
}

void chores_abandon(struct ledger *ledger, const char *why)
{
    ledger->abandoned = true;
    EACH_POINTER (step, ledger->in_flight)
        if (step_is_surging(step))
            undo(step, why);
}

/* Evicting the old pod is what takes a sound pod away. While the brake may yet lift, that waits. */
void chores_apply_brakes(const struct view *view, struct ledger *ledger)
{
    struct hold stuck = brakes_stuck(ledger);
    EACH_POINTER (step, ledger->in_flight) {
        if (!step_is_surging(step))
            continue;
        if (ledger->halted) {
            undo(step, ledger->halted);
        } else if (step->crashes_before < ledger->crashes) {
            undo(step, "the replacement of another move crashed");
        } else if (stuck.cause && !stuck.passing) {
            undo(step, hold_words(stuck, view_pool(view)));
        } else if (stuck.cause && step->phase == STEP_PROVEN) {
            step->phase = STEP_READY;
            step->proven_ms = 0;
        }
    }
}
