#include "logbook_keeper.h"

#include <glib.h>

#include "respread/log.h"
#include "respread/logbook.h"

#define SAVE_EVERY_MS (5 * SECOND_MS)
/* The moves in flight are not followed meanwhile. */
#define SAVE_MS (2 * SECOND_MS)
#define CLOSE_MS (10 * SECOND_MS)
/* Of the two seconds that respread allows itself after a signal. */
#define CLOSE_AFTER_STOP_MS 900
#define CONFLICT_ATTEMPTS 3

void logbook_note(struct cycle *cycle, const struct move *move)
{
    cycle->logged.changed = true;
    for (size_t i = cycle->logged.moves.count; i-- > 0;)
        if (cycle->logged.moves.items[i] == move)
            return;
    VEC_PUSH(&cycle->arena, &cycle->logged.moves, move);
}

static struct logged_move describe_move(const struct cycle *cycle, const struct move *move)
{
    const struct violation *violation = move->violation;
    return (struct logged_move){
        .at_ms = move->started_ms ? move->started_ms : cycle->logged.started_ms,
        .settled_ms = move->settled_ms,
        .namespace = move->namespace,
        .pod = move->pod->meta.name,
        .from = move->from,
        .strategy = strategy_name(violation->strategy),
        .outcome = outcome_name(move->outcome),
        .workload = move->workload,
        .rule = violation->rule,
        .violation = violation->detail,
        .method = method_name(move->step.method),
        .to = move->landed_on,
        .replacement = move->replacement,
        .note = move->note,
    };
}

/* The first count is the whole cluster's. */
static void count_violations(const struct plan *plan, struct logged_cycle *entry,
                             struct arena *arena)
{
    struct map places = {.arena = arena};
    VEC_PUSH(arena, &entry->violations, (struct violation_count){0});
    EACH (move, entry->moves) {
        int64_t *place = map_counter(&places, move->namespace, strlen(move->namespace));
        if (*place)
            continue;
        *place = (int64_t)entry->violations.count;
        VEC_PUSH(arena, &entry->violations, (struct violation_count){.namespace = move->namespace});
    }
    struct violation_count *all = entry->violations.items;
    EACH_POINTER (violation, plan->violations) {
        int64_t place = *map_counter(&places, violation->namespace, strlen(violation->namespace));
        all->before++;
        all->after += !violation->cured;
        all[place].before += place > 0;
        all[place].after += place > 0 && !violation->cured;
    }
}

static struct logged_cycle describe_cycle(struct cycle *cycle, struct arena *arena)
{
    const char *order = cycle->controller->options->order.command;
    if (!cycle->logged.id)
        cycle->logged.id = arena_printf(&cycle->arena, "%08x", g_random_int());
    struct logged_cycle entry = {cycle->logged.id, order ? order : "run",
                                 .started_ms = cycle->logged.started_ms};
    EACH_POINTER (move, cycle->logged.moves)
        VEC_PUSH(arena, &entry.moves, describe_move(cycle, move));
    return entry;
}

static void add_brakes(const struct plan *plan, uint64_t *named, struct last_run *run,
                       struct arena *arena)
{
    const uint64_t brakes = UINT64_C(1) << HOLD_OUTAGE | UINT64_C(1) << HOLD_QUIET_TIME;
    EACH (held, plan->held) {
        if (brakes & ~*named & UINT64_C(1) << held->reason)
            VEC_PUSH(arena, &run->brakes, held->message);
        *named |= UINT64_C(1) << held->reason;
    }
}

static struct last_run describe_run(const struct cycle *cycle, const struct plan *made,
                                    const struct plan *simulated, struct arena *arena)
{
    struct last_run run = {clock_wall_ms(), policy_set_uses_mode(cycle->policies, MODE_ENFORCE),
                           .moves = (int64_t)cycle->logged.moves.count};
    double stuck = metrics_get(cycle->controller->metrics, METRIC_STUCK, NULL);
    if (stuck >= STUCK_LIMIT)
        VEC_PUSH(arena, &run.brakes,
                 arena_printf(arena, "%.0f replacements have failed or are overdue", stuck));
    if (cycle->planner && runner_halted(cycle->planner))
        VEC_PUSH(arena, &run.brakes, runner_halted(cycle->planner));
    if (cycle->policies->cluster.outside_window)
        VEC_PUSH(arena, &run.brakes, "none of the policy's windows is open");
    const struct plan *plans[] = {made, simulated};
    uint64_t named = 0;
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        if (!plans[i])
            continue;
        add_brakes(plans[i], &named, &run, arena);
        EACH_POINTER (violation, plans[i]->violations)
            run.violations_left += plans[i] == simulated || !violation->cured;
    }
    return run;
}

static bool keeps_logbook(const struct controller_options *options)
{
    return !options->dry_run && (options->order.read || !text_empty(options->state_name));
}

/* An order writes into the installation's logbook, if there is just one to choose. */
static bool locate(struct controller *controller, struct arena *scratch, struct error *error)
{
    const struct controller_options *options = controller->options;
    struct installation own = {.own_namespace = controller->own_namespace,
                               .state_name =
                                   options->order.read ? DEFAULT_STATE_NAME : options->state_name};
    struct installation_list found = {0};
    if (options->order.read &&
        !installations_list(controller->kube, options->own_namespace, scratch, &found, error))
        return false;
    if (found.count == 1 && !text_empty(found.items->state_name))
        own = found.items[0];
    controller->logbook =
        (struct config_map){arena_text(&controller->arena, own.own_namespace),
                            logbook_name(own.state_name, &controller->arena), .key = LOGBOOK_KEY};
    return true;
}

/* `run` may be NULL. What cannot be understood is never overwritten. */
static bool rewrite(struct kube *kube, struct config_map map, struct logged_cycle entry,
                    const struct last_run *run, struct arena *arena, struct error *error)
{
    struct logbook book = {0};
    if (!kube_read_config_map(kube, arena, &map, error))
        return false;
    if (!text_empty(map.value) && !logbook_decode(map.value, &book, arena, error))
        return error_wrap(error, "ConfigMap %s/%s is left as it is; delete it to start afresh: %s",
                          map.namespace, map.name, map.key);
    if (entry.moves.count) {
        /* Encoding may drop some, and another attempt needs them all. */
        entry.moves.items =
            arena_copy(arena, entry.moves.items, entry.moves.count * sizeof *entry.moves.items);
        logbook_put(&book, &entry, arena);
    }
    if (run)
        book.last_run = *run;
    map.value = logbook_encode(&book, arena);
    return kube_write_config_map(kube, arena, &map, error);
}

static bool store(struct controller *controller, struct patience patience,
                  const struct logged_cycle *entry, const struct last_run *run, struct arena *arena,
                  struct error *error)
{
    struct patience usual = controller->patience;
    bool done = false;
    controller->patience = patience;
    for (int attempt = 0; !done && attempt < CONFLICT_ATTEMPTS; attempt++) {
        done = (controller->logbook.name || locate(controller, arena, error)) &&
               rewrite(controller->kube, controller->logbook, *entry, run, arena, error);
        if (!done && error->status != 409)
            break;
    }
    controller->patience = usual;
    return done;
}

void logbook_save(struct cycle *cycle)
{
    int64_t now_ms = clock_steady_ms();
    if (!keeps_logbook(cycle->controller->options) || !cycle->logged.changed ||
        now_ms < cycle->logged.due_ms)
        return;
    struct arena arena = {0};
    struct logged_cycle entry = describe_cycle(cycle, &arena);
    struct error ignored;
    bool done = store(cycle->controller, (struct patience){.until_ms = now_ms + SAVE_MS}, &entry,
                      NULL, &arena, &ignored);
    cycle->logged.changed = false;
    /* After a failure, only the cycle's end tries again, and warns. */
    cycle->logged.due_ms = done ? clock_steady_ms() + SAVE_EVERY_MS : INT64_MAX;
    arena_free(&arena);
}

void logbook_close(struct cycle *cycle, const struct plan *made, const struct plan *simulated,
                   const struct error *failure)
{
    struct controller *controller = cycle->controller;
    bool moved = cycle->logged.moves.count > 0, is_order = controller->options->order.read;
    if (!keeps_logbook(controller->options) ||
        (!moved && (is_order || controller_stopping(controller))))
        return;
    struct arena arena = {0};
    struct last_run run = describe_run(cycle, made, simulated, &arena);
    struct logged_cycle entry = describe_cycle(cycle, &arena);
    run.failure = failure && failure->kind != ERROR_CANCELLED ? failure->text : NULL;
    entry.finished_ms = run.at_ms;
    entry.ended = made ? made->ended : NULL;
    if (made && !is_order)
        count_violations(made, &entry, &arena);
    int64_t now_ms = clock_steady_ms(),
            stopped_for_ms = controller->stopped_ms ? now_ms - controller->stopped_ms : 0;
    struct error error;
    bool done = store(controller,
                      (struct patience){.until_ms = now_ms + CLOSE_MS,
                                        .after_stop_ms = stopped_for_ms + CLOSE_AFTER_STOP_MS},
                      &entry, is_order ? NULL : &run, &arena, &error);
    if (!done && !controller->told_of_logbook)
        log_warning("%s; respread history will not show this run", error.text);
    controller->told_of_logbook = !done;
    arena_free(&arena);
}
