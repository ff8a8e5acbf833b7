/* The loop that joins the parts: the agenda proposes a command, an executor makes its first step
 * and says what happened, and the tracker finds the outcome. */
#include <stdlib.h>

#include "agenda.h"
#include "checks/evictor.h"
#include "checks/pace.h"
#include "held.h"
#include "predict/interference.h"
#include "predict/landing.h"
#include "simulated.h"
#include "track.h"

struct planner {
    struct plan_options options;
    struct arena arena;
    struct view view;
    struct ledger ledger;
    struct record record;
    struct agenda agenda;
    uint64_t first_store_version;

    bool wave_is_open;
    bool wave_has_moves;
    const struct problem *problem; /* these two are what the executor has yet to answer */
    struct command proposed;
    struct moves answer; /* what the last call returned; on the heap */
};

bool planner_new(const struct plan_options *options, struct planner **made, struct error *error)
{
    *made = NULL;
    if (!evictor_validate(options->store, &options->policies->cluster, error))
        return false;
    struct planner *planner = *made = memory_alloc(1, sizeof *planner);
    planner->options = *options;
    planner->ledger = ledger_new(&planner->arena);
    planner->record = record_new(&planner->arena);
    view_init(&planner->view, &planner->options, &planner->ledger.relocations, &planner->arena);
    planner->agenda = agenda_new(&planner->view, &planner->ledger, &planner->record);
    return true;
}

void planner_free(struct planner *planner)
{
    if (!planner)
        return;
    command_free(&planner->proposed);
    agenda_free(&planner->agenda);
    view_close(&planner->view);
    ledger_free(&planner->ledger);
    free(planner->answer.items);
    arena_free(&planner->arena);
    free(planner);
}

static void end_wave(struct planner *planner)
{
    planner->ledger.wave += planner->wave_has_moves;
    planner->wave_is_open = planner->wave_has_moves = false;
}

void planner_begin_wave(struct planner *planner, int64_t now_ms)
{
    end_wave(planner);
    planner->view.now_ms = now_ms;
    planner->wave_is_open = pace_has_room(&planner->view, &planner->ledger);
    if (!planner->wave_is_open)
        return;
    if (!planner->view.generation)
        planner->first_store_version = store_version(planner->options.store);
    view_refresh(&planner->view, planner->ledger.in_flight);
    agenda_begin_wave(&planner->agenda);
}

const struct move *planner_next(struct planner *planner)
{
    command_free(&planner->proposed);
    planner->problem =
        planner->wave_is_open ? agenda_next(&planner->agenda, &planner->proposed) : NULL;
    planner->wave_is_open = planner->problem;
    if (!planner->problem)
        return NULL;
    struct step *step = planner->proposed.steps.items;
    landing_avoid_others(&planner->view, planner->ledger.in_flight, step);
    step->move = record_move(&planner->record, &planner->view, planner->problem, step);
    step->move->wave = planner->ledger.wave;
    return step->move;
}

/* The proposed step's move goes into the plan. The view must show the step as made. */
static void add_to_plan(struct planner *planner, struct move *move, enum outcome outcome)
{
    const struct problem *problem = planner->problem;
    move->outcome = outcome;
    if (problem->spread)
        move->counts_after = record_counts(&planner->view, problem->spread);
    /* Several profiles may find one violation. It goes by the one that acts on it. */
    record_violation(&planner->record, &planner->view, problem)->profile = move->profile;
    VEC_PUSH(&planner->arena, &planner->record.plan.moves, move);
    planner->wave_has_moves = true;
}

static void note_interference(struct planner *planner, struct step *step, const struct step *other)
{
    if (interference_note(step, other))
        record_destinations(&planner->view, step->move, &step->prediction);
}

void planner_started(struct planner *planner, int64_t now_ms)
{
    struct step *step = memory_alloc(1, sizeof *step);
    *step = planner->proposed.steps.items[0];
    planner->proposed.steps.items[0].arena = (struct arena){0};
    step->siblings = uids_of(step->old->workload, &step->arena);
    step->move->evicted_ms = now_ms;
    EACH_POINTER (other, planner->ledger.in_flight) {
        note_interference(planner, step, other);
        note_interference(planner, other, step);
    }
    ledger_start(&planner->ledger, step, now_ms);
    view_start_step(&planner->view, step);
    add_to_plan(planner, step->move, OUTCOME_EVICTED);
}

void planner_refused(struct planner *planner, enum refusal refusal, const char *message)
{
    static const enum cause causes[] = {[REFUSAL_BUDGET] = CAUSE_REFUSED_BY_BUDGET,
                                        [REFUSAL_OTHER] = CAUSE_REFUSED,
                                        [REFUSAL_PAUSED] = CAUSE_FOUND_PAUSED};
    const struct step *step = planner->proposed.steps.items;
    step->move->note = pool_text(view_pool(&planner->view), message);
    ledger_refuse(&planner->ledger, step->pod,
                  (struct hold){.cause = causes[refusal], .facts.texts = {step->move->note}});
    if (refusal == REFUSAL_PAUSED)
        return;
    size_t checkpoint = sched_checkpoint(planner->view.sched);
    view_try_step(&planner->view, step);
    add_to_plan(planner, step->move, OUTCOME_REFUSED);
    sched_undo(planner->view.sched, checkpoint);
}

struct moves planner_observe(struct planner *planner, int64_t now_ms)
{
    end_wave(planner);
    planner->view.now_ms = now_ms;
    planner->answer.count = 0;
    track_steps(&planner->view, &planner->ledger, &planner->answer);
    return planner->answer;
}

void planner_suppose_landed(struct planner *planner)
{
    end_wave(planner);
    simulated_finish_steps(&planner->view, &planner->ledger);
}

struct moves planner_in_flight(struct planner *planner)
{
    planner->answer.count = 0;
    EACH_POINTER (step, planner->ledger.in_flight)
        if (!step_is_settled(step))
            VEC_PUSH(NULL, &planner->answer, step->move);
    return planner->answer;
}

/* An old pod that is still terminating is worth waiting for only if it may be in someone's way. */
bool planner_awaits(const struct planner *planner)
{
    EACH_POINTER (step, planner->ledger.in_flight)
        if (!step_is_settled(step) || planner->agenda.any_held)
            return true;
    return planner->agenda.any_waiting;
}

const struct plan *planner_finish(struct planner *planner, int64_t now_ms, const char *ended)
{
    struct view *view = &planner->view;
    struct plan *plan = &planner->record.plan;
    end_wave(planner);
    view->now_ms = now_ms;
    plan->ended = ended ? arena_text(&planner->arena, ended) : NULL;
    if (plan->moves.count) {
        /* Once the cluster has answered, the last counts are what it shows, with nothing assumed.
         */
        if (store_version(planner->options.store) != planner->first_store_version ||
            planner->ledger.in_flight.count)
            view_open_bare(view, planner->ledger.in_flight);
        record_outcomes(&planner->record, view);
    }
    view_refresh(view, planner->ledger.in_flight);
    if (plan->violations.count || !planner->agenda.round)
        held_list(&planner->record, view, &planner->ledger);
    plan->node_count = (size_t)view->nodes->count;
    plan->pod_count = sched_pods(view->sched)->count;
    view_close(view);

    EACH (rule, view->rules)
        if (rule->warning)
            record_warning(&planner->record,
                           arena_printf(&planner->arena, "%s does nothing in this cycle: %s",
                                        strategy_name(rule->config->id), rule->warning));
    record_close(&planner->record);
    return plan;
}

void planner_merge(struct planner *planner, const struct plan *other)
{
    record_merge(&planner->record, other);
}

struct pod_verdict planner_explain(struct planner *planner, const struct pod *pod, int64_t now_ms)
{
    planner->view.now_ms = now_ms;
    view_refresh(&planner->view, planner->ledger.in_flight);
    return held_verdict(&planner->record, &planner->view, &planner->ledger, pod);
}
