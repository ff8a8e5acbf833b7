#include "track.h"

#include "../judge/checks/brakes.h"
#include "assume.h"
#include "evidence.h"
#include "proof.h"
#include "stuck.h"
#include "writes.h"

/* How long one of Kubernetes' own controllers may take to create a pod that is due. */
#define CREATION_MS (10 * SECOND_MS)
/* How long an eviction whose answer was lost may take to show. */
#define DOUBT_MS (10 * SECOND_MS)
/* How long the scheduler may take to try a Pending pod again, once there is room. */
#define RETRY_MS (30 * SECOND_MS)

/* One look at one step. */
struct look {
    struct view *view;
    struct ledger *ledger;
    const struct store *store;
    struct attempt *attempt;
    struct offspring offspring;
    const struct pod *old; /* these two are NULL if the store has none */
    const struct pod *replacement;
};

/* How a step ends. */
struct ending {
    enum outcome outcome; /* OUTCOME_PLANNED while it goes on */
    const char *note;
};
#define GOES_ON ((struct ending){OUTCOME_PLANNED, NULL})
#define ENDS(look, outcome, ...)                                                                   \
    ((struct ending){outcome, arena_printf((look)->view->cycle_arena, __VA_ARGS__)})

static int64_t since(const struct look *look, int64_t then_ms)
{
    return look->view->now_ms - then_ms;
}

static int64_t timeout_ms(const struct look *look)
{
    return view_cluster_policy(look->view)->replacement_timeout_ms;
}

static bool is_late(const struct look *look)
{
    return since(look, look->attempt->move->started_ms) >= timeout_ms(look);
}

static bool is_released(const struct pod *pod)
{
    return labels_get(pod->meta.labels, LABEL_RELEASED);
}

static bool old_pod_stands(const struct look *look)
{
    return look->old && !look->old->meta.deleted_ms;
}

static const struct view *current_view(const struct look *look)
{
    assume_moves(look->view, look->ledger);
    return look->view;
}

/* What others have changed that the prediction rested on, or NULL. */
static const char *others_doing(const struct look *look)
{
    const char *change = evidence_disturbance(current_view(look), look->attempt, &look->offspring,
                                              look->replacement->node_name);
    return change ? change
                  : evidence_intrusion(look->store, look->attempt, look->replacement->node_name);
}

static struct ending miss_unless_disturbed(const struct look *look, struct ending miss)
{
    const char *change = others_doing(look);
    return change ? ENDS(look, OUTCOME_SUPERSEDED, "%s, but %s", miss.note, change) : miss;
}

/* When the owner should have created the replacement; 0 if that cannot be told. A Job waits after a
 * failure, nothing is known of an operator, and a StatefulSet lets an earlier pod last for its
 * minReadySeconds. */
static int64_t creation_due_ms(const struct look *look)
{
    const struct attempt *attempt = look->attempt;
    const struct owner *owner = look->offspring.owner;
    int64_t due_ms = attempt->move->replaced_after ? attempt->gone_ms : attempt->move->started_ms;
    if (!owner || owner->meta.kind == KIND_JOB || !due_ms)
        return 0;
    due_ms = MAX(due_ms, ledger_owner_excused_ms(look->ledger, attempt));
    return due_ms +
           (owner_is_ordered(owner) ? MIN(owner->min_ready_seconds, INT32_MAX) * SECOND_MS : 0);
}

/* Whether the step has gone unwatched for so long, as it does while the API server is away. */
static bool was_away(const struct look *look, int64_t for_ms)
{
    return since(look, MAX(look->ledger->looked_ms, look->attempt->move->started_ms)) >= for_ms;
}

static bool eviction_is_unseen(const struct look *look)
{
    return look->attempt->in_doubt && look->attempt->method == METHOD_EVICT && old_pod_stands(look);
}

/* It might still be carried out, so no sibling goes in this cycle. */
static struct ending await_lost_eviction(const struct look *look)
{
    struct attempt *attempt = look->attempt;
    if (was_away(look, DOUBT_MS))
        ledger_excuse_owner(look->ledger, attempt, look->view->now_ms);
    if (since(look, MAX(attempt->move->started_ms,
                        ledger_owner_excused_ms(look->ledger, attempt))) < DOUBT_MS)
        return GOES_ON;
    attempt->move->evicted_ms = 0;
    ledger_see_gone(look->ledger, attempt, look->view->now_ms);
    ledger_refuse_workload(look->ledger, attempt,
                           HOLD_WITH(EVICTION_LOST, .texts = {attempt->pod->meta.name}));
    return (struct ending){OUTCOME_REFUSED, "its eviction went unanswered, and the pod runs on"};
}

static struct ending await_creation(const struct look *look)
{
    struct attempt *attempt = look->attempt;
    const char *unwanted = evidence_unwanted(attempt, &look->offspring);
    if (unwanted)
        return (struct ending){OUTCOME_SUPERSEDED, unwanted};
    /* When the API server was away, it was away for the owner too. */
    bool waits = evidence_awaits_earlier_pod(attempt, &look->offspring);
    if (waits || was_away(look, CREATION_MS))
        ledger_excuse_owner(look->ledger, attempt, look->view->now_ms);
    if (waits && is_late(look))
        return (struct ending){OUTCOME_SUPERSEDED, "its StatefulSet waits for an earlier pod"};
    int64_t due_ms = creation_due_ms(look);
    bool refused = owner_fails_to_create(look->offspring.owner),
         overdue = due_ms && since(look, due_ms) >= CREATION_MS;
    if (!refused && !overdue && !is_late(look))
        return GOES_ON;
    if (attempt_is_surging(attempt) && !is_released(look->old))
        return (struct ending){OUTCOME_UNDONE, "the pod is not released after all"};
    attempt->move->creation_failed = refused || overdue || !attempt->leaving;
    if (refused)
        return (struct ending){
            OUTCOME_NOT_CREATED,
            "its owner fails to create the replacement; kubectl describe says why"};
    return ENDS(look, OUTCOME_NOT_CREATED, "no replacement was created within %s%s",
                clock_duration(overdue ? CREATION_MS : timeout_ms(look)).text,
                attempt->move->creation_failed ? "" : "; the old pod is still there");
}

/* The rules are not asked again: a node that the prediction did not call good is no success. */
static struct ending gone_astray(const struct look *look)
{
    const char *node = look->replacement->node_name, *change = others_doing(look);
    return change
               ? ENDS(look, OUTCOME_SUPERSEDED, "the replacement went to %s, but %s", node, change)
               : ENDS(look, OUTCOME_NO_BETTER, "the replacement went to %s, which is no better",
                      node);
}

/* A replacement that waited for a new node may take any other that is fit. */
static bool is_good(const struct look *look, const char *node)
{
    const struct attempt *attempt = look->attempt;
    return evidence_was_good(attempt, node) ||
           (attempt->prediction.for_autoscaler && !text_eq(node, attempt->move->from) &&
            evidence_is_open(current_view(look), attempt, node));
}

static struct ending await_binding(const struct look *look)
{
    const struct pod *pod = look->replacement;
    struct attempt *attempt = look->attempt;
    bool as_nominated =
        text_eq(pod->nominated_node, attempt->move->step.steered_to) && !pod_is_unschedulable(pod);
    if (!as_nominated && evidence_preempts(look->store, pod))
        return miss_unless_disturbed(look, ENDS(look, OUTCOME_PREEMPTED,
                                                "the replacement is preempting on %s",
                                                pod->nominated_node));
    if (!text_empty(pod->node_name)) {
        attempt->phase = ATTEMPT_BOUND;
        attempt->move->landed_on = pod->node_name;
        return is_good(look, pod->node_name) ? GOES_ON : gone_astray(look);
    }
    if (is_late(look))
        return miss_unless_disturbed(look, ENDS(look, OUTCOME_PENDING,
                                                "the replacement was still Pending after %s",
                                                clock_duration(timeout_ms(look)).text));
    const char *change = pod_is_unschedulable(pod) && !attempt->prediction.for_autoscaler
                             ? others_doing(look)
                             : NULL;
    return change ? ENDS(look, OUTCOME_SUPERSEDED, "the replacement is Pending, but %s", change)
                  : GOES_ON;
}

static struct ending await_readiness(const struct look *look)
{
    struct attempt *attempt = look->attempt;
    const struct pod *pod = look->replacement;
    /* Nobody was watching, so it may have been Ready before each restart. */
    if (attempt->taken_up && evidence_restarts(pod))
        return (struct ending){
            OUTCOME_CRASHED, "the replacement has restarted since an earlier run began the surge"};
    if (pod_is_ready(pod) || pod->phase == PHASE_SUCCEEDED) {
        attempt->phase = ATTEMPT_READY;
        attempt->readiness = evidence_readiness(pod, look->view->now_ms);
    }
    attempt->failing = attempt->phase != ATTEMPT_READY && evidence_failing(pod);
    if (attempt->phase == ATTEMPT_READY || (pod->phase != PHASE_FAILED && !is_late(look)))
        return GOES_ON;
    if (evidence_lost_its_node(look->store, pod))
        return (struct ending){OUTCOME_SUPERSEDED, "the replacement lost its node"};
    if (pod->phase == PHASE_FAILED && !text_empty(pod->reason))
        return ENDS(look, OUTCOME_NOT_READY, "the kubelet of %s rejected the replacement: %s%s%s",
                    pod->node_name, pod->reason, text_empty(pod->message) ? "" : ": ",
                    text_empty(pod->message) ? "" : pod->message);
    if (pod->phase == PHASE_FAILED)
        return (struct ending){OUTCOME_NOT_READY, "the replacement failed before it was Ready"};
    return ENDS(look, OUTCOME_NOT_READY, "the replacement was not Ready within %s",
                clock_duration(timeout_ms(look)).text);
}

static struct ending check_standing(const struct look *look)
{
    const char *crash = evidence_crash(look->store, look->replacement, look->attempt->readiness);
    if (crash)
        return ENDS(look, OUTCOME_CRASHED, "the replacement %s after %s", crash,
                    clock_duration(since(look, look->attempt->readiness.seen_ms)).text);
    if (!pod_is_ready(look->replacement) && look->replacement->phase != PHASE_SUCCEEDED)
        return (struct ending){OUTCOME_SUPERSEDED,
                               "the replacement has completed, or lost its node"};
    return GOES_ON;
}

/* A workload that was scaled up meanwhile needs the old pod until its further ones are Ready. */
static bool can_spare_old_pod(const struct look *look)
{
    const struct baseline *baseline = &look->attempt->baseline;
    int64_t wants = sched_owner_wants(look->offspring.owner);
    return look->offspring.ready >=
           MIN(wants, baseline->ready + MAX(0, wants - sched_owner_wants(baseline->owner)));
}

static struct ending await_proof(const struct look *look)
{
    struct attempt *attempt = look->attempt;
    struct ending ending = check_standing(look);
    int64_t left_ms =
        proof_ms(look->view, look->ledger, attempt) - since(look, attempt->readiness.seen_ms);
    if (ending.outcome || left_ms > 0)
        return ending;
    if (!attempt_is_surging(attempt)) {
        attempt->phase = ATTEMPT_MOVED;
    } else if (can_spare_old_pod(look)) {
        attempt->proven_ms = attempt->proven_ms ? attempt->proven_ms : look->view->now_ms;
        attempt->phase = ATTEMPT_PROVEN;
    } else if (-left_ms >= timeout_ms(look)) {
        return (struct ending){OUTCOME_UNDONE,
                               "the workload has too few Ready pods to spare the old one"};
    }
    return GOES_ON;
}

/* The room is there once every pod that the command took from the node is gone. */
static struct ending await_served_pod(const struct look *look)
{
    const struct attempt *attempt = look->attempt;
    const struct meta *meta = attempt->serves ? &attempt->serves->meta : NULL;
    const struct pod *served =
        meta ? evidence_find_pod(look->store, meta->namespace, meta->name, meta->uid) : NULL;
    if (!served || served->meta.deleted_ms || !text_empty(served->node_name) ||
        evidence_waiting_twins(look->store, served) < attempt->baseline.waiting)
        return (struct ending){OUTCOME_LANDED, NULL};
    bool room_is_there = !attempt->leaving && since(look, attempt->gone_ms) >= RETRY_MS;
    EACH_POINTER (other, look->ledger->in_flight)
        room_is_there &= !other->leaving || attempt_source(other) != attempt_source(attempt);
    if (!room_is_there && since(look, attempt->move->evicted_ms) < timeout_ms(look) + RETRY_MS)
        return GOES_ON;
    return ENDS(look, OUTCOME_NOT_PLACED, "%s/%s is still Pending, though room was made for it",
                meta->namespace, meta->name);
}

/* It is not given back, since the eviction might still follow and leave neither pod. */
static struct ending await_released_pod(const struct look *look)
{
    struct move *move = look->attempt->move;
    if (since(look, move->evicted_ms) < DOUBT_MS)
        return GOES_ON;
    move->evicted_ms = 0;
    return (struct ending){OUTCOME_RELEASED,
                           "its eviction went unanswered, so the next cycle finishes the surge"};
}

/* The workload's other steps see to their own pods. */
static bool has_recovered(const struct look *look)
{
    const struct attempt *attempt = look->attempt;
    const struct offspring offspring =
        evidence_offspring(look->store, look->ledger->in_flight, attempt);
    int64_t had = ledger_ready_before(look->ledger, attempt->namespace, attempt->workload),
            others = ledger_unsettled(look->ledger, attempt->namespace, attempt->workload) - 1;
    return offspring.owner_gone ||
           offspring.ready + others >=
               (offspring.owner ? MIN(had, sched_owner_wants(offspring.owner)) : had);
}

static struct ending await_recovery(const struct look *look)
{
    const char *note = look->attempt->move->note;
    if (has_recovered(look))
        return (struct ending){OUTCOME_SUPERSEDED, note};
    return since(look, look->attempt->superseded_ms) >= timeout_ms(look)
               ? ENDS(look, OUTCOME_NOT_READY, "%s, and no other was Ready within %s", note,
                      clock_duration(timeout_ms(look)).text)
               : GOES_ON;
}

/* What calls a surge off, whatever its new pod does. */
static struct ending check_surge_stands(const struct look *look)
{
    struct hold stop = brakes_stop(look->view, look->attempt->namespace, look->attempt->for_drain);
    if (!old_pod_stands(look))
        return (struct ending){OUTCOME_SUPERSEDED, "someone else removed the old pod"};
    if (look->offspring.owner_gone)
        return (struct ending){OUTCOME_SUPERSEDED, "its owner was deleted"};
    /* The watch shows a release before any pod that follows from it. */
    if (look->attempt->phase >= ATTEMPT_BOUND && !is_released(look->old))
        return (struct ending){OUTCOME_SUPERSEDED, "someone else gave the old pod back"};
    if (look->attempt->phase >= ATTEMPT_BOUND && look->replacement &&
        !evidence_is_open(current_view(look), look->attempt, look->attempt->move->landed_on))
        return (struct ending){
            OUTCOME_SUPERSEDED,
            "the new pod's node was cordoned or tainted, or is no longer fit for it"};
    if (stop.cause)
        return (struct ending){OUTCOME_UNDONE, hold_words(stop, view_pool(look->view))};
    if (evidence_rollout(look->store, look->attempt))
        return (struct ending){OUTCOME_UNDONE, "a rollout began, or the Deployment was paused"};
    if (pod_asks_to_stay(look->old, look->view->now_ms).annotation &&
        !pod_asks_to_stay(look->attempt->pod, look->attempt->move->started_ms).annotation)
        return (struct ending){OUTCOME_UNDONE, "the old pod has asked not to be disrupted"};
    return GOES_ON;
}

/* How the first pod of a new template fares is the rollout's doing. */
static bool is_of_a_rollout(const struct look *look)
{
    static const char key[] = "controller-revision-hash";
    return look->replacement && evidence_rollout(look->store, look->attempt) &&
           labels_get(look->replacement->meta.labels, key) !=
               labels_get(look->attempt->pod->meta.labels, key);
}

static struct ending advance(const struct look *look)
{
    switch (look->attempt->phase) {
    case ATTEMPT_STARTED:
        return await_creation(look);
    case ATTEMPT_CREATED:
        return await_binding(look);
    case ATTEMPT_BOUND:
        return await_readiness(look);
    case ATTEMPT_READY:
        return await_proof(look);
    case ATTEMPT_MOVED:
        return look->attempt->method == METHOD_SURGE && old_pod_stands(look)
                   ? await_released_pod(look)
                   : await_served_pod(look);
    case ATTEMPT_RECOVERING:
        return await_recovery(look);
    case ATTEMPT_UNDONE:
        return (struct ending){look->attempt->undone_as, look->attempt->move->note};
    default:
        return GOES_ON;
    }
}

static struct ending follow(const struct look *look)
{
    struct attempt *attempt = look->attempt;
    if (eviction_is_unseen(look))
        return await_lost_eviction(look);
    if (!attempt->predicted)
        return (struct ending){OUTCOME_REMOVED, NULL};
    struct ending ending = attempt_is_surging(attempt) ? check_surge_stands(look) : GOES_ON;
    if (ending.outcome)
        return ending;
    if (attempt->phase >= ATTEMPT_BOUND && attempt->phase < ATTEMPT_MOVED && is_of_a_rollout(look))
        return (struct ending){OUTCOME_SUPERSEDED, "the replacement is of a new revision"};
    if (attempt->phase > ATTEMPT_STARTED && attempt->phase < ATTEMPT_MOVED &&
        (!look->replacement || look->replacement->meta.deleted_ms))
        return (struct ending){OUTCOME_SUPERSEDED, "someone else removed the replacement"};
    /* It is proven anew at each look, for as long as the old pod's eviction is put off. */
    if (attempt->phase == ATTEMPT_PROVEN)
        attempt->phase = ATTEMPT_READY;
    for (enum attempt_phase was = ATTEMPT_PROPOSED; !ending.outcome && was != attempt->phase;) {
        was = attempt->phase;
        ending = advance(look);
    }
    return ending;
}

static void settle(const struct look *look, struct ending ending, struct moves *settled)
{
    struct attempt *attempt = look->attempt;
    look->view->outdated = true;
    attempt->move->note = ending.note;
    if (outcome_is_miss(ending.outcome) && attempt->phase != ATTEMPT_UNDONE)
        ledger_see_miss(look->ledger, attempt->move, ending.outcome, attempt->readiness,
                        look->view->now_ms);
    if (attempt_is_surging(attempt) && old_pod_stands(look)) {
        attempt->phase = ATTEMPT_UNDOING;
        attempt->undone_as = ending.outcome;
        return;
    }
    attempt->move->outcome = ending.outcome;
    /* Whoever drains goes on to the next node when this one is done. */
    if (attempt->for_drain && ending.outcome == OUTCOME_SUPERSEDED &&
        (attempt->move->evicted_ms || !old_pod_stands(look)) && !has_recovered(look)) {
        attempt->phase = ATTEMPT_RECOVERING;
        attempt->superseded_ms = look->view->now_ms;
        return;
    }
    if (ending.outcome == OUTCOME_RELEASED)
        ledger_refuse(look->ledger, attempt->pod, HOLD(STAYS_RELEASED));
    attempt->move->settled_ms = look->view->now_ms;
    ledger_settle(look->ledger, attempt, ending.outcome, look->view->now_ms);
    VEC_PUSH(NULL, settled, attempt->move);
}

static struct look look_at(struct view *view, struct ledger *ledger, struct attempt *attempt)
{
    const struct store *store = view->options->store;
    const struct move *move = attempt->move;
    struct look look = {view,
                        ledger,
                        store,
                        attempt,
                        .old = evidence_find_pod(store, attempt->namespace, attempt->pod->meta.name,
                                                 attempt->pod->meta.uid),
                        .replacement = evidence_find_pod(store, attempt->namespace,
                                                         move->replacement, move->replacement_uid)};
    if (attempt->predicted && (attempt_is_open(attempt) || attempt_is_surging(attempt)))
        look.offspring = evidence_offspring(store, ledger->in_flight, attempt);
    return look;
}

/* Until one is bound, the new pod that has fared best stands for the replacement. One that was seen
 * and is removed stays it, which ends the step. */
static void identify(const struct look *look)
{
    const struct pod *best = look->offspring.best;
    struct attempt *attempt = look->attempt;
    bool removed = attempt->phase == ATTEMPT_CREATED &&
                   (!look->replacement || look->replacement->meta.deleted_ms);
    if (!attempt_is_open(attempt) || !best || removed || eviction_is_unseen(look))
        return;
    attempt->move->replacement = best->meta.name;
    attempt->move->replacement_uid = best->meta.uid;
    ledger_see_created(look->ledger, attempt, look->view->now_ms);
}

/* An old pod that never goes is not waited for beyond the timeout. */
static void follow_old_pod(const struct look *look)
{
    struct attempt *attempt = look->attempt;
    if (!attempt->leaving || (look->old && !(attempt_is_settled(attempt) && is_late(look))))
        return;
    ledger_see_gone(look->ledger, attempt, look->view->now_ms);
    look->view->outdated |= old_pod_stands(look);
}

/* Every replacement is identified before any landing is judged, since that may build a view. */
void track_moves(struct view *view, struct ledger *ledger, struct moves *settled)
{
    proof_watch_landed(view, ledger, settled);
    EACH_POINTER (attempt, ledger->in_flight) {
        const struct look look = look_at(view, ledger, attempt);
        follow_old_pod(&look);
        identify(&look);
    }
    EACH_POINTER (attempt, ledger->in_flight) {
        const struct look look = look_at(view, ledger, attempt);
        struct ending ending = attempt_is_settled(attempt) ? GOES_ON : follow(&look);
        if (ending.outcome)
            settle(&look, ending, settled);
        proof_follow_probation(view, ledger, attempt, look.replacement);
    }
    size_t stuck = ledger->stuck.count;
    stuck_survey(view, ledger);
    view->outdated |= ledger->stuck.count != stuck;
    writes_apply_brakes(view, ledger);
    ledger->looked_ms = view->now_ms;
}
