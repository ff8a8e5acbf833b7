#include "journal.h"

#include "logbook_keeper.h"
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

static void count_method(struct cycle *cycle, const struct move *move)
{
    metrics_add(
        cycle->controller->metrics, METRIC_METHODS,
        LABELS(method_name(move->step.method), step_is_steered(&move->step) ? "true" : "false"), 1);
}

/* "a1, a2", or NULL. */
static const char *steered_nodes(struct arena *arena, const struct move *move)
{
    struct buffer text = {0};
    EACH (node, move->step.steered_from)
        buffer_printf(&text, "%s%s", text.length ? ", " : "", *node);
    return text.length ? buffer_finish(&text, arena) : NULL;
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
    if (move->step.for_autoscaler)
        return "; the replacement is meant to wait for a new node";
    if (move->step.steered_to)
        return arena_printf(arena, "; the replacement should land on %s, by nomination",
                            move->step.steered_to);
    const char *nodes = predicted_nodes(arena, move, NODES_NAMED);
    const char *steered = steered_nodes(arena, move);
    if (!nodes)
        return "";
    return arena_printf(arena, "; the replacement should land on %s%s%s", nodes,
                        steered ? ", steered away from " : "", steered ? steered : "");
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

const char *journal_reason(struct cycle *cycle, const struct move *move)
{
    return arena_printf(&cycle->arena, "triggered by %s/%s",
                        *move->profile ? move->profile : "respread",
                        strategy_name(move->violation->strategy));
}

bool journal_must_write_ahead(const struct cycle *cycle, const struct move *move)
{
    return move->awaited &&
           !texts_have((struct texts){cycle->namespaces.items, cycle->namespaces.count},
                       move->namespace);
}

static void save_state(struct controller *controller)
{
    if (!state_save(&controller->state, clock_wall_ms()))
        metrics_add(controller->metrics, METRIC_STATE_FAILURES, NULL, 1);
}

void journal_write_ahead(struct cycle *cycle, const struct move *move)
{
    struct controller *controller = cycle->controller;
    VEC_PUSH(&cycle->arena, &cycle->namespaces, move->namespace);
    state_await_creation(&controller->state, controller->cluster.store, move, false,
                         clock_wall_ms());
    state_hurry(&controller->state);
    save_state(controller);
}

void journal_take_back(struct cycle *cycle, const struct move *move)
{
    cycle->namespaces.count--;
    state_end_waiting(&cycle->controller->state, move->namespace);
}

static void queue_events(struct cycle *cycle, const struct move *move, const char *reason,
                         const char *act, const char *sequel)
{
    const struct violation *violation = move->violation;
    const struct kube_event event = {
        .reason = reason,
        .note = arena_printf(&cycle->arena, "respread %s pod %s from node %s for %s: %s%s", act,
                             move->pod->meta.name, move->from, violation->rule, violation->detail,
                             sequel)};
    queue_pod_event(cycle, move, event);
    queue_owner_event(cycle, move, event);
}

void journal_started(struct cycle *cycle, const struct move *move, const char *doubt)
{
    struct controller *controller = cycle->controller;
    logbook_note(cycle, move);
    if (!move->restart && move->violation->strategy != STRATEGY_ASSIST_DRAINS)
        state_add_move(&controller->state, move, clock_wall_ms());
    if (move->awaited) {
        state_await_creation(&controller->state, controller->cluster.store, move, false,
                             clock_wall_ms());
        state_note_pod(&controller->state, move, NOTE_CREATED, "");
    }
    count_method(cycle, move);
    if (move->step.method == METHOD_EVICT) {
        journal_evicted(cycle, move, doubt);
        return;
    }
    const char *landing = prospect(&cycle->arena, move);
    log_info("wave %d: released %s/%s on %s for a surge%s%s%s", move->wave, move->namespace,
             move->pod->meta.name, move->from, landing, doubt ? "; " : "", doubt ? doubt : "");
    queue_events(cycle, move, "SurgeStarted", "began a surge to move", landing);
}

void journal_taken_up(const struct move *move)
{
    log_info("finishing the surge of %s/%s that an earlier run left; its replacement %s is on %s",
             move->namespace, move->pod->meta.name, move->replacement, move->step.expected_node);
}

void journal_evicted(struct cycle *cycle, const struct move *move, const char *doubt)
{
    const char *name = move->pod->meta.name;
    count_eviction(cycle, move, doubt ? "error" : "success");
    if (doubt) {
        log_warning("wave %d: %s/%s may or may not be going, and counts as down: %s", move->wave,
                    move->namespace, name, doubt);
        return;
    }
    const char *sequel =
        move->step.method == METHOD_SURGE && move->note
            ? "; it was released, and is no longer sound"
        : move->step.method == METHOD_SURGE
            ? arena_printf(&cycle->arena, "; by surge, its replacement %s is Ready on %s",
                           move->replacement, move->landed_on)
            : prospect(&cycle->arena, move);
    log_info("wave %d: evicted %s/%s from %s%s", move->wave, move->namespace, name, move->from,
             sequel);
    queue_events(cycle, move, strategy_name(move->violation->strategy), "evicted", sequel);
}

void journal_evacuating(struct cycle *cycle, const struct move *move)
{
    count_eviction(cycle, move, "success");
    count_method(cycle, move);
    state_note_pod(&cycle->controller->state, move, NOTE_EVACUATING, move->pod->meta.uid);
    journal_settled(cycle, move);
}

void journal_held(const struct move *move, const char *message)
{
    log_info("%s/%s stays: %s", move->namespace, move->pod->meta.name, message);
}

void journal_refused(struct cycle *cycle, const struct move *move, const char *message)
{
    logbook_note(cycle, move);
    count_eviction(cycle, move, "error");
    metrics_add(cycle->controller->metrics, METRIC_MOVES, LABELS(outcome_name(OUTCOME_REFUSED)), 1);
    journal_held(move, message);
    if (move->policy->failure_events)
        queue_pod_event(cycle, move,
                        (struct kube_event){.warning = true,
                                            .reason = "EvictionFailed",
                                            .note = arena_text(&cycle->arena, message)});
}

void journal_simulated(struct cycle *cycle, const struct move *move)
{
    count_outcome(cycle, move);
    if (!cycle->controller->options->dry_run)
        return;
    count_eviction(cycle, move, "success");
    count_method(cycle, move);
}

static const char *tell_outcome(struct arena *arena, const struct move *move)
{
    if (move->outcome == OUTCOME_LANDED)
        return arena_printf(arena, "replaced by %s, Ready on %s after %s", move->replacement,
                            move->landed_on,
                            clock_duration(move->settled_ms - move->started_ms).text);
    bool undone =
        move->step.method == METHOD_SURGE && !move->evicted_ms && move->outcome != OUTCOME_RELEASED;
    if (move->note)
        return arena_printf(arena, "%s%s%s", outcome_is_miss(move->outcome) ? "a miss: " : "",
                            move->note, undone ? "; the surge is off" : "");
    return move->outcome == OUTCOME_REMOVED ? "no replacement to wait for"
                                            : "the cycle ended before its replacement was proven";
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
        {"method", method_name(move->step.method)},
        {"steered_from", steered_nodes(arena, move)},
        {"steered_to", move->step.steered_to},
        {"certainty", certainty_name(move->certainty)},
        {"actual", move->landed_on},
        {"replacement", move->replacement},
        {"wave", arena_printf(arena, "%d", move->wave)},
        {"evicted_at", move->evicted_ms ? evicted.text : NULL},
        {"backed_off_until", backed_off_until_ms ? until.text : NULL},
    };
    log_record(outcome_is_miss(move->outcome) ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO,
               arena_printf(arena, "%s/%s: %s", move->namespace, move->pod->meta.name, story),
               fields, cycle->controller->options->brief_log ? 0 : COUNT_OF(fields));
}

/* Returns when the workload's back-off ends. */
static int64_t note_miss(struct cycle *cycle, const struct move *move, const char *story)
{
    struct controller *controller = cycle->controller;
    int64_t until_ms = state_add_miss(&controller->state, move, clock_wall_ms());
    if (move->creation_failed)
        state_await_creation(&controller->state, controller->cluster.store, move, true,
                             clock_wall_ms());
    metrics_add(controller->metrics, METRIC_PREDICTIONS, LABELS("miss"), 1);
    const char *note = arena_printf(
        &cycle->arena, "respread leaves this workload alone until %s; %s pod %s was %s",
        clock_time(until_ms).text, move->step.method == METHOD_SURGE ? "the surge of" : "evicting",
        move->pod->meta.name, story);
    queue_owner_event(
        cycle, move,
        (struct kube_event){.warning = true, .reason = "ReplacementMissed", .note = note});
    return until_ms;
}

/* A miss has its own Event, and where no replacement is due, the eviction's has said all. */
static void queue_outcome(struct cycle *cycle, const struct move *move, const char *story)
{
    struct arena *arena = &cycle->arena;
    const char *name = move->pod->meta.name;
    if (outcome_is_miss(move->outcome) || move->outcome == OUTCOME_REMOVED)
        return;
    struct kube_event event = {
        .reason = move->outcome == OUTCOME_LANDED ? "ReplacementLanded" : "ReplacementUnproven",
        .note = arena_printf(arena, "the move of pod %s has the outcome %s: %s", name,
                             outcome_name(move->outcome), story)};
    if (move->outcome == OUTCOME_UNDONE)
        event = (struct kube_event){
            .reason = "SurgeUndone",
            .note = arena_printf(arena, "respread gave pod %s back to its ReplicaSet: %s", name,
                                 move->note)};
    queue_owner_event(cycle, move, event);
}

/* A landing counts as a success only when the cycle ends, since its pod may yet fall over. */
void journal_settled(struct cycle *cycle, const struct move *move)
{
    logbook_note(cycle, move);
    const char *story = tell_outcome(&cycle->arena, move);
    int64_t until_ms = outcome_is_miss(move->outcome) ? note_miss(cycle, move, story) : 0;
    if (move->outcome == OUTCOME_LANDED)
        VEC_PUSH(&cycle->arena, &cycle->landed, move);
    else
        count_outcome(cycle, move);
    queue_outcome(cycle, move, story);
    bool unseen = !move->replacement_uid && move->outcome == OUTCOME_EVICTED;
    if (move->awaited)
        state_note_pod(&cycle->controller->state, move, NOTE_CREATED,
                       unseen ? "" : move->replacement_uid);
    log_eviction(cycle, move, story, until_ms);
}

void journal_in_flight(struct cycle *cycle, struct moves in_flight)
{
    size_t released = cycle->stuck_pods;
    EACH_POINTER (move, in_flight)
        released += move->outcome == OUTCOME_RELEASED;
    metrics_set(cycle->controller->metrics, METRIC_IN_FLIGHT, NULL, (double)in_flight.count);
    metrics_set(cycle->controller->metrics, METRIC_RELEASED, NULL, (double)released);
}

void journal_stuck(struct cycle *cycle, const struct planner *planner)
{
    struct metrics *metrics = cycle->controller->metrics;
    size_t stuck = runner_stuck_count(planner);
    if (stuck >= STUCK_LIMIT && metrics_get(metrics, METRIC_STUCK, NULL) < STUCK_LIMIT)
        log_warning("%zu replacements have failed or are overdue: no sound pod is taken away until "
                    "they are Ready or gone",
                    stuck);
    metrics_set(metrics, METRIC_STUCK, NULL, (double)stuck);
}

void journal_close(struct cycle *cycle, struct moves in_flight)
{
    struct controller *controller = cycle->controller;
    EACH_POINTER (namespace, cycle->namespaces) {
        const struct move *uncreated = NULL;
        EACH_POINTER (move, in_flight)
            uncreated = move->awaited && !move->replacement && move->namespace == namespace
                            ? move
                            : uncreated;
        const struct history_namespace *known =
            history_find_namespace(&controller->state.history, namespace);
        if (uncreated && (!known || *known->awaited))
            state_await_creation(&controller->state, controller->cluster.store, uncreated, false,
                                 clock_wall_ms());
        else
            state_end_waiting(&controller->state, namespace);
    }
    EACH_POINTER (move, in_flight) {
        journal_settled(cycle, move);
        cycle->stuck_pods += move->outcome == OUTCOME_RELEASED;
    }
    EACH_POINTER (move, cycle->landed) {
        if (move->outcome != OUTCOME_LANDED)
            continue;
        state_add_success(&controller->state, move, clock_wall_ms());
        metrics_add(controller->metrics, METRIC_PREDICTIONS, LABELS("hit"), 1);
        count_outcome(cycle, move);
    }
    journal_in_flight(cycle, (struct moves){0});
}

void journal_flush(struct cycle *cycle)
{
    struct controller *controller = cycle->controller;
    save_state(controller);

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
    logbook_save(cycle);
}
