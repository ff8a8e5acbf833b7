#include "chores.h"

#include <assert.h>

#include "evidence.h"

/* The replacement may not have been seen yet, or may itself have been replaced. There is none for a
 * pod that is not released. */
static const struct pod *find_surplus(const struct store *store, struct steps in_flight,
                                      const struct step *step)
{
    const struct move *move = step->move;
    const struct pod *old = evidence_find_pod(store, move->namespace, move->pod->meta.name,
                                              move->pod->meta.uid),
                     *known = evidence_find_pod(store, move->namespace, move->replacement,
                                                move->replacement_uid);
    if (!old || old->meta.deleted_ms || !labels_get(old->meta.labels, LABEL_RELEASED))
        return NULL;
    return known && !known->meta.deleted_ms ? known
                                            : evidence_offspring(store, in_flight, step).best;
}

void chores_list(const struct view *view, const struct ledger *ledger, struct chores *out)
{
    out->count = 0;
    EACH_POINTER (step, ledger->in_flight) {
        if (step->phase == STEP_UNDOING)
            VEC_PUSH(NULL, out,
                     (struct chore){CHORE_UNDO, step->move,
                                    find_surplus(view->options->store, ledger->in_flight, step)});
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
    if (chore->kind == CHORE_UNDO) {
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
        if (step->method == METHOD_SURGE && step->phase < STEP_MOVED)
            undo(step, why);
}
