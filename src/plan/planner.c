/* The loop that joins the parts: the agenda proposes a command, an executor makes its first step
 * and says what happened, and the tracker finds the outcome. */
#include <stdlib.h>

#include "agenda.h"
#include "checks/evictor.h"
#include "checks/own_pod.h"
#include "checks/pace.h"
#include "chores.h"
#include "cures.h"
#include "evacuations.h"
#include "evidence.h"
#include "held.h"
#include "predict/interference.h"
#include "predict/landing.h"
#include "simulated.h"
#include "stuck.h"
#include "track.h"

struct planner {
    struct plan_options options;
    struct arena arena;
    struct view view;
    struct ledger ledger;
    struct record record;
    struct agenda agenda;
    uint64_t first_store_version;

    bool moved_itself;
    bool wave_is_open;
    bool wave_has_moves;
    const struct problem *problem; /* these two are what the executor has yet to answer */
    struct command proposed;
    struct moves answer; /* these two are what the last call returned; on the heap */
    struct chores chores;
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
    free(planner->chores.items);
    arena_free(&planner->arena);
    free(planner);
}

static void end_wave(struct planner *planner)
{
    planner->ledger.wave += planner->wave_has_moves;
    planner->wave_is_open = planner->wave_has_moves = false;
}

static void refresh(struct planner *planner, int64_t now_ms)
{
    bool first = !planner->view.generation;
    planner->view.now_ms = now_ms;
    view_refresh(&planner->view, planner->ledger.in_flight);
    if (first) {
        planner->first_store_version = planner->view.store_version;
        evacuations_count(&planner->view, &planner->ledger);
        stuck_recall(&planner->view, &planner->ledger);
        stuck_survey(&planner->view, &planner->ledger);
    }
}

void planner_begin_wave(struct planner *planner, int64_t now_ms)
{
    end_wave(planner);
    planner->view.now_ms = now_ms;
    planner->wave_is_open =
        !planner->moved_itself && pace_has_room(&planner->view, &planner->ledger);
    if (!planner->wave_is_open)
        return;
    refresh(planner, now_ms);
    agenda_begin_wave(&planner->agenda);
}

static const struct move *propose(struct planner *planner)
{
    struct step *step = planner->proposed.steps.items;
    step->move = record_move(&planner->record, &planner->view, planner->problem, step);
    step->move->wave = planner->ledger.wave;
    return step->move;
}

/* Once nothing else is left, the agenda looks at every problem again. */
static const struct problem *next_for_own_pod(struct planner *planner)
{
    if (planner->ledger.own_pods_turn || planner->wave_has_moves || planner_awaits(planner) ||
        !own_pod_is_offender(&planner->view))
        return NULL;
    planner->ledger.own_pods_turn = planner->view.outdated = true;
    refresh(planner, planner->view.now_ms);
    agenda_begin_wave(&planner->agenda);
    return agenda_next(&planner->agenda, &planner->proposed);
}

const struct move *planner_next(struct planner *planner)
{
    command_free(&planner->proposed);
    planner->problem =
        planner->wave_is_open ? agenda_next(&planner->agenda, &planner->proposed) : NULL;
    if (planner->wave_is_open && !planner->problem)
        planner->problem = next_for_own_pod(planner);
    planner->wave_is_open = planner->problem;
    if (!planner->problem)
        return NULL;
    landing_avoid_others(&planner->view, planner->ledger.in_flight, planner->proposed.steps.items);
    return propose(planner);
}

const struct move *planner_propose_surge(struct planner *planner, const struct pod *pod,
                                         const char *node, int64_t now_ms)
{
    command_free(&planner->proposed);
    refresh(planner, now_ms);
    struct sched *sched = planner->view.sched;
    struct step step;
    planner->problem =
        held_find_surge(&planner->view, &planner->ledger,
                        sched_find_pod(sched, pod->meta.namespace, pod->meta.name), &step);
    if (!planner->problem)
        return NULL;
    step.steering = false;
    step.taken_up = true;
    step.prediction.node = sched_node_index(sched, node);
    VEC_PUSH(NULL, &planner->proposed.steps, step);
    return evidence_was_good(&step, node) ? propose(planner) : NULL;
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

static struct step *start(struct planner *planner, enum outcome outcome, int64_t now_ms)
{
    struct step *step = memory_alloc(1, sizeof *step);
    *step = planner->proposed.steps.items[0];
    planner->proposed.steps.items[0].arena = (struct arena){0};
    step->outset = evidence_outset(&planner->view, step, &step->arena);
    step->move->started_ms = now_ms;
    step->move->evicted_ms = outcome == OUTCOME_EVICTED ? now_ms : 0;
    EACH_POINTER (other, planner->ledger.in_flight) {
        note_interference(planner, step, other);
        note_interference(planner, other, step);
    }
    ledger_start(&planner->ledger, step, now_ms);
    planner->moved_itself |= is_own_pod(&planner->view, step->pod);
    planner->wave_is_open &= !planner->moved_itself;
    view_start_step(&planner->view, step);
    add_to_plan(planner, step->move, outcome);
    return step;
}

void planner_started(struct planner *planner, int64_t now_ms)
{
    bool surges = planner->proposed.steps.items[0].method == METHOD_SURGE;
    start(planner, surges ? OUTCOME_RELEASED : OUTCOME_EVICTED, now_ms);
}

void planner_evacuating(struct planner *planner, const char *message, int64_t now_ms)
{
    struct step *step = start(planner, OUTCOME_EVACUATING, now_ms);
    step->move->note = pool_text(view_pool(&planner->view), message);
    ledger_refuse(&planner->ledger, step->pod, HOLD(EVACUATING));
    ledger_settle(&planner->ledger, step, OUTCOME_EVACUATING, now_ms);
}

static struct hold hold_for(struct planner *planner, struct refusal refusal)
{
    return (struct hold){.cause = refusal.reason == HOLD_BUDGET   ? CAUSE_REFUSED_BY_BUDGET
                                  : refusal.reason == HOLD_PAUSED ? CAUSE_FOUND_PAUSED
                                                                  : CAUSE_REFUSED,
                         .facts.texts = {pool_text(view_pool(&planner->view), refusal.message)}};
}

void planner_refused(struct planner *planner, struct refusal refusal)
{
    const struct step *step = planner->proposed.steps.items;
    struct hold hold = hold_for(planner, refusal);
    ledger_refuse(&planner->ledger, step->pod, hold);
    if (refusal.of_workload)
        ledger_refuse_workload(&planner->ledger, step, hold);
    if (refusal.of_namespace)
        ledger_refuse_namespace(&planner->ledger, step, hold);
    if (!refusal.of_eviction)
        return;
    size_t checkpoint = sched_checkpoint(planner->view.sched);
    view_try_step(&planner->view, step);
    step->move->note = hold.facts.texts[0];
    add_to_plan(planner, step->move, OUTCOME_REFUSED);
    sched_undo(planner->view.sched, checkpoint);
}

bool planner_learn(struct planner *planner, const struct pod *admitted)
{
    bool differs = view_learn(&planner->view, planner->proposed.steps.items, admitted->spec);
    planner->wave_is_open &= !differs;
    return differs;
}

struct moves planner_observe(struct planner *planner, int64_t now_ms)
{
    end_wave(planner);
    planner->view.now_ms = now_ms;
    planner->answer.count = 0;
    track_steps(&planner->view, &planner->ledger, &planner->answer);
    return planner->answer;
}

struct chores planner_chores(struct planner *planner)
{
    chores_list(&planner->view, &planner->ledger, &planner->chores);
    return planner->chores;
}

void planner_chore_done(struct planner *planner, const struct chore *chore, int64_t now_ms)
{
    chores_done(&planner->view, &planner->ledger, chore, now_ms);
}

void planner_chore_refused(struct planner *planner, const struct chore *chore,
                           struct refusal refusal, int64_t now_ms)
{
    chores_refused(&planner->view, &planner->ledger, chore, hold_for(planner, refusal), now_ms);
}

void planner_abandon(struct planner *planner, const char *why)
{
    chores_abandon(&planner->ledger, arena_text(&planner->arena, why));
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
    bool goes_on = !planner->ledger.halted && !planner->moved_itself;
    EACH_POINTER (step, planner->ledger.in_flight)
        if (!step_is_settled(step) || step->steering ||
            (goes_on && step->leaving && step->move->evicted_ms && planner->agenda.any_held))
            return true;
    return goes_on && planner->agenda.any_waiting;
}

const char *planner_halted(const struct planner *planner)
{
    return planner->ledger.halted;
}

size_t planner_stuck_count(const struct planner *planner)
{
    return planner->ledger.stuck.count;
}

const struct ledger *planner_ledger(const struct planner *planner)
{
    return &planner->ledger;
}

/* Once the cluster has answered, the last counts are what it shows, with nothing assumed. */
static void take_stock(struct planner *planner)
{
    bool answered = store_version(planner->options.store) != planner->first_store_version ||
                    planner->ledger.in_flight.count;
    if (answered)
        view_open_bare(&planner->view, planner->ledger.in_flight);
    record_outcomes(&planner->record, &planner->view);
    if (answered)
        cures_withdraw(&planner->view, &planner->ledger, &planner->record.plan);
}

const struct plan *planner_finish(struct planner *planner, int64_t now_ms, const char *ended)
{
    struct view *view = &planner->view;
    struct plan *plan = &planner->record.plan;
    end_wave(planner);
    view->now_ms = now_ms;
    plan->ended = ended ? arena_text(&planner->arena, ended) : planner->ledger.halted;
    if (plan->moves.count)
        take_stock(planner);
    refresh(planner, now_ms);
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
    refresh(planner, now_ms);
    return held_verdict(&planner->record, &planner->view, &planner->ledger, pod);
}
