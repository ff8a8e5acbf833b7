#include "evidence.h"

#include <stdlib.h>

#include "respread/clock.h"

const struct pod *evidence_find_pod(const struct store *store, const char *namespace,
                                    const char *name, const char *uid)
{
    const struct pod *pod = name ? store_find(store, KIND_POD, namespace, name) : NULL;
    return pod && text_eq(pod->meta.uid, uid) ? pod : NULL;
}

const struct pod *evidence_find_replacement(const struct store *store, const struct move *move)
{
    return evidence_find_pod(store, move->namespace, move->replacement, move->replacement_uid);
}

int64_t evidence_waiting_twins(const struct store *store, const struct pod *pod)
{
    struct objects pods = store_list_in(store, KIND_POD, pod->meta.namespace);
    int64_t waiting = 0;
    EACH (object, pods) {
        const struct pod *other = *object;
        waiting +=
            other->spec == pod->spec && text_empty(other->node_name) && !other->meta.deleted_ms;
    }
    return waiting;
}

static int64_t *held_by_others(const struct view *view, const struct attempt *attempt,
                               const char *name, struct arena *arena)
{
    const struct prediction *prediction = &attempt->prediction;
    size_t nodes = (size_t)view->nodes->count;
    if (!attempt->predicted ||
        (!prediction->contested && bitset_is_empty(prediction->crowded, nodes)))
        return NULL;
    const struct resource *resource = sched_resource(view->sched, name);
    int64_t *held = arena_copy(arena, resource->requested, nodes * sizeof *held);
    held[attempt->source] -= demand_of(attempt->old->demand, resource);
    return held;
}

struct baseline evidence_baseline(const struct view *view, const struct attempt *attempt,
                                  struct arena *arena)
{
    const struct workload *workload = attempt->old->workload;
    struct baseline baseline = {
        .siblings = uids_of(workload, attempt->move->replacement_uid, arena),
        .owner = sched_owner(attempt->old),
        .deployment = workload->deployment,
        .ready = workload->ready,
        .waiting =
            attempt->serves ? evidence_waiting_twins(view->options->store, attempt->serves) : 0,
        .closed = bitset_copy(arena, view->closed, (size_t)view->nodes->count),
        .cpu_milli = held_by_others(view, attempt, "cpu", arena),
        .memory_bytes = held_by_others(view, attempt, "memory", arena),
    };
    EACH_POINTER (pod, workload->pods) {
        if (pod == attempt->old || pod->presence != PRESENCE_LIVE)
            continue;
        if (text_empty(pod->pod->node_name))
            baseline.siblings_to_come |= !pod_is_unschedulable(pod->pod);
        else
            baseline.live += !pod->simulated && sched_owner(pod) == baseline.owner;
    }
    return baseline;
}

bool evidence_was_good(const struct attempt *attempt, const char *node)
{
    int index = node_names_find(attempt->nodes, node);
    return index != NO_NODE && bitset_has(attempt->prediction.good, index);
}

/* More is better. A pod that the scheduler has yet to try may still do well. */
static int standing(const struct attempt *attempt, const struct pod *pod)
{
    if (text_empty(pod->node_name))
        return pod_is_unschedulable(pod) ? 0 : 2;
    return evidence_was_good(attempt, pod->node_name) ? 3 + pod_is_ready(pod) : 1;
}

static bool replaces_another(const struct pod *pod, const struct attempt *attempt,
                             struct flights in_flight)
{
    EACH_POINTER (other, in_flight)
        if (other != attempt && other->move->replacement_uid == pod->meta.uid)
            return true;
    return false;
}

static bool could_replace(const struct pod *pod, const struct attempt *attempt)
{
    const struct owner_reference *owner = meta_controller(&pod->meta);
    return pod->meta.name == attempt->pod->meta.name ||
           kind_find(owner->api_version, owner->kind) != KIND_STATEFUL_SET;
}

static const struct owner *owner_now(const struct store *store, const struct owner *then)
{
    const struct owner *now =
        then ? store_find(store, then->meta.kind, then->meta.namespace, then->meta.name) : NULL;
    return now && now->meta.uid == then->meta.uid && !now->meta.deleted_ms ? now : NULL;
}

struct offspring evidence_offspring(const struct store *store, struct flights in_flight,
                                    const struct attempt *attempt)
{
    const struct owner_reference *ours = meta_controller(&attempt->pod->meta);
    struct offspring found = {.owner = owner_now(store, attempt->baseline.owner)};
    const struct meta *namespace = store_find(store, KIND_NAMESPACE, "", attempt->namespace);
    found.owner_gone =
        (attempt->baseline.owner && !found.owner) || (namespace && namespace->deleted_ms);
    struct objects pods = store_list_in(store, KIND_POD, attempt->namespace);
    EACH (object, pods) {
        const struct pod *pod = *object;
        const struct owner_reference *theirs = meta_controller(&pod->meta);
        if (!theirs || ours->name != theirs->name || ours->kind != theirs->kind ||
            pod->meta.deleted_ms || pod->meta.uid == attempt->pod->meta.uid)
            continue;
        bool active = !pod_is_finished(pod),
             known = uids_have(attempt->baseline.siblings, pod->meta.uid);
        found.active += active;
        found.ready += pod_is_ready(pod);
        found.ready_earlier +=
            pod_is_ready(pod) && owner_puts_before(found.owner, pod, attempt->pod);
        found.live_siblings += active && known && !text_empty(pod->node_name);
        if (known || replaces_another(pod, attempt, in_flight))
            continue;
        found.newcomers++;
        if (!could_replace(pod, attempt))
            continue;
        if (!found.best || standing(attempt, pod) > standing(attempt, found.best))
            found.best = pod;
    }
    return found;
}

/* An operator's object that is deleted, or a Job that has failed, shows only in its pods. */
static bool has_let_all_go(const struct attempt *attempt, const struct offspring *offspring)
{
    const struct owner *now = offspring->owner;
    return attempt->baseline.live && !offspring->active &&
           (!now ||
            (now->meta.kind == KIND_JOB && now->succeeded == attempt->baseline.owner->succeeded));
}

const char *evidence_unwanted(const struct attempt *attempt, const struct offspring *offspring)
{
    const struct owner *owner = offspring->owner;
    if (offspring->owner_gone)
        return "its owner was deleted";
    if (has_let_all_go(attempt, offspring))
        return "its owner's other pods went too";
    if (!owner)
        return NULL;
    if (owner_has_emptied_queue(owner))
        return "its Job has emptied its queue";
    bool wanted = owner->meta.kind == KIND_STATEFUL_SET
                      ? owner_place_of(owner, attempt->pod) >= 0
                      : offspring->active < sched_owner_wants(owner);
    return wanted ? NULL : "its owner no longer wants a replacement";
}

bool evidence_awaits_earlier_pod(const struct attempt *attempt, const struct offspring *offspring)
{
    const struct owner *owner = offspring->owner;
    return owner_is_ordered(owner) &&
           offspring->ready_earlier < owner_place_of(owner, attempt->pod);
}

static bool has_new_template(const struct store *store, const struct owner *then)
{
    const struct owner *now = owner_now(store, then);
    return now && (now->template_spec != then->template_spec ||
                   now->template_labels.items != then->template_labels.items ||
                   now->update_revision != then->update_revision || now->paused != then->paused);
}

/* The store does not keep all of a template, so a rollout may show only in its new ReplicaSet. */
static bool has_successor(const struct store *store, const struct attempt *attempt)
{
    struct objects sets = store_list_in(store, KIND_REPLICA_SET, attempt->namespace);
    EACH (object, sets) {
        const struct owner *set = *object;
        const struct owner_reference *owner = meta_controller(&set->meta);
        if (owner && owner->uid == attempt->baseline.deployment->meta.uid &&
            owner->name == attempt->baseline.deployment->meta.name &&
            set->meta.name != attempt->baseline.owner->meta.name && set->replicas > 0)
            return true;
    }
    return false;
}

bool evidence_rollout(const struct store *store, const struct attempt *attempt)
{
    const struct baseline *baseline = &attempt->baseline;
    return has_new_template(store, baseline->owner) ||
           has_new_template(store, baseline->deployment) ||
           (baseline->deployment && baseline->owner && has_successor(store, attempt));
}

bool evidence_is_open(const struct view *view, const struct attempt *attempt, const char *name)
{
    int node = sched_node_index(view->sched, name);
    const struct move *move = attempt->move;
    const struct pod_info *pod =
        attempt->replacement
            ? attempt->replacement
            : view_find_pod(view, move->namespace, move->replacement, move->replacement_uid);
    const struct fitness_query query = {
        view->sched, pod, store_find(view->options->store, KIND_NODE, "", move->from), view->now_ms,
        .waived = attempt->waived | 1U << UNFIT_STUCK};
    return node != NO_NODE &&
           !taints_repel(sched_node(view->sched, node)->taints, pod->pod->spec->tolerations) &&
           !fitness_of(&query, node);
}

bool evidence_lost_its_node(const struct store *store, const struct pod *pod)
{
    const struct node *node = store_find(store, KIND_NODE, "", pod->node_name);
    return !node || !node_is_ready(node);
}

static const char *change_of_nodes(const struct view *view, const struct attempt *attempt,
                                   const char *landed_on)
{
    EACH (name, attempt->move->to)
        if (!evidence_is_open(view, attempt, *name))
            return "a node that it was meant for was closed meanwhile";
    if (text_empty(landed_on))
        return NULL;
    int index = node_names_find(attempt->nodes, landed_on);
    if (index == NO_NODE)
        return "that node joined the cluster meanwhile";
    if (bitset_has(attempt->baseline.closed, index) && evidence_is_open(view, attempt, landed_on))
        return "that node was opened meanwhile";
    return NULL;
}

const char *evidence_disturbance(const struct view *view, const struct attempt *attempt,
                                 const struct offspring *offspring, const char *landed_on)
{
    const struct owner *then = attempt->baseline.owner, *now = offspring->owner;
    if (evidence_rollout(view->options->store, attempt))
        return "a rollout began meanwhile";
    if (then && now && sched_owner_wants(then) != sched_owner_wants(now))
        return "the workload was scaled meanwhile";
    if (then && now && then->meta.generation != now->meta.generation)
        return "its owner was changed meanwhile";
    if (offspring->newcomers > 1 || offspring->live_siblings != attempt->baseline.live)
        return "other pods of the workload came or went meanwhile";
    if (attempt->baseline.siblings_to_come && !text_empty(landed_on))
        return "it came before another pod that the workload was waiting for";
    return change_of_nodes(view, attempt, landed_on);
}

/* Kubernetes' times are whole seconds, so a pod of that very second counts only if it was not Ready
 * in it. */
static bool has_come_since(const struct pod *pod, int64_t then_ms)
{
    return !text_empty(pod->node_name) && pod->meta.created_ms + SECOND_MS > then_ms &&
           !(pod_is_ready(pod) && conditions_find(pod->conditions, "Ready")->changed_ms <= then_ms);
}

static bool spreads_with(const struct attempt *attempt, const struct pod *pod)
{
    EACH (constraint, attempt->expected.spec->spread)
        if (pod->meta.namespace == attempt->namespace &&
            selector_matches(constraint->selector, pod->meta.labels))
            return true;
    return false;
}

/* The most that so much coming or going can shift a node's score. */
static double points_of(const struct attempt *attempt, int64_t cpu_milli, int64_t memory_bytes)
{
    return MAX((double)cpu_milli * attempt->prediction.points_per_cpu,
               (double)memory_bytes * attempt->prediction.points_per_byte);
}

/* What others have done to the nodes that the prediction was about. */
struct shift {
    struct VEC(const struct pod *) arrivals; /* on the good nodes, or on the one that was named */
    bool counted;                            /* the replacement's spread counts a pod that came */
    int64_t freed_cpu_milli;                 /* these two on the node where it landed */
    int64_t freed_memory_bytes;
};

static struct shift find_shift(const struct store *store, const struct attempt *attempt,
                               const char *landed_on, int landed)
{
    struct objects pods = store_list(store, KIND_POD);
    struct shift shift = {0};
    if (landed != NO_NODE && attempt->baseline.cpu_milli) {
        shift.freed_cpu_milli = attempt->baseline.cpu_milli[landed];
        shift.freed_memory_bytes = attempt->baseline.memory_bytes[landed];
    }
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (pod->meta.uid == attempt->move->replacement_uid ||
            pod->meta.uid == attempt->pod->meta.uid)
            continue;
        if (pod->node_name == landed_on && !pod_is_finished(pod)) {
            shift.freed_cpu_milli -=
                MIN(shift.freed_cpu_milli, pod_request_units(pod, "cpu", REQUEST_WITH_STATUS));
            shift.freed_memory_bytes -= MIN(shift.freed_memory_bytes,
                                            pod_request_units(pod, "memory", REQUEST_WITH_STATUS));
        }
        if (!has_come_since(pod, attempt->move->started_ms) ||
            uids_have(attempt->baseline.siblings, pod->meta.uid))
            continue;
        shift.counted |= spreads_with(attempt, pod);
        if (attempt->prediction.nominated ? texts_have(attempt->move->to, pod->node_name)
                                          : evidence_was_good(attempt, pod->node_name))
            VEC_PUSH(NULL, &shift.arrivals, pod);
    }
    return shift;
}

static bool takes_the_room(const struct attempt *attempt, const struct shift *shift)
{
    EACH (room, attempt->prediction.rooms) {
        int64_t taken = 0;
        EACH_POINTER (pod, shift->arrivals)
            taken = quantity_add(taken, pod_request_units(pod, room->resource, REQUEST_PLAIN));
        if (taken > MAX(0, room->spare))
            return true;
    }
    return false;
}

static bool turns_the_scores(const struct attempt *attempt, const struct shift *shift)
{
    const struct prediction *prediction = &attempt->prediction;
    double points = points_of(attempt, shift->freed_cpu_milli, shift->freed_memory_bytes);
    EACH_POINTER (pod, shift->arrivals)
        points += points_of(attempt, pod_request_units(pod, "cpu", REQUEST_WITH_DEFAULTS),
                            pod_request_units(pod, "memory", REQUEST_WITH_DEFAULTS));
    return points > 0 && prediction->contested &&
           points + (double)prediction->rounding_points >= (double)prediction->margin;
}

const char *evidence_intrusion(const struct store *store, const struct attempt *attempt,
                               const char *landed_on)
{
    int landed = text_empty(landed_on) ? NO_NODE : node_names_find(attempt->nodes, landed_on);
    struct shift shift = find_shift(store, attempt, landed_on, landed);
    bool opened = (shift.freed_cpu_milli || shift.freed_memory_bytes) &&
                  bitset_has(attempt->prediction.crowded, landed);
    const char *change = shift.counted ? "other pods that its spread counts came meanwhile"
                         : takes_the_room(attempt, &shift) ? "other pods took the room meanwhile"
                         : opened                          ? "other pods left room there meanwhile"
                         : turns_the_scores(attempt, &shift)
                             ? "other pods changed the nodes' load meanwhile"
                             : NULL;
    free(shift.arrivals.items);
    return change;
}

bool evidence_preempts(const struct store *store, const struct pod *pod)
{
    if (!text_empty(pod->node_name) || text_empty(pod->nominated_node))
        return false;
    struct objects pods = store_list(store, KIND_POD);
    EACH (object, pods) {
        const struct pod *other = *object;
        const struct condition *target =
            other->node_name == pod->nominated_node
                ? conditions_find(other->conditions, "DisruptionTarget")
                : NULL;
        if (target && text_eq(target->status, "True") &&
            text_eq(target->reason, "PreemptionByScheduler") &&
            pod_priority(other->spec) < pod_priority(pod->spec))
            return true;
    }
    return false;
}

int64_t evidence_restarts(const struct pod *pod)
{
    int64_t restarts = 0;
    EACH (status, pod->init_containers)
        restarts = quantity_add(restarts, status->restart_count);
    EACH (status, pod->containers)
        restarts = quantity_add(restarts, status->restart_count);
    return restarts;
}

static bool any_stuck(struct container_statuses statuses)
{
    EACH (status, statuses)
        if (!text_empty(status->waiting_reason) &&
            !text_eq(status->waiting_reason, "ContainerCreating") &&
            !text_eq(status->waiting_reason, "PodInitializing"))
            return true;
    return false;
}

bool evidence_failing(const struct pod *pod)
{
    return evidence_restarts(pod) > 0 || any_stuck(pod->init_containers) ||
           any_stuck(pod->containers);
}

bool evidence_was_made_up_for(const struct store *store, const struct pod *pod)
{
    const struct owner_reference *ours = meta_controller(&pod->meta);
    if (!ours)
        return true;
    struct objects pods = store_list_in(store, KIND_POD, pod->meta.namespace);
    int64_t ready = 0;
    EACH (object, pods) {
        const struct pod *other = *object;
        const struct owner_reference *theirs = meta_controller(&other->meta);
        if (!theirs || theirs->name != ours->name || theirs->kind != ours->kind)
            continue;
        if (other->meta.created_ms >= pod->meta.created_ms &&
            (pod_is_ready(other) || other->phase == PHASE_SUCCEEDED))
            return true;
        ready += pod_is_ready(other);
    }
    enum kind kind = kind_find(ours->api_version, ours->kind);
    if (kind < KIND_REPLICA_SET || kind > KIND_JOB)
        return false;
    const struct owner *owner = store_find(store, kind, pod->meta.namespace, ours->name);
    return !owner || ready >= sched_owner_wants(owner);
}

struct readiness evidence_readiness(const struct pod *pod, int64_t now_ms)
{
    const struct condition *ready = conditions_find(pod->conditions, "Ready");
    return (struct readiness){now_ms, ready ? ready->changed_ms : 0, evidence_restarts(pod)};
}

const char *evidence_crash(const struct store *store, const struct pod *pod,
                           struct readiness readiness)
{
    if (!pod || pod->meta.deleted_ms || pod->phase == PHASE_SUCCEEDED)
        return NULL;
    struct readiness now = evidence_readiness(pod, 0);
    if (pod_is_ready(pod) && now.changed_ms == readiness.changed_ms &&
        now.restarts == readiness.restarts)
        return NULL;
    const struct condition *ready = conditions_find(pod->conditions, "Ready");
    if (evidence_lost_its_node(store, pod) || (ready && text_eq(ready->reason, "PodCompleted")))
        return NULL;
    return now.restarts != readiness.restarts ? "restarted" : "stopped being Ready";
}
