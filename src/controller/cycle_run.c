#include "cycle_run.h"

#include "exposure.h"
#include "journal.h"
#include "leftovers.h"
#include "live.h"
#include "logbook_keeper.h"
#include "nomination.h"
#include "orders.h"
#include "respread/log.h"
#include "rights.h"
#include "tenants.h"
#include "unlocks.h"

/* How long the status of a budget or a quota is given to catch up with the pods. */
#define STATUS_LAG_MS (10 * SECOND_MS)
#define PROGRESS_MS (5 * SECOND_MS)
/* A request under way at the deadline gets this long to bring its answer. */
#define OVERTIME_MS (5 * SECOND_MS)
/* For the last writes of a cycle. After a signal, the report and the Lease need time too. */
#define LAST_WRITES_MS (10 * SECOND_MS)
#define LAST_WRITES_AFTER_STOP_MS 500
/* Namespaces in mode report are planned last, and get this long even if the others used it all. */
#define REPORTED_AT_LEAST_MS (30 * SECOND_MS)
/* A long-lived dry run plans again in its first cycle, and then in one of this many. */
#define CYCLES_PER_UNLOCKS 20

/* What a cycle came to. Either part may be missing. */
struct result {
    const struct plan *made;
    struct VEC(struct planner *) simulators; /* the first owns `simulated` */
    const struct plan *simulated;
    struct baseline baseline; /* how that was made */
    bool refused;             /* an order was, and `simulated` says why */
};

static bool keep_planning(void *context, size_t moves)
{
    struct cycle *cycle = context;
    if (clock_steady_ms() >= cycle->progress_ms) {
        cycle->progress_ms = clock_steady_ms() + PROGRESS_MS;
        log_info("planning: %zu move%s so far", moves, text_plural(moves));
    }
    return !cycle_interruption(cycle);
}

static void turn_to(void *context, const struct profile *profile, enum strategy_id strategy)
{
    stopwatch_turn_to(&((struct cycle *)context)->stopwatch, profile, strategy);
}

static struct plan_options options_for(struct cycle *cycle, enum plan_scope scope,
                                       int64_t status_lag_ms)
{
    struct controller *controller = cycle->controller;
    return (struct plan_options){.store = controller->cluster.store,
                                 .policies = cycle->policies,
                                 .scheduler = controller->options->scheduler,
                                 .history = &controller->state.history,
                                 .usages = cycle->usages,
                                 .orders = cycle->assignment.orders,
                                 .scope = scope,
                                 .only_namespace = controller->options->only_namespace,
                                 .own_namespace = controller->own_namespace,
                                 .installations = &cycle->installations.namespaces,
                                 .own_pod = controller->options->own_pod,
                                 .installation =
                                     cycle->taints_stuck ? NULL : controller->installation,
                                 .nomination_lacks = cycle->nomination_lacks,
                                 .status_lag_ms = status_lag_ms,
                                 .proceed = keep_planning,
                                 .turn_to = turn_to,
                                 .context = cycle};
}

static bool new_planner(struct cycle *cycle, enum plan_scope scope, int64_t status_lag_ms,
                        struct planner **planner, struct error *error)
{
    struct controller *controller = cycle->controller;
    const struct plan_options options = options_for(cycle, scope, status_lag_ms);
    int64_t started_ms = clock_steady_ms();
    cycle->progress_ms = started_ms + PROGRESS_MS;
    policy_set_time(cycle->policies, controller_now_ms(controller));
    bool done = planner_new(&options, planner, error);
    cycle->planning_ms += clock_steady_ms() - started_ms;
    return done;
}

static bool simulate(struct cycle *cycle, enum plan_scope scope, struct result *result,
                     struct error *error)
{
    struct planner *planner;
    if (!new_planner(cycle, scope, 0, &planner, error))
        return false;
    VEC_PUSH(&cycle->arena, &result->simulators, planner);
    int64_t started_ms = clock_steady_ms(), now_ms = controller_now_ms(cycle->controller);
    runner_dry_run(planner, now_ms);
    const struct plan *plan = planner_finish(planner, now_ms, cycle_interruption(cycle));
    cycle->planning_ms += clock_steady_ms() - started_ms;
    if (!cycle->planner)
        journal_stuck(cycle, planner);
    EACH_POINTER (move, plan->moves)
        journal_simulated(cycle, move);
    if (result->simulated)
        planner_merge(result->simulators.items[0], plan);
    else
        result->simulated = plan;
    result->baseline.plan = result->simulated;
    result->baseline.options = options_for(cycle, scope, 0);
    result->baseline.now_ms = now_ms;
    VEC_PUSH(&cycle->arena, &result->baseline.scopes, scope);
    return true;
}

/* Waits for proof that the store is current, which a live plan does before every wave. It is to
 * show the latest write too. */
static bool catch_up(struct cycle *cycle, struct error *error)
{
    struct controller *controller = cycle->controller;
    if (!controller->informer)
        return true;
    while (cycle->writes && clock_steady_ms() < controller->not_before_ms &&
           !cycle_interruption(cycle))
        controller_pump(controller, controller->not_before_ms - clock_steady_ms());
    return informer_sync(controller->informer, 30 * SECOND_MS, error);
}

static bool clear_leftovers(struct cycle *cycle, struct error *error)
{
    bool done = leftovers_settle_surges(cycle, error);
    journal_in_flight(cycle, (struct moves){0});
    return done && (!cycle->writes || catch_up(cycle, error));
}

static bool enforce(struct cycle *cycle, struct result *result, struct error *error)
{
    struct controller *controller = cycle->controller;
    if (!new_planner(cycle, PLAN_ENFORCED, STATUS_LAG_MS, &cycle->planner, error))
        return false;
    const char *ended = NULL;
    bool done = clear_leftovers(cycle, error);
    if (done)
        done = live_execute(cycle, &ended, error);
    else
        ended = arena_text(&cycle->arena, error->text);

    journal_close(cycle, runner_in_flight(cycle->planner));
    controller->patience = (struct patience){.until_ms = clock_steady_ms() + LAST_WRITES_MS,
                                             .after_stop_ms = LAST_WRITES_AFTER_STOP_MS};
    state_hurry(&controller->state);
    journal_flush(cycle);

    int64_t started_ms = clock_steady_ms();
    cycle->progress_ms = started_ms + PROGRESS_MS;
    result->made = planner_finish(cycle->planner, clock_wall_ms(), ended);
    journal_stuck(cycle, cycle->planner);
    cycle->planning_ms += clock_steady_ms() - started_ms;
    return done;
}

/* A plan that evicts nothing goes by the policy, whatever is missing. */
static void prepare_nomination(struct cycle *cycle, bool evicts)
{
    struct controller *controller = cycle->controller;
    bool wanted = cycle->policies->cluster.steering == STEERING_NOMINATION, clear = true;
    if (wanted && !controller->options->dry_run)
        leftovers_clear_nominations(cycle);
    if (!controller->options->dry_run)
        clear = leftovers_lift_gates(cycle);
    struct error why = {.text = "a scheduling gate that was left behind cannot be lifted"};
    if (!wanted || (clear && nomination_is_available(controller, &why)))
        return;
    log_warning("no move can be steered by nomination: %s", why.text);
    cycle->nomination_lacks = evicts ? arena_text(&cycle->arena, why.text) : NULL;
}

/* Every run but a dry run takes back a dead run's marks, whatever its mode. */
static bool prepare(struct cycle *cycle, bool evicts, struct error *error)
{
    struct controller *controller = cycle->controller;
    if (!controller->kube)
        return true;
    if (!rights_check(cycle, evicts, error) || (!evicts && !catch_up(cycle, error)))
        return false;
    state_see_nodes(&controller->state, controller->cluster.store, cycle->policies,
                    controller_now_ms(controller));
    state_see_pods(&controller->state, controller->cluster.store, controller_now_ms(controller));
    if (!installations_find_paused(&cycle->installations, controller->kube,
                                   controller->cluster.store, error))
        return false;
    prepare_nomination(cycle, evicts);
    if (controller->options->dry_run)
        return true;
    cycle->taints_stuck = !leftovers_lift_taints(cycle);
    return evicts || clear_leftovers(cycle, error);
}

static bool make_plans(struct cycle *cycle, struct result *result, struct error *error)
{
    const struct controller_options *options = cycle->controller->options;
    bool enforces = policy_set_uses_mode(cycle->policies, MODE_ENFORCE);
    if (!prepare(cycle, enforces && !options->dry_run, error))
        return false;
    if (!enforces)
        return simulate(cycle, PLAN_ALL, result, error);
    /* Namespaces that only report take no cap or room from the others, in a dry run either. */
    bool done = options->dry_run ? simulate(cycle, PLAN_ENFORCED, result, error)
                                 : enforce(cycle, result, error);
    if (!done)
        return false;
    if (!policy_set_uses_mode(cycle->policies, MODE_REPORT) ||
        controller_stopping(cycle->controller))
        return true;
    int64_t extra_ms = MIN(options->cycle_timeout_ms, REPORTED_AT_LEAST_MS);
    cycle->deadline_ms = MAX(cycle->deadline_ms, clock_steady_ms() + extra_ms);
    return simulate(cycle, PLAN_REPORTED, result, error);
}

/* An order is played through first, with its nodes taken for cordoned. */
static bool rehearse(struct cycle *cycle, struct result *result, struct error *error)
{
    struct objects nodes = orders_assume_cordons(cycle);
    bool done = simulate(cycle, PLAN_ALL, result, error);
    EACH (node, nodes)
        store_put(cycle->controller->cluster.store, *node);
    const struct plan *refusal = done ? orders_refusal(cycle, result->simulated) : NULL;
    result->refused = refusal != NULL;
    result->simulated = refusal ? refusal : result->simulated;
    return done;
}

/* A saved drain that has been carried out does not cordon its nodes again. */
static bool carry_out_order(struct cycle *cycle, struct result *result, struct error *error)
{
    if (!orders_read(cycle, error) || !orders_fit_policies(cycle, error) ||
        !prepare(cycle, false, error) || !rehearse(cycle, result, error))
        return false;
    if (result->refused || cycle->controller->options->dry_run)
        return true;
    const struct plan *rehearsed = result->simulated;
    result->simulated = NULL;
    cycle->pods_to_move = rehearsed->moves.count;
    EACH (held, rehearsed->held)
        cycle->pods_to_move += held->pods.count;
    if (!cycle->pods_to_move && !cycle->assignment.all_or_nothing)
        cycle->assignment.cordons.count = 0;
    return orders_cordon(cycle, error) && enforce(cycle, result, error);
}

static struct unlocks find_unlocks(struct cycle *cycle, const struct baseline *baseline)
{
    struct controller *controller = cycle->controller;
    if (!controller->options->dry_run || controller->options->order.read ||
        !unlocks_worth_seeking(baseline))
        return (struct unlocks){0};
    if ((int64_t)metrics_get(controller->metrics, METRIC_CYCLES, LABELS("ok")) % CYCLES_PER_UNLOCKS)
        return (struct unlocks){
            .left_out = arena_printf(
                &cycle->arena,
                "Other settings are tried in the first cycle, and then in one of every %d.",
                CYCLES_PER_UNLOCKS)};
    int64_t started_ms = clock_steady_ms();
    struct unlocks unlocks = unlocks_find(baseline, &cycle->arena);
    log_timing("unlocks", clock_steady_ms() - started_ms);
    return unlocks;
}

static bool report(struct cycle *cycle, const struct result *result, struct error *error)
{
    struct controller *controller = cycle->controller;
    controller->findings =
        metrics_set_findings(controller->metrics, result->made, result->simulated);
    if (result->made && result->simulated)
        planner_merge(cycle->planner, result->simulated);
    log_timing("plan", cycle->planning_ms);
    struct unlocks unlocks = find_unlocks(cycle, &result->baseline);

    int64_t started_ms = clock_steady_ms();
    struct plan_report content = {.source = controller->cluster,
                                  .plan = result->made ? result->made : result->simulated,
                                  .policies = cycle->policies,
                                  .dry_run = controller->options->dry_run,
                                  .detailed = controller->options->detailed,
                                  .unlocks = unlocks,
                                  .only_namespace = controller->options->only_namespace};
    if (controller->options->order.read) {
        content.assignment = &cycle->assignment;
        content.refused = result->refused;
        controller->findings = !plan_is_carried_out(content.plan, content.dry_run);
    }
    content.source.now_ms = controller_now_ms(controller);
    bool done = report_plan(&content, controller->options->format, stdout, error);
    log_timing("report", clock_steady_ms() - started_ms);
    return done;
}

/* Every cycle says so, since a line at start-up is soon out of sight. */
static void warn_of_broken_files(const struct cycle *cycle)
{
    int broken = 0;
    EACH (policy, cycle->policies->namespaces) {
        if (!policy->broken)
            continue;
        broken++;
        log_warning("nothing is evicted in namespace %s until %s is mended", policy->namespace,
                    policy->file);
    }
    metrics_set(cycle->controller->metrics, METRIC_BROKEN_POLICIES, NULL, broken);
}

static void measure(const struct cycle *cycle, int64_t duration_ms, bool good)
{
    struct metrics *metrics = cycle->controller->metrics;
    log_timing("cycle", duration_ms);
    metrics_set_gated(metrics, cycle->controller->cluster.store, clock_wall_ms());
    metrics_add(metrics, METRIC_LOOP_DURATION, NULL, (double)duration_ms / 1e3);
    stopwatch_observe(&cycle->stopwatch, metrics);
    if (good)
        metrics_set(metrics, METRIC_LAST_SUCCESS, NULL, (double)clock_wall_ms() / 1e3);
    metrics_add(metrics, METRIC_CYCLES, LABELS(good ? "ok" : "failed"), 1);
}

bool cycle_run(struct controller *controller, struct error *error)
{
    int64_t started_ms = clock_steady_ms();
    struct cycle cycle = {.controller = controller,
                          .logged.started_ms = clock_wall_ms(),
                          .policies = policy_set_borrow(*controller->options->policies),
                          .started_ms = started_ms,
                          .deadline_ms = started_ms + controller->options->cycle_timeout_ms};
    cycle.preflighted.arena = cycle.passed.arena = cycle.installations.asked.arena = &cycle.arena;
    cycle.stopwatch.by_profile.arena = &cycle.arena;
    controller->patience =
        (struct patience){.until_ms = cycle.deadline_ms + OVERTIME_MS, .as_leader = true};
    warn_of_broken_files(&cycle);
    state_load(&controller->state, controller_now_ms(controller));
    cycle.usages = kube_fetch_usage(controller->kube, cycle.policies, &cycle.arena);

    struct result result = {0};
    bool done =
        tenants_read(&cycle, error) &&
        (controller->options->order.read ? carry_out_order : make_plans)(&cycle, &result, error);
    logbook_close(&cycle, result.made, result.simulated, done ? NULL : error);
    struct error lesser;
    if (result.made || result.simulated)
        done = report(&cycle, &result, done ? error : &lesser) && done;
    controller->patience = (struct patience){.until_ms = clock_steady_ms() + LAST_WRITES_MS};
    tenants_complain(&cycle);
    if (done || error->kind != ERROR_CANCELLED || !controller->stopped_ms)
        measure(&cycle, clock_steady_ms() - started_ms, done);

    controller->patience = (struct patience){0};
    if (cycle.planner)
        planner_free(cycle.planner);
    EACH_POINTER (simulator, result.simulators)
        planner_free(simulator);
    policy_set_free(cycle.policies);
    arena_free(&cycle.arena);
    if (done && controller->options->interval_ms && controller->informer)
        exposure_refresh(controller);
    return done;
}
