#include "gate.h"

#include <glib.h>

#include "respread/kube_marks.h"
#include "respread/kube_nomination.h"

/* The store stands still while a wave is made, so an older wave is planned again. */
#define LIFE_MS (5 * SECOND_MS)
/* The scheduler learns of a taint through a watch, and nothing shows when it has. */
#define SCHEDULER_LAG_MS 500
#define ATTEMPTS 3
/* A released pod's deadline is this long after its cycle's, for the last writes and for clocks that
 * differ. */
#define RELEASE_SLACK_MS MINUTE_MS
/* How long the writes of one gate may wait for Kubernetes' controllers, and how often they look. */
#define CONTROLLER_LAG_MS (2 * SECOND_MS)
#define LOOK_EVERY_MS 200

struct gate gate_open(struct cycle *cycle)
{
    return (struct gate){
        .cycle = cycle, .pool = pool_new(), .lapses_ms = clock_steady_ms() + LIFE_MS};
}

void gate_close(struct gate *gate)
{
    pool_free(gate->pool);
}

static struct kube *kube_of(const struct gate *gate)
{
    return gate->cycle->controller->kube;
}

static enum reply check_pause(struct gate *gate, const char *namespace, struct error *why)
{
    const void *object;
    if (!kube_get(kube_of(gate), gate->pool, KIND_NAMESPACE, "", namespace, &object, why))
        return REPLY_TROUBLE;
    const struct meta *meta = object;
    if (!meta || !text_eq(labels_get(meta->annotations, ANNOTATION_PAUSED), "true"))
        return REPLY_DONE;
    error_format(why, ERROR_CANCELLED, "namespace %s is annotated " ANNOTATION_PAUSED, namespace);
    return REPLY_PAUSED;
}

static bool is_open(struct gate *gate, struct error *why)
{
    const struct informer *informer = gate->cycle->controller->informer;
    const char *interruption = cycle_interruption(gate->cycle);
    if (interruption)
        return error_set(why, ERROR_CANCELLED, "%s", interruption);
    gate->lapsed = clock_steady_ms() >= gate->lapses_ms;
    if (gate->lapsed)
        return error_set(why, ERROR_NETWORK, "the plan went stale before it could be carried out");
    return !informer || informer_fresh(informer, why);
}

/* The checks that send nothing come last, so that no wait lies between them and the write. */
enum reply gate_check(struct gate *gate, const char *namespace, struct error *why)
{
    const char *own = gate->cycle->controller->own_namespace;
    enum reply answer = check_pause(gate, namespace, why);
    if (answer == REPLY_DONE && !text_eq(own, namespace))
        answer = check_pause(gate, own, why);
    EACH (other, gate->cycle->installations.namespaces)
        if (answer == REPLY_DONE)
            answer = check_pause(gate, *other, why);
    if (answer != REPLY_DONE)
        return answer;
    return kube_await_turn(kube_of(gate), why) && is_open(gate, why) ? REPLY_DONE : REPLY_TROUBLE;
}

static enum reply answer_to(const struct eviction_result *result)
{
    static const enum reply answers[] = {
        [EVICTION_ACCEPTED] = REPLY_DONE,
        [EVICTION_GONE] = REPLY_GONE,
        [EVICTION_REPLACED] = REPLY_GONE,
        [EVICTION_BUDGET] = REPLY_BUDGET,
        [EVICTION_SEVERAL_BUDGETS] = REPLY_BUDGET,
        [EVICTION_NAMESPACE_TERMINATING] = REPLY_NAMESPACE_CLOSED,
        [EVICTION_NAMESPACE_MANAGED] = REPLY_NAMESPACE_CLOSED,
        [EVICTION_DENIED] = REPLY_REFUSED,
        [EVICTION_UNAUTHORIZED] = REPLY_TROUBLE,
        [EVICTION_THROTTLED] = REPLY_TROUBLE,
        [EVICTION_NOT_SENT] = REPLY_TROUBLE,
        [EVICTION_EVACUATING] = REPLY_EVACUATING,
        [EVICTION_UNKNOWN] = REPLY_IN_DOUBT,
    };
    return answers[result->answer];
}

/* An HTTP status means that the server is done with the request, unless it is a proxy's. */
static bool is_final(const struct eviction_result *result)
{
    return result->error.status == 500 || result->error.status == 503;
}

/* After an answer that said nothing: looks at the pod, and asks again while it is still there,
 * which the UID precondition makes harmless. The answer stays unknown while a request may yet be
 * carried out, and the pod then counts as going. */
static void resolve_doubt(struct gate *gate, const struct eviction *eviction,
                          struct eviction_result *result)
{
    bool all_final = is_final(result);
    struct error ignored;
    for (int attempt = 1;; attempt++) {
        const void *object;
        if (!kube_get(kube_of(gate), gate->pool, KIND_POD, eviction->namespace, eviction->name,
                      &object, &ignored))
            return;
        const struct meta *now = object;
        if (!now || now->deleted_ms || !text_eq(now->uid, eviction->uid)) {
            result->answer = EVICTION_ACCEPTED;
            return;
        }
        if (attempt == ATTEMPTS || gate_check(gate, eviction->namespace, &ignored) != REPLY_DONE)
            break;
        struct eviction_result again;
        kube_evict(kube_of(gate), eviction, &again);
        enum reply answer = answer_to(&again);
        if (answer == REPLY_DONE || answer == REPLY_EVACUATING || reply_refuses(answer)) {
            *result = again;
            return;
        }
        all_final &= again.answer != EVICTION_UNKNOWN || is_final(&again);
    }
    if (all_final)
        result->answer = EVICTION_DENIED;
}

static struct eviction eviction_of(const struct gate *gate, const struct pod *pod,
                                   const char *reason)
{
    const struct policy_set *policies = gate->cycle->policies;
    return (struct eviction){.namespace = pod->meta.namespace,
                             .name = pod->meta.name,
                             .uid = pod->meta.uid,
                             .grace_seconds =
                                 policies ? policy_grace_seconds(policies, pod) : UNSET,
                             .reason = reason};
}

static enum reply wrote(struct gate *gate, enum reply answer)
{
    gate->cycle->writes += answer == REPLY_DONE;
    if (answer <= REPLY_IN_DOUBT)
        gate->cycle->controller->not_before_ms = clock_steady_ms() + INFORMER_LAG_MS;
    return answer;
}

static enum reply evict(struct gate *gate, const struct pod *pod, const char *reason,
                        struct error *why)
{
    const struct eviction eviction = eviction_of(gate, pod, reason);
    struct eviction_result result;
    kube_evict(kube_of(gate), &eviction, &result);
    if (result.answer == EVICTION_UNKNOWN)
        resolve_doubt(gate, &eviction, &result);
    *why = result.error;
    return wrote(gate, answer_to(&result));
}

enum reply gate_evict(struct gate *gate, const struct pod *pod, const char *reason,
                      struct error *why)
{
    enum reply answer = gate_check(gate, pod->meta.namespace, why);
    return answer == REPLY_DONE ? evict(gate, pod, reason, why) : answer;
}

/* Sleeps for a moment, unless the gate has waited long enough. */
static bool wait_for_controllers(struct gate *gate)
{
    if (gate->waited_ms >= CONTROLLER_LAG_MS)
        return false;
    g_usleep((gulong)LOOK_EVERY_MS * 1000);
    gate->waited_ms += LOOK_EVERY_MS;
    return true;
}

/* A budget's status may have yet to count the new pod. Without the right to evict, there may still
 * be the right to give the old pod back. */
enum reply gate_evict_surplus(struct gate *gate, const struct pod *pod, const char *reason,
                              struct error *why)
{
    enum reply answer;
    do
        answer = evict(gate, pod, reason, why);
    while (answer == REPLY_BUDGET && wait_for_controllers(gate));
    return answer == REPLY_EVACUATING || (answer == REPLY_TROUBLE && why->status == 403)
               ? REPLY_REFUSED
               : answer;
}

enum reply gate_try_eviction(struct gate *gate, const struct pod *pod, const char *reason,
                             struct error *why)
{
    struct eviction eviction = eviction_of(gate, pod, reason);
    struct eviction_result result;
    eviction.dry_run = true;
    kube_evict(kube_of(gate), &eviction, &result);
    *why = result.error;
    if (result.answer == EVICTION_UNKNOWN)
        return is_final(&result) ? REPLY_REFUSED : REPLY_TROUBLE;
    return answer_to(&result);
}

enum reply gate_reply_to_failure(const struct error *why)
{
    bool passing = why->kind == ERROR_NETWORK || why->kind == ERROR_CANCELLED ||
                   why->status == 401 || why->status == 429 || why->status > 500;
    return passing ? REPLY_TROUBLE : REPLY_REFUSED;
}

static enum reply answer_to_mark(enum mark_result result, const struct error *why)
{
    if (result != MARK_REFUSED)
        return result == MARK_DONE ? REPLY_DONE : result == MARK_GONE ? REPLY_GONE : REPLY_IN_DOUBT;
    return gate_reply_to_failure(why);
}

static enum reply answer_to_trial(enum mark_result result, const struct error *why)
{
    return result == MARK_UNKNOWN ? REPLY_TROUBLE : answer_to_mark(result, why);
}

/* No release outlasts the cycle that made it. */
static int64_t release_deadline_ms(const struct gate *gate)
{
    return clock_wall_ms() + (gate->cycle->deadline_ms - clock_steady_ms()) + RELEASE_SLACK_MS;
}

static const struct meta *controller_of(const struct gate *gate, const struct meta *meta,
                                        enum kind kind)
{
    const struct owner_reference *owner = meta ? meta_controller(meta) : NULL;
    const struct meta *found = owner ? store_find(gate->cycle->controller->cluster.store, kind,
                                                  meta->namespace, owner->name)
                                     : NULL;
    return found && found->uid == owner->uid ? found : NULL;
}

static struct mark_terms terms_of(const struct gate *gate, bool dry_run)
{
    return (struct mark_terms){gate->cycle->controller->installation, clock_wall_ms(),
                               release_deadline_ms(gate), dry_run};
}

static enum mark_result release(struct gate *gate, const struct pod *pod, bool dry_run,
                                struct error *why)
{
    const struct meta *deployment =
        controller_of(gate, controller_of(gate, &pod->meta, KIND_REPLICA_SET), KIND_DEPLOYMENT);
    return kube_release_pod(kube_of(gate), pod, deployment, terms_of(gate, dry_run), why);
}

enum reply gate_release(struct gate *gate, const struct pod *pod, struct error *why)
{
    enum reply answer = gate_check(gate, pod->meta.namespace, why);
    return answer == REPLY_DONE ? wrote(gate, answer_to_mark(release(gate, pod, false, why), why))
                                : answer;
}

enum reply gate_try_release(struct gate *gate, const struct pod *pod, struct error *why)
{
    return answer_to_trial(release(gate, pod, true, why), why);
}

void gate_extend_release(struct gate *gate, const struct pod *released)
{
    struct error ignored;
    (void)kube_extend_release(kube_of(gate), released, release_deadline_ms(gate), &ignored);
}

enum reply gate_restore(struct gate *gate, const struct pod *released,
                        const struct meta *replica_set, struct error *why)
{
    enum mark_result result = kube_restore_pod(kube_of(gate), released, replica_set, false, why);
    return wrote(gate, answer_to_mark(result, why));
}

enum reply gate_try_restore(struct gate *gate, const struct pod *released,
                            const struct meta *replica_set, struct error *why)
{
    const struct meta *meta = &released->meta;
    enum reply answer =
        answer_to_trial(kube_restore_pod(kube_of(gate), released, replica_set, true, why), why);
    if (answer != REPLY_DONE)
        return answer;
    const struct pod *stored =
        store_find(gate->cycle->controller->cluster.store, KIND_POD, meta->namespace, meta->name);
    const void *now;
    if (!kube_get(kube_of(gate), gate->pool, KIND_POD, meta->namespace, meta->name, &now, why))
        return REPLY_TROUBLE;
    if (now && (pod_is_ready(now) || !stored || !pod_is_ready(stored)))
        return REPLY_DONE;
    error_format(why, ERROR_NETWORK, "%s/%s is no longer Ready, which the watch has yet to show",
                 meta->namespace, meta->name);
    return REPLY_TROUBLE;
}

void gate_clear_deletion_cost(struct gate *gate, const struct pod *pod)
{
    const char *own = labels_get(pod->meta.annotations, ANNOTATION_DELETION_COST);
    struct error ignored;
    (void)kube_set_deletion_cost(kube_of(gate), pod,
                                 text_eq(own, LOWEST_DELETION_COST) ? NULL : own, &ignored);
}

static bool is_going(struct gate *gate, const struct pod *pod)
{
    const void *object;
    struct error ignored;
    if (!kube_get(kube_of(gate), gate->pool, KIND_POD, pod->meta.namespace, pod->meta.name, &object,
                  &ignored))
        return false;
    const struct meta *now = object;
    return !now || now->deleted_ms;
}

/* The cost is taken off again if the pod stays after all. */
enum reply gate_restore_in_place_of(struct gate *gate, const struct pod *released,
                                    const struct meta *replica_set, const struct pod *surplus,
                                    struct error *why)
{
    enum mark_result result =
        kube_set_deletion_cost(kube_of(gate), surplus, LOWEST_DELETION_COST, why);
    if (result == MARK_REFUSED)
        return answer_to_mark(result, why);
    enum reply answer =
        result == MARK_UNKNOWN ? REPLY_IN_DOUBT : gate_restore(gate, released, replica_set, why);
    gate->waited_ms = 0;
    while (answer == REPLY_DONE && !is_going(gate, surplus) && wait_for_controllers(gate))
        continue;
    gate_clear_deletion_cost(gate, surplus);
    return answer;
}

/* The time that this takes is no reason to plan again. */
static void let_scheduler_see(struct gate *gate, int64_t began_ms)
{
    if (!controller_stopping(gate->cycle->controller))
        g_usleep((gulong)SCHEDULER_LAG_MS * 1000);
    gate->lapses_ms += clock_steady_ms() - began_ms;
}

enum reply gate_cordon(struct gate *gate, struct texts nodes, struct error *why)
{
    int64_t began_ms = clock_steady_ms();
    enum reply answer = gate_check(gate, gate->cycle->controller->own_namespace, why);
    for (size_t i = 0; answer == REPLY_DONE && i < nodes.count; i++) {
        enum mark_result result = kube_cordon(kube_of(gate), nodes.items[i], why);
        answer = result == MARK_GONE ? REPLY_DONE : answer_to_mark(result, why);
        if (answer != REPLY_DONE)
            error_prefix(why, "cordon %s%s", nodes.items[i],
                         i ? " (those before it stay cordoned)" : "");
    }
    if (answer == REPLY_DONE)
        let_scheduler_see(gate, began_ms);
    return answer;
}

enum reply gate_steer(struct gate *gate, const char *namespace, struct texts nodes,
                      struct error *why)
{
    int64_t began_ms = clock_steady_ms();
    enum reply answer = gate_check(gate, namespace, why);
    struct texts tried = {nodes.items, 0};
    while (answer == REPLY_DONE && tried.count < nodes.count) {
        enum mark_result result =
            kube_add_steering(kube_of(gate), nodes.items[tried.count], terms_of(gate, false), why);
        answer = answer_to_mark(result, why);
        tried.count += result != MARK_REFUSED;
    }
    if (answer == REPLY_DONE)
        let_scheduler_see(gate, began_ms);
    else
        gate_unsteer(gate, tried);
    return answer == REPLY_IN_DOUBT ? REPLY_TROUBLE : answer;
}

enum reply gate_try_steering(struct gate *gate, const char *node, struct error *why)
{
    return answer_to_trial(kube_add_steering(kube_of(gate), node, terms_of(gate, true), why), why);
}

void gate_renew_steering(struct gate *gate, struct texts nodes)
{
    const struct controller *controller = gate->cycle->controller;
    struct error ignored;
    EACH (name, nodes)
        (void)kube_renew_steering(kube_of(gate), *name, controller->installation, clock_wall_ms(),
                                  &ignored);
}

bool gate_unsteer_lapsed(struct gate *gate, const struct node *node, const char *installation)
{
    struct error ignored;
    return kube_mark_has_lapsed(kube_of(gate), &node->meta, clock_wall_ms()) &&
           kube_remove_steering(kube_of(gate), node->meta.name, installation, &ignored) ==
               MARK_DONE;
}

static bool lift(struct gate *gate, const char *node, struct error *why)
{
    enum mark_result result =
        kube_remove_steering(kube_of(gate), node, gate->cycle->controller->installation, why);
    return result == MARK_DONE || result == MARK_GONE;
}

void gate_unsteer(struct gate *gate, struct texts nodes)
{
    int64_t began_ms = clock_steady_ms();
    struct error ignored;
    EACH (node, nodes)
        if (!lift(gate, *node, &ignored))
            VEC_PUSH(&gate->cycle->arena, &gate->cycle->tainted, *node);
    if (nodes.count)
        let_scheduler_see(gate, began_ms);
}

bool gate_unsteer_rest(struct gate *gate, struct error *why)
{
    struct cycle *cycle = gate->cycle;
    size_t kept = 0;
    for (size_t i = 0; i < cycle->tainted.count; i++)
        if (!lift(gate, cycle->tainted.items[i], why))
            cycle->tainted.items[kept++] = cycle->tainted.items[i];
    cycle->tainted.count = kept;
    return !kept;
}

bool gate_lift_left_over(struct gate *gate, const struct pod *gated, struct error *why)
{
    bool lifted = kube_lift_gate(kube_of(gate), &gated->meta, why);
    if (lifted)
        (void)wrote(gate, REPLY_DONE);
    return lifted;
}
