#include "journal.h"

#include "respread/log.h"

#define NODES_NAMED 3

static void count_eviction(struct cycle *cycle, const struct move *move, const char *result)
{
    metrics_add(cycle->controller->metrics, METRIC_PODS_EVICTED,
                LABELS(result, strategy_name(move->violation->strategy), move->violation->profile,
                       move->namespace, move->from),
                1);
}

static void count_outcome(struct cycle *cycle, const struct move *move)
{
    metrics_add(cycle->controller->metrics, METRIC_MOVES, LABELS(outcome_name(move->outcome)), 1);
}

/* "c1, c2, c3 or 4 more", or NULL if no landing is predicted. */
static const char *predicted_nodes(struct arena *arena, const struct move *move, size_t most)
{
    struct buffer text = {0};
    size_t named = MIN(move->to.count, most), total = MAX(move->to_count, named);
    for (size_t i = 0; i < named; i++)
        buffer_printf(&text, "%s%s", !i ? "" : i + 1 == total ? " or " : ", ", move->to.items[i]);
    if (named && total > named)
        buffer_printf(&text, " or %zu more", total - named);
    return named ? buffer_finish(&text, arena) : NULL;
}

/* "; the replacement should land on c1", or nothing. */
static const char *prospect(struct arena *arena, const struct move *move)
{
    if (move->for_autoscaler)
        return "; the replacement is meant to wait for a new node";
    const char *nodes = predicted_nodes(arena, move, NODES_NAMED);
    return nodes ? arena_printf(arena, "; the replacement should land on %s", nodes) : "";
}

static void queue_pod_event(struct cycle *cycle, const struct move *move, struct kube_event event)
{
    event.api_version = "v1";
    event.kind = "Pod";
    event.namespace = move->namespace;
    event.name = move->pod->meta.name;
    event.uid = move->pod->meta.uid;
    event.action = "Descheduled";
    VEC_PUSH(&cycle->arena, &cycle->events, event);
}

/* On the object that people describe: a Deployment, and not its ReplicaSet. */
static void queue_owner_event(struct cycle *cycle, const struct move *move, struct kube_event event)
{
    const struct owner_reference *owner = meta_controller(&move->pod->meta);
    if (!owner)
        return;
    if (kind_find(owner->api_version, owner->kind) == KIND_REPLICA_SET) {
        const struct meta *set = store_find(cycle->controller->cluster.store, KIND_REPLICA_SET,
                                            move->namespace, owner->name);
        if (set && meta_controller(set))
            owner = meta_controller(set);
    }
    event.api_version = owner->api_version;
    event.kind = owner->kind;
    event.namespace = move->namespace;
    event.name = owner->name;
    event.uid = owner->uid;
    event.action = "Descheduled";
    VEC_PUSH(&cycle->arena, &cycle->events, event);
}

void journal_evicted(struct cycle *cycle, const struct move *move, const char *doubt)
{
    const struct violation *violation = move->violation;
    const char *name = move->pod->meta.name;
    if (!move->restart)
        state_add_move(&cycle->controller->state, move, clock_wall_ms());
    count_eviction(cycle, move, doubt ? "error" : "success");
    if (doubt) {
        log_warning("wave %d: %s/%s may or may not be going, and counts as down: %s", move->wave,
                    move->namespace, name, doubt);
        return;
    }
    const char *landing = prospect(&cycle->arena, move);
    log_info("wave %d: evicted %s/%s from %s%s", move->wave, move->namespace, name, move->from,
             landing);
    const struct kube_event event = {
        .reason = strategy_name(violation->strategy),
        .note = arena_printf(&cycle->arena, "respread evicted pod %s from node %s for %s: %s%s",
                             name, move->from, violation->rule, violation->detail, landing)};
    queue_pod_event(cycle, move, event);
    queue_owner_event(cycle, move, event);
}

void journal_refused(struct cycle *cycle, const struct move *move, const char *message)
{
    count_eviction(cycle, move, "error");
    count_outcome(cycle, move);
    log_info("%s/%s stays: %s", move->namespace, move->pod->meta.name, message);
    if (move->policy->failure_events)
        queue_pod_event(
            cycle, move,
            (struct kube_event){.warning = true, .reason = "EvictionFailed", .note = message});
}

void journal_simulated(struct cycle *cycle, const struct move *move)
{
    count_outcome(cycle, move);
    if (cycle->controller->options->dry_run)
        count_eviction(cycle, move, "success");
}

static const char *tell_outcome(struct arena *arena, const struct move *move)
{
    if (move->outcome == OUTCOME_LANDED)
        return arena_printf(arena, "replaced by %s, Ready on %s after %s", move->replacement,
                            move->landed_on,
                            clock_duration(move->settled_ms - move->evicted_ms).text);
    if (outcome_is_miss(move->outcome))
        return arena_printf(arena, "a miss: %s",
                            move->note ? move->note : outcome_name(move->outcome));
    if (move->note)
        return move->note;
    return move->outcome == OUTCOME_EVICTED ? "the cycle ended before its replacement was Ready"
                                            : "no replacement to wait for";
}

/* The one record that explains an eviction. */
static void log_eviction(struct cycle *cycle, const struct move *move, const char *story,
                         int64_t backed_off_until_ms)
{
    struct arena *arena = &cycle->arena;
    const struct violation *violation = move->violation;
    const struct clock_text evicted = clock_time(move->evicted_ms),
                            until = clock_time(backed_off_until_ms);
    const struct log_field fields[] = {
        {"record", "eviction"},
        {"outcome", outcome_name(move->outcome)},
        {"namespace", move->namespace},
        {"pod", move->pod->meta.name},
        {"uid", move->pod->meta.uid},
        {"workload", move->workload},
        {"policy", violation->policy_file},
        {"profile", violation->profile},
        {"strategy", strategy_name(violation->strategy)},
        {"rule", violation->rule},
        {"violation", violation->detail},
        {"before", move->counts_before},
        {"after", move->counts_after},
        {"from", move->from},
        {"predicted", predicted_nodes(arena, move, MOVE_MAX_TO)},
        {"certainty", certainty_name(move->certainty)},
        {"actual", move->landed_on},
        {"replacement", move->replacement},
        {"wave", arena_printf(arena, "%d", move->wave)},
        {"evicted_at", evicted.text},
        {"backed_off_until", backed_off_until_ms ? until.text : NULL},
    };
    log_record(outcome_is_miss(move->outcome) ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO,
               arena_printf(arena, "%s/%s: %s", move->namespace, move->pod->meta.name, story),
               fields, cycle->controller->options->brief_log ? 0 : COUNT_OF(fields));
}

void journal_settled(struct cycle *cycle, const struct move *move)
{
    struct controller *controller = cycle->controller;
    const char *story = tell_outcome(&cycle->arena, move);
    int64_t until_ms = 0;
    if (move->outcome == OUTCOME_LANDED) {
        cycle->misses_in_a_row = 0;
        state_add_success(&controller->state, move, clock_wall_ms());
        metrics_add(controller->metrics, METRIC_PREDICTIONS, LABELS("hit"), 1);
    } else if (outcome_is_miss(move->outcome)) {
        cycle->misses_in_a_row++;
        until_ms = state_add_miss(&controller->state, move, clock_wall_ms());
        metrics_add(controller->metrics, METRIC_PREDICTIONS, LABELS("miss"), 1);
        const char *note = arena_printf(
            &cycle->arena, "respread leaves this workload alone until %s; evicting pod %s was %s",
            clock_time(until_ms).text, move->pod->meta.name, story);
        queue_owner_event(
            cycle, move,
            (struct kube_event){.warning = true, .reason = "ReplacementMissed", .note = note});
    }
    count_outcome(cycle, move);
    log_eviction(cycle, move, story, until_ms);
}

void journal_flush(struct cycle *cycle)
{
    struct controller *controller = cycle->controller;
    if (!state_save(&controller->state, clock_wall_ms()))
        metrics_add(controller->metrics, METRIC_STATE_FAILURES, NULL, 1);

    size_t posted = 0;
    for (struct error error; posted < cycle->events.count; posted++) {
        if (kube_post_event(controller->kube, &cycle->events.items[posted], &error))
            continue;
        if (error.kind == ERROR_CANCELLED)
            break; /* the cycle's last flush has them */
        if (!cycle->events_failed)
            log_warning("%s; some Events will be missing", error.text);
        cycle->events_failed = true;
        /* Each further one would keep the cycle waiting just as long. */
        if (error.kind == ERROR_NETWORK)
            posted = cycle->events.count - 1;
    }
    if (posted) {
        cycle->events.items += posted;
        cycle->events.count -= posted;
        cycle->events.capacity -= posted;
    }
}
