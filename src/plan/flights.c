/* Moves in flight: making them in the view, and following them in the store. */
#include <stdlib.h>

#include "planner.h"

/* How long the status of a budget or a quota is given to catch up with the pods. */
#define STATUS_LAG_MS (10 * SECOND_MS)

enum acquaintance {
    STRANGER,
    ORIGINAL,
    MADE_IN_CYCLE
};

static int64_t *acquaintance(struct planner *planner, const struct pod *pod)
{
    return map_counter(&planner->known, MAP_KEY(pod->meta.uid));
}

bool flights_made(struct planner *planner, const struct pod_info *pod)
{
    if (planner->simulating || pod->simulated)
        return pod->simulated;
    return map_get(&planner->touched, MAP_KEY(pod->workload->namespace, pod->workload->title)) &&
           *acquaintance(planner, pod->pod) != ORIGINAL;
}

/* Notes the workload's present pods, so that the next new one can be taken for the replacement. */
static void meet_siblings(struct planner *planner, const struct workload *workload)
{
    void **touched = map_slot(&planner->touched, MAP_KEY(workload->namespace, workload->title));
    EACH_POINTER (pod, workload->pods)
        if (!pod->simulated && *acquaintance(planner, pod->pod) == STRANGER)
            *acquaintance(planner, pod->pod) = *touched ? MADE_IN_CYCLE : ORIGINAL;
    *touched = planner;
}

struct flight *flights_launch(struct planner *planner, const struct task *task,
                              struct pod_info *pod, const struct flight *judged)
{
    struct sched *sched = planner->sched;
    struct flight *flight = memory_alloc(1, sizeof *flight);
    struct landing *landing = &flight->landing;
    *flight = *judged;
    flight->old = pod;
    flight->open = flight->predicted;
    flight->leaving = pod->presence == PRESENCE_LIVE;
    landing_assume(planner, landing);
    flight->move = record_move(planner, task, pod, landing);
    VEC_PUSH(&planner->arena, &planner->plan.moves, flight->move);
    VEC_PUSH(NULL, &planner->flights, flight);
    wave_join(planner, flight);
    brakes_count(planner, flight->move, +1);
    task->record->emptiable = true;
    /* Several profiles may find one violation. It goes by the one that acts on it. */
    task->record->violation.profile = task->problem->rule->profile->name;
    if (!planner->simulating)
        meet_siblings(planner, pod->workload);
    if (landing->for_autoscaler) {
        planner->autoscaler_moves++;
        *map_slot(&planner->called_autoscaler,
                  MAP_KEY(pod->workload->namespace, pod->workload->title)) = planner;
    }
    EACH (rule, planner->rules)
        if (rule->strategy->moved)
            rule->strategy->moved(rule, task->problem, pod, landing->node, planner->wave);

    if (!flight->predicted && flight->leaving)
        landing->heir = sched_replacement(sched, pod);
    if (landing->heir)
        flight->heir_pod = *landing->heir->pod;
    sched_set(sched, pod, flight->leaving ? pod->node : NO_NODE,
              flight->leaving ? PRESENCE_TERMINATING : PRESENCE_ABSENT);
    if (landing->node != NO_NODE) {
        sched_set(sched, landing->heir, landing->node, PRESENCE_LIVE);
        sched_set_ready(sched, landing->heir, false);
    }
    if (task->problem->spread)
        flight->move->counts_after = record_counts(planner, task->problem->spread);
    return flight;
}

static void discard(struct flight *flight)
{
    arena_free(&flight->arena);
    free(flight);
}

void flights_free(struct planner *planner)
{
    EACH_POINTER (flight, planner->flights)
        discard(flight);
    free(planner->flights.items);
    planner->flights = (struct flights){0};
}

static void drop_those_over(struct planner *planner)
{
    size_t kept = 0;
    for (size_t i = 0; i < planner->flights.count; i++) {
        struct flight *flight = planner->flights.items[i];
        if (flight->settled && !flight->leaving)
            discard(flight);
        else
            planner->flights.items[kept++] = flight;
    }
    planner->flights.count = kept;
}

static void land_in_simulation(struct planner *planner, struct flight *flight)
{
    struct sched *sched = planner->sched;
    struct pod_info *heir = flight->landing.heir;
    if (flight->landing.node != NO_NODE) {
        sched_set_ready(sched, heir, true);
        if (!pod_is_ready(flight->move->pod))
            brakes_heal(planner, heir);
        flight->move->landed_on = node_name(planner, flight->landing.node);
    } else if (heir && !flight->predicted) {
        queue_serve(planner, heir);
    }
    if (heir)
        quota_simulate(planner, flight);
    sched_set(sched, flight->old, NO_NODE, PRESENCE_ABSENT);
    if (flight->leaving)
        queue_retry_stuck(planner, flight->old, flight->source, INT64_MIN);
    *(flight->predicted ? &planner->landed : &planner->removed) += 1;
    flight->settled = true;
    flight->open = flight->leaving = false;
}

void flights_land(struct planner *planner)
{
    EACH_POINTER (flight, planner->flights)
        land_in_simulation(planner, flight);
    planner->found_stale = true;
    drop_those_over(planner);
}

void planner_evicted(struct planner *planner, struct move *move, int64_t now_ms)
{
    move->outcome = OUTCOME_EVICTED;
    move->evicted_ms = planner->last_event_ms = now_ms;
}

static void call_off(struct planner *planner, struct move *move, enum outcome outcome)
{
    EACH_POINTER (flight, planner->flights) {
        if (flight->move != move)
            continue;
        flight->settled = true;
        flight->open = flight->leaving = false;
    }
    if (move->for_autoscaler) {
        planner->autoscaler_moves--;
        *map_slot(&planner->called_autoscaler, MAP_KEY(move->namespace, move->workload)) = NULL;
    }
    move->outcome = outcome;
    brakes_count(planner, move, -1);
    /* A node that has to give all or nothing must be judged anew. */
    ((struct record *)move->violation)->emptiable = false;
    planner->view_spoiled = true;
    drop_those_over(planner);
}

void planner_refused(struct planner *planner, struct move *move, enum hold_reason reason,
                     const char *message)
{
    struct hold hold = {.reason = reason,
                        .message = pool_text(store_pool(planner->options.store), message)};
    *map_slot(&planner->refusals, MAP_KEY(move->pod->meta.uid)) =
        arena_copy(&planner->arena, &hold, sizeof hold);
    move->note = hold.message;
    call_off(planner, move,
             reason == HOLD_BUDGET || reason == HOLD_REFUSED ? OUTCOME_REFUSED : OUTCOME_WITHDRAWN);
}

void planner_withdrawn(struct planner *planner, struct move *move)
{
    call_off(planner, move, OUTCOME_WITHDRAWN);
}

static const struct pod *find_pod(const struct planner *planner, const char *namespace,
                                  const char *name, const char *uid)
{
    const struct pod *pod = store_find(planner->options.store, KIND_POD, namespace, name);
    return pod && text_eq(pod->meta.uid, uid) ? pod : NULL;
}

static bool is_heir(struct planner *planner, const struct pod *pod, const struct pod *old)
{
    const struct owner_reference *ours = meta_controller(&old->meta),
                                 *theirs = meta_controller(&pod->meta);
    if (!ours || !theirs || ours->name != theirs->name || ours->kind != theirs->kind ||
        pod->meta.deleted_ms)
        return false;
    return (pod->meta.name == old->meta.name ||
            kind_find(ours->api_version, ours->kind) != KIND_STATEFUL_SET) &&
           *acquaintance(planner, pod) == STRANGER;
}

static const struct pod *find_heir(struct planner *planner, struct flight *flight)
{
    struct move *move = flight->move;
    if (flight->heir_uid)
        return find_pod(planner, move->namespace, move->replacement, flight->heir_uid);
    struct objects pods = store_list_in(planner->options.store, KIND_POD, move->namespace);
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (!is_heir(planner, pod, move->pod))
            continue;
        *acquaintance(planner, pod) = MADE_IN_CYCLE;
        flight->heir_uid = pod->meta.uid;
        move->replacement = pod->meta.name;
        return pod;
    }
    return NULL;
}

static int by_name(const void *name, const void *entry)
{
    return text_compare(name, *(const char *const *)entry);
}

/* No prediction covers a node that came later. One that an autoscaler was asked for will do. */
static bool is_better(const struct flight *flight, const char *node)
{
    const struct roster *roster = flight->roster;
    const char **found =
        bsearch(node, roster->names, (size_t)roster->count, sizeof *roster->names, by_name);
    return found ? bitset_has(flight->better, (int)(found - roster->names))
                 : flight->move->for_autoscaler || flight->move->restart;
}

struct news {
    enum outcome outcome; /* OUTCOME_EVICTED while there is none */
    const char *note;
};

static struct news overdue(struct planner *planner, const struct flight *flight,
                           const struct pod *heir)
{
    struct clock_text timeout =
        clock_duration(planner->options.policies->cluster.replacement_timeout_ms);
    const char *time = timeout.text;
    struct arena *arena = &planner->arena;
    if (!heir)
        return (struct news){
            OUTCOME_NOT_CREATED,
            arena_printf(arena, "no replacement was created within %s%s", time,
                         flight->leaving ? "; the evicted pod is still there" : "")};
    if (flight->open)
        return (struct news){
            OUTCOME_PENDING,
            arena_printf(arena, "the replacement was still Pending after %s", time)};
    return (struct news){OUTCOME_NOT_READY,
                         arena_printf(arena, "the replacement was not Ready within %s", time)};
}

static struct news follow(struct planner *planner, struct flight *flight)
{
    struct move *move = flight->move;
    if (!flight->predicted)
        return (struct news){OUTCOME_REMOVED, NULL};
    const struct pod *heir = find_heir(planner, flight);
    if (flight->heir_uid && (!heir || heir->meta.deleted_ms || pod_is_finished(heir))) {
        bool done = heir && heir->phase == PHASE_SUCCEEDED && is_better(flight, heir->node_name);
        return done ? (struct news){OUTCOME_LANDED, NULL}
                    : (struct news){OUTCOME_NOT_READY,
                                    "the replacement failed or was deleted before it was Ready"};
    }
    if (heir && flight->open && text_empty(heir->node_name) && !text_empty(heir->nominated_node))
        return (struct news){OUTCOME_PREEMPTED,
                             arena_printf(&planner->arena, "the replacement is preempting on %s",
                                          heir->nominated_node)};
    if (heir && !text_empty(heir->node_name)) {
        flight->open = false;
        move->landed_on = heir->node_name;
        if (!is_better(flight, heir->node_name))
            return (struct news){OUTCOME_NO_BETTER,
                                 arena_printf(&planner->arena,
                                              "the replacement went to %s, which is no better",
                                              heir->node_name)};
        if (pod_is_ready(heir))
            return (struct news){OUTCOME_LANDED, NULL};
    }
    bool late = planner->now_ms - move->evicted_ms >=
                planner->options.policies->cluster.replacement_timeout_ms;
    return late ? overdue(planner, flight, heir) : (struct news){OUTCOME_EVICTED, NULL};
}

static void settle(struct planner *planner, struct flight *flight, struct news news)
{
    struct move *move = flight->move;
    move->outcome = news.outcome;
    move->note = news.note;
    move->settled_ms = planner->last_event_ms = planner->now_ms;
    planner->view_spoiled |= flight->open || !flight->predicted;
    flight->settled = true;
    flight->open = false;
    planner->landed += news.outcome == OUTCOME_LANDED;
    planner->removed += news.outcome == OUTCOME_REMOVED;
    if (outcome_is_miss(news.outcome)) {
        planner->landed = 0;
        *map_slot(&planner->missed, MAP_KEY(move->namespace, move->workload)) = planner;
    }
    VEC_PUSH(NULL, &planner->answer, move);
}

struct moves planner_observe(struct planner *planner, int64_t now_ms)
{
    planner->now_ms = now_ms;
    planner->answer.count = 0;
    EACH_POINTER (flight, planner->flights) {
        const struct move *move = flight->move;
        bool given_up =
            now_ms - move->evicted_ms >= planner->options.policies->cluster.replacement_timeout_ms;
        if (flight->leaving &&
            (!find_pod(planner, move->namespace, move->pod->meta.name, move->pod->meta.uid) ||
             (flight->settled && given_up))) {
            flight->leaving = false;
            planner->last_event_ms = now_ms;
        }
        struct news news =
            flight->settled ? (struct news){OUTCOME_EVICTED, NULL} : follow(planner, flight);
        if (news.outcome != OUTCOME_EVICTED)
            settle(planner, flight, news);
    }
    drop_those_over(planner);
    return planner->answer;
}

struct moves planner_in_flight(struct planner *planner)
{
    planner->answer.count = 0;
    EACH_POINTER (flight, planner->flights)
        if (!flight->settled)
            VEC_PUSH(NULL, &planner->answer, flight->move);
    return planner->answer;
}

bool flights_may_change_things(const struct planner *planner)
{
    return planner->flights.count ||
           (!planner->simulating && planner->now_ms - planner->last_event_ms < STATUS_LAG_MS);
}

/* An evicted pod that is still terminating is worth waiting for only if it may be in someone's way.
 */
bool planner_awaits(const struct planner *planner)
{
    EACH_POINTER (flight, planner->flights)
        if (!flight->settled || planner->any_held)
            return true;
    return planner->any_waiting;
}
