#include "service.h"

#include "cycle_run.h"
#include "respread/log.h"
#include "triggers.h"

/* How often the policy files are read, and the nodes looked over, between cycles. */
#define POLICY_CHECK_MS (2 * SECOND_MS)
#define NODE_CHECK_MS 250
/* Proof that the store is current takes a moment, so it is sent for this long before a cycle. */
#define WARM_UP_MS (3 * SECOND_MS)

/* Times are on the steady clock. */
struct loop {
    struct controller *controller;
    struct triggers triggers;
    const char *trigger; /* why a cycle is due before the tick, or NULL */
    uint64_t fingerprint;
    bool leading;
    int64_t tick_ms;
    int64_t policy_check_ms;
    int64_t node_check_ms;
    int64_t quiet_until_ms; /* on the wall clock */
};

static void reload_policies(struct controller *controller)
{
    const struct controller_options *options = controller->options;
    struct problems problems = {.strict = options->strict};
    struct policy_set *policies = policy_set_load(options->policy_paths, &problems);
    problems_log(&problems);
    problems_free(&problems);
    metrics_set(controller->metrics, METRIC_POLICY_FAILED, NULL, !policies);
    if (policies) {
        log_info("reloaded the policy");
    } else {
        log_error("the policy is broken; the last good one stays in use");
        policies = policy_set_refresh_namespaces(*options->policies, options->policy_paths);
    }
    if (!policies)
        return;
    if ((*options->policies)->cluster.evictions_in_background)
        policy_set_evict_in_background(policies);
    policy_set_free(*options->policies);
    *options->policies = policies;
}

static void check_policies(struct loop *loop, bool cycle_due)
{
    struct controller *controller = loop->controller;
    bool asked = atomic_exchange(&controller->signals.reload, false);
    int64_t now_ms = clock_steady_ms();
    if (!asked && !cycle_due && now_ms < loop->policy_check_ms)
        return;
    loop->policy_check_ms = now_ms + POLICY_CHECK_MS;
    uint64_t fingerprint = policy_fingerprint(controller->options->policy_paths);
    if (asked || fingerprint != loop->fingerprint)
        reload_policies(controller);
    loop->fingerprint = fingerprint;
}

static bool quiet_time_is_over(struct loop *loop)
{
    struct controller *controller = loop->controller;
    const struct policy_set *policies = *controller->options->policies;
    int64_t now_ms = clock_wall_ms(),
            until_ms = history_quiet_until(&controller->state.history, policies->cluster.quiet_ms);
    loop->quiet_until_ms = until_ms ? until_ms : loop->quiet_until_ms;
    state_see_nodes(&controller->state, controller->cluster.store, policies, now_ms);
    return loop->quiet_until_ms > loop->triggers.cycle_ms && loop->quiet_until_ms <= now_ms;
}

static void check_nodes(struct loop *loop)
{
    struct controller *controller = loop->controller;
    if (clock_steady_ms() < loop->node_check_ms)
        return;
    loop->node_check_ms = clock_steady_ms() + NODE_CHECK_MS;
    const struct policy *policy = &(*controller->options->policies)->cluster;
    loop->triggers.assists_drains = policy->assists_drains;
    triggers_observe(&loop->triggers, controller->cluster.store, clock_wall_ms());
    loop->trigger = triggers_due(&loop->triggers, controller->cluster.store, policy->node_settle_ms,
                                 clock_wall_ms());
    if (quiet_time_is_over(loop) && !loop->trigger)
        loop->trigger = "quietTime is over";
}

/* Fails if the Lease is out of reach from the start, which no waiting will mend. */
static bool check_leadership(struct loop *loop, struct error *error)
{
    struct controller *controller = loop->controller;
    if (!controller->lease)
        return true;
    bool held = lease_held(controller->lease);
    uint64_t term = lease_terms(controller->lease);
    if (term != controller->term) {
        controller->term = term;
        controller->not_before_ms = clock_steady_ms() + INFORMER_LAG_MS;
        loop->tick_ms = 0;
    }
    if (held != loop->leading)
        metrics_set(controller->metrics, METRIC_LEADER, NULL, held);
    if (!held && loop->leading)
        metrics_set_findings(controller->metrics, NULL, NULL);
    loop->leading = held;
    return term || !lease_failing(controller->lease, error) ||
           (error->status != 403 && error->status != 404);
}

/* How long until a cycle may start; 0 or less if it may now. */
static int64_t time_to_cycle_ms(const struct loop *loop)
{
    const struct controller *controller = loop->controller;
    if (!loop->leading || !controller->health.ready)
        return POLL_MS;
    return MAX(loop->trigger ? 0 : loop->tick_ms, controller->not_before_ms) - clock_steady_ms();
}

static void start_cycle(struct loop *loop)
{
    struct controller *controller = loop->controller;
    if (loop->trigger && clock_steady_ms() < loop->tick_ms)
        log_info("starting a cycle early: %s", loop->trigger);
    loop->trigger = NULL;
    loop->tick_ms = clock_steady_ms() + controller->options->interval_ms;
    triggers_observe(&loop->triggers, controller->cluster.store, clock_wall_ms());
    triggers_reset(&loop->triggers, clock_wall_ms());
    struct error error;
    if (!cycle_run(controller, &error) && error.kind != ERROR_CANCELLED)
        log_error("the cycle failed: %s", error.text);
    memory_return_free_pages();
}

static void idle(struct loop *loop)
{
    struct controller *controller = loop->controller;
    int64_t left_ms = time_to_cycle_ms(loop);
    struct error ignored;
    bool at_hand =
        loop->leading && left_ms < WARM_UP_MS && informer_sync(controller->informer, 0, &ignored);
    (void)at_hand; /* the cycle asks again */
    informer_collect(controller->informer);
    controller_pump(controller, left_ms);
}

static bool serve(struct loop *loop, struct error *error)
{
    struct controller *controller = loop->controller;
    while (!controller_stopping(controller)) {
        if (!check_leadership(loop, error))
            return false;
        check_nodes(loop);
        bool due = time_to_cycle_ms(loop) <= 0;
        check_policies(loop, due);
        if (due)
            start_cycle(loop);
        idle(loop);
    }
    return true;
}

bool service_run(struct controller *controller, struct error *error)
{
    struct loop loop = {.controller = controller,
                        .fingerprint = controller->options->policy_fingerprint,
                        .leading = !controller->lease};
    triggers_reset(&loop.triggers, clock_wall_ms());
    state_load(&controller->state, clock_wall_ms());
    bool done = serve(&loop, error);
    triggers_free(&loop.triggers);
    return done;
}
