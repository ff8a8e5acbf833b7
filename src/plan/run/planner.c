/* The beginning of a cycle, and its end. */
#include "planner.h"

#include <stdlib.h>

#include "../explain/held.h"
#include "../explain/verdict.h"
#include "../judge/checks/evictor.h"
#include "assume.h"
#include "cures.h"
#include "evacuations.h"
#include "stuck.h"

bool planner_new(const struct plan_options *options, struct planner **made, struct error *error)
{
    *made = NULL;
    if (!evictor_validate(options->store, &options->policies->cluster, error))
        return false;
    struct planner *planner = *made = memory_alloc(1, sizeof *planner);
    planner->options = *options;
    planner->ledger = ledger_new(&planner->arena);
    planner->record = record_new(&planner->arena);
    planner->queue.by_goal.arena = &planner->arena;
    view_init(&planner->view, &planner->options, &planner->ledger.relocations, &planner->arena);
    planner->agenda = (struct agenda){.view = &planner->view,
                                      .ledger = &planner->ledger,
                                      .record = &planner->record,
                                      .queue = &planner->queue};
    return true;
}

void planner_free(struct planner *planner)
{
    if (!planner)
        return;
    agenda_free(&planner->agenda);
    command_queue_free(&planner->queue);
    view_close(&planner->view);
    ledger_free(&planner->ledger);
    free(planner->listed.items);
    arena_free(&planner->arena);
    free(planner);
}

void planner_end_wave(struct planner *planner)
{
    planner->ledger.wave += planner->wave_has_moves;
    planner->wave_has_moves = false;
}

void planner_refresh(struct planner *planner, int64_t now_ms)
{
    struct view *view = &planner->view;
    bool first = !view->generation;
    view->now_ms = now_ms;
    assume_moves(view, &planner->ledger);
    if (!first)
        return;
    planner->first_store_version = view->store_version;
    evacuations_count(view, &planner->ledger);
    stuck_recall(view, &planner->ledger);
    stuck_survey(view, &planner->ledger);
    assume_stuck_nodes(view, &planner->ledger);
}

/* Once the cluster has answered, the last counts are what it shows, with nothing assumed. */
static void take_stock(struct planner *planner)
{
    bool answered = store_version(planner->options.store) != planner->first_store_version ||
                    planner->ledger.in_flight.count;
    if (answered)
        assume_nothing(&planner->view, &planner->ledger);
    record_outcomes(&planner->record, &planner->view);
    if (answered)
        cures_withdraw(&planner->view, &planner->ledger, &planner->record.plan);
}

const struct plan *planner_finish(struct planner *planner, int64_t now_ms, const char *ended)
{
    struct view *view = &planner->view;
    struct plan *plan = &planner->record.plan;
    planner_end_wave(planner);
    view->now_ms = now_ms;
    plan->ended = ended ? arena_text(&planner->arena, ended) : planner->ledger.halted;
    if (plan->moves.count)
        take_stock(planner);
    planner_refresh(planner, now_ms);
    if (plan->violations.count || !planner->agenda.round)
        held_list(&planner->record, view, &planner->ledger,
                  planner->agenda.generation == view->generation ? planner->agenda.used
                                                                 : (struct effort_used){0});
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
    planner_refresh(planner, now_ms);
    return verdict_for(&planner->record, &planner->view, &planner->ledger, pod);
}
