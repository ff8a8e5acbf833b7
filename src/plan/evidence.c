#include "evidence.h"

#include <stdlib.h>

#include "respread/clock.h"

const struct pod *evidence_find_pod(const struct store *store, const char *namespace,
                                    const char *name, const char *uid)
{
    const struct pod *pod = name ? store_find(store, KIND_POD, namespace, name) : NULL;
    return pod && text_eq(pod->meta.uid, uid) ? pod : NULL;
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

static int64_t *held_by_others(const struct view *view, const struct step *step, const char *name,
                               struct arena *arena)
{
    const struct prediction *prediction = &step->prediction;
    size_t nodes = (size_t)view->nodes->count;
    if (!step->predicted || (!prediction->contested && bitset_is_empty(prediction->crowded, nodes)))
        return NULL;
    const struct resource *resource = sched_resource(view->sched, name);
    int64_t *held = arena_copy(arena, resource->requested, nodes * sizeof *held);
    held[step->source] -= demand_of(step->old->demand, resource);
    return held;
}

struct outset evidence_outset(const struct view *view, const struct step *step, struct arena *arena)
{
    const struct workload *workload = step->old->workload;
    struct outset outset = {
        .siblings = uids_of(workload, arena),
        .owner = sched_owner(step->old),
        .deployment = workload->deployment,
        .ready = workload->ready,
        .waiting = step->serves ? evidence_waiting_twins(view->options->store, step->serves) : 0,
        .closed = arena_copy(arena, view->closed,
                             bitset_words((size_t)view->nodes->count) * sizeof *view->closed),
        .cpu_milli = held_by_others(view, step, "cpu", arena),
        .memory_bytes = held_by_others(view, step, "memory", arena),
    };
    EACH_POINTER (pod, workload->pods) {
        if (pod == step->old || pod->presence != PRESENCE_LIVE)
            continue;
        if (text_empty(pod->pod->node_name))
            outset.siblings_to_come |= !evidence_unschedulable(pod->pod);
        else
            outset.live += !pod->simulated && sched_owner(pod) == outset.owner;
    }
    return outset;
}

static int by_name(const void *name, const void *entry)
{
    return text_compare(name, *(const char *const *)entry);
}

/* NO_NODE for one that has joined since. */
static int index_then(const struct step *step, const char *node)
{
    const struct node_names *names = step->nodes;
    const char **found = bsearch(node, names->of, (size_t)names->count, sizeof *names->of, by_name);
    return found ? (int)(found - names->of) : NO_NODE;
}

bool evidence_was_good(const struct step *step, const char *node)
{
    int index = index_then(step, node);
    return index != NO_NODE && bitset_has(step->prediction.good, index);
}

bool evidence_unschedulable(const struct pod *pod)
{
    const struct condition *scheduled = conditions_find(pod->conditions, "PodScheduled");
    return text_empty(pod->node_name) && scheduled && text_eq(scheduled->reason, "Unschedulable");
}

/* More is better. A pod that the scheduler has yet to try may still do well. */
static int standing(const struct step *step, const struct pod *pod)
{
    if (text_empty(pod->node_name))
        return evidence_unschedulable(pod) ? 0 : 2;
    return evidence_was_good(step, pod->node_name) ? 3 + pod_is_ready(pod) : 1;
}

static bool replaces_another(const struct pod *pod, const struct step *step, struct steps in_flight)
{
    EACH_POINTER (other, in_flight)
        if (other != step && other->move->replacement_uid == pod->meta.uid)
            return true;
    return false;
}

static bool could_replace(const struct pod *pod, const struct step *step)
{
    const struct owner_reference *owner = meta_controller(&pod->meta);
    return pod->meta.name == step->pod->meta.name ||
           kind_find(owner->api_version, owner->kind) != KIND_STATEFUL_SET;
}

static const struct owner *owner_now(const struct store *store, const struct owner *then)
{
    const struct owner *now =
        then ? store_find(store, then->meta.kind, then->meta.namespace, then->meta.name) : NULL;
    return now && now->meta.uid == then->meta.uid && !now->meta.deleted_ms ? now : NULL;
}

/* Among the pods that a StatefulSet wants, from 0; negative for one that it does not. */
static int64_t place_in_set(const struct owner *set, const struct pod *pod)
{
    const char *dash = strrchr(pod->meta.name, '-');
    int64_t ordinal;
    bool wanted = dash && text_to_int(dash + 1, &ordinal) && ordinal >= set->first_ordinal &&
                  ordinal - set->first_ordinal < set->replicas;
    return wanted ? ordinal - set->first_ordinal : -1;
}

static bool comes_earlier(const struct owner *owner, const struct pod *pod, const struct pod *other)
{
    return owner && owner->meta.kind == KIND_STATEFUL_SET && place_in_set(owner, pod) >= 0 &&
           place_in_set(owner, pod) < place_in_set(owner, other);
}

struct offspring evidence_offspring(const struct store *store, struct steps in_flight,
                                    const struct step *step)
{
    const struct owner_reference *ours = meta_controller(&step->pod->meta);
    struct offspring found = {.owner = owner_now(store, step->outset.owner)};
    const struct meta *namespace = store_find(store, KIND_NAMESPACE, "", step->namespace);
    found.owner_gone = (step->outset.owner && !found.owner) || (namespace && namespace->deleted_ms);
    struct objects pods = store_list_in(store, KIND_POD, step->namespace);
    EACH (object, pods) {
        const struct pod *pod = *object;
        const struct owner_reference *theirs = meta_controller(&pod->meta);
        if (!theirs || ours->name != theirs->name || ours->kind != theirs->kind ||
            pod->meta.deleted_ms || pod->meta.uid == step->pod->meta.uid)
            continue;
        bool active = !pod_is_finished(pod),
             known = uids_have(step->outset.siblings, pod->meta.uid);
        found.active += active;
        found.ready += pod_is_ready(pod);
        found.ready_earlier += pod_is_ready(pod) && comes_earlier(found.owner, pod, step->pod);
        found.live_siblings += active && known && !text_empty(pod->node_name);
        if (known || replaces_another(pod, step, in_flight))
            continue;
        found.newcomers++;
        if (!could_replace(pod, step))
            continue;
        if (!found.best || standing(step, pod) > standing(step, found.best))
            found.best = pod;
    }
    return found;
}

/* An operator's object that is deleted, or a Job that has failed, shows only in its pods. */
static bool has_let_all_go(const struct step *step, const struct offspring *offspring)
{
    const struct owner *now = offspring->owner;
    return step->outset.live && !offspring->active &&
           (!now ||
            (now->meta.kind == KIND_JOB && now->succeeded == step->outset.owner->succeeded));
}

const char *evidence_unwanted(const struct step *step, const struct offspring *offspring)
{
    const struct owner *owner = offspring->owner;
    if (offspring->owner_gone)
        return "its owner was deleted";
    if (has_let_all_go(step, offspring))
        return "its owner's other pods went too";
    if (!owner)
        return NULL;
    if (owner->meta.kind == KIND_JOB && owner->completions == UNSET && owner->succeeded)
        return "its Job has emptied its queue";
    bool wanted = owner->meta.kind == KIND_STATEFUL_SET
                      ? place_in_set(owner, step->pod) >= 0
                      : offspring->active < sched_owner_wants(owner);
    return wanted ? NULL : "its owner no longer wants a replacement";
}

bool evidence_awaits_earlier_pod(const struct step *step, const struct offspring *offspring)
{
    const struct owner *owner = offspring->owner;
    return owner && owner->meta.kind == KIND_STATEFUL_SET &&
           !text_eq(owner->management_policy, "Parallel") &&
           offspring->ready_earlier < place_in_set(owner, step->pod);
}

bool evidence_fails_to_create(const struct owner *owner)
{
    const struct condition *failure =
        owner ? conditions_find(owner->conditions, "ReplicaFailure") : NULL;
    return failure && text_eq(failure->status, "True") && text_eq(failure->reason, "FailedCreate");
}

static bool has_new_template(const struct store *store, const struct owner *then)
{
    const struct owner *now = owner_now(store, then);
    return now && (now->template_spec != then->template_spec ||
                   now->template_labels.items != then->template_labels.items ||
                   now->update_revision != then->update_revision || now->paused != then->paused);
}

/* The store does not keep all of a template, so a rollout may show only in its new ReplicaSet. */
static bool has_successor(const struct store *store, const struct step *step)
{
    struct objects sets = store_list_in(store, KIND_REPLICA_SET, step->namespace);
    EACH (object, sets) {
        const struct owner *set = *object;
        const struct owner_reference *owner = meta_controller(&set->meta);
        if (owner && owner->uid == step->outset.deployment->meta.uid &&
            owner->name == step->outset.deployment->meta.name &&
            set->meta.name != step->outset.owner->meta.name && set->replicas > 0)
            return true;
    }
    return false;
}

bool evidence_rollout(const struct store *store, const struct step *step)
{
    const struct outset *outset = &step->outset;
    return has_new_template(store, outset->owner) || has_new_template(store, outset->deployment) ||
           (outset->deployment && outset->owner && has_successor(store, step));
}

bool evidence_is_open(const struct store *store, const char *name, const struct pod *pod)
{
    const struct node *node = store_find(store, KIND_NODE, "", name);
    return node && !node->unschedulable && node_is_ready(node) &&
           !taints_repel(node->taints, pod->spec->tolerations);
}

bool evidence_lost_its_node(const struct store *store, const struct pod *pod)
{
    const struct node *node = store_find(store, KIND_NODE, "", pod->node_name);
    return !node || !node_is_ready(node);
}

static const char *change_of_nodes(const struct store *store, const struct step *step,
                                   const char *landed_on)
{
    EACH (name, step->move->to)
        if (!evidence_is_open(store, *name, &step->expected))
            return "a node that it was meant for was closed meanwhile";
    int index = text_empty(landed_on) ? NO_NODE : index_then(step, landed_on);
    if (index != NO_NODE && bitset_has(step->outset.closed, index) &&
        evidence_is_open(store, landed_on, &step->expected))
        return "that node was opened meanwhile";
    return NULL;
}

const char *evidence_disturbance(const struct store *store, const struct step *step,
                                 const struct offspring *offspring, const char *landed_on)
{
    const struct owner *then = step->outset.owner, *now = offspring->owner;
    if (evidence_rollout(store, step))
        return "a rollout began meanwhile";
    if (then && now && sched_owner_wants(then) != sched_owner_wants(now))
        return "the workload was scaled meanwhile";
    if (then && now && then->meta.generation != now->meta.generation)
        return "its owner was changed meanwhile";
    if (offspring->newcomers > 1 || offspring->live_siblings != step->outset.live)
        return "other pods of the workload came or went meanwhile";
    if (step->outset.siblings_to_come && !text_empty(landed_on))
        return "it came before another pod that the workload was waiting for";
    return change_of_nodes(store, step, landed_on);
}

/* Kubernetes' times are whole seconds, so a pod of that very second counts only if it was not Ready
 * in it. */
static bool has_come_since(const struct pod *pod, int64_t then_ms)
{
    return !text_empty(pod->node_name) && pod->meta.created_ms + SECOND_MS > then_ms &&
           !(pod_is_ready(pod) && conditions_find(pod->conditions, "Ready")->changed_ms <= then_ms);
}

static bool spreads_with(const struct step *step, const struct pod *pod)
{
    EACH (constraint, step->expected.spec->spread)
        if (pod->meta.namespace == step->namespace &&
            selector_matches(constraint->selector, pod->meta.labels))
            return true;
    return false;
}

/* In the units of a sched's resources. */
static int64_t request_of(const struct pod *pod, const char *resource, unsigned view)
{
    int64_t milli = pod_request(pod, resource, view);
    return text_eq(resource, "pods") ? 1 : text_eq(resource, "cpu") ? milli : quantity_units(milli);
}

/* The most that so much coming or going can shift a node's score. */
static double points_of(const struct step *step, int64_t cpu_milli, int64_t memory_bytes)
{
    return MAX((double)cpu_milli * step->prediction.points_per_cpu,
               (double)memory_bytes * step->prediction.points_per_byte);
}

/* What others have done to the nodes that the prediction was about. */
struct shift {
    struct VEC(const struct pod *) arrivals; /* on the good nodes */
    bool counted;                            /* the replacement's spread counts a pod that came */
    int64_t freed_cpu_milli;                 /* these two on the node where it landed */
    int64_t freed_memory_bytes;
};

static struct shift find_shift(const struct store *store, const struct step *step,
                               const char *landed_on, int landed)
{
    struct objects pods = store_list(store, KIND_POD);
    struct shift shift = {0};
    if (landed != NO_NODE && step->outset.cpu_milli) {
        shift.freed_cpu_milli = step->outset.cpu_milli[landed];
        shift.freed_memory_bytes = step->outset.memory_bytes[landed];
    }
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (pod->meta.uid == step->move->replacement_uid || pod->meta.uid == step->pod->meta.uid)
            continue;
        if (pod->node_name == landed_on && !pod_is_finished(pod)) {
            shift.freed_cpu_milli -=
                MIN(shift.freed_cpu_milli, request_of(pod, "cpu", REQUEST_WITH_STATUS));
            shift.freed_memory_bytes -=
                MIN(shift.freed_memory_bytes, request_of(pod, "memory", REQUEST_WITH_STATUS));
        }
        if (!has_come_since(pod, step->move->started_ms) ||
            uids_have(step->outset.siblings, pod->meta.uid))
            continue;
        shift.counted |= spreads_with(step, pod);
        if (evidence_was_good(step, pod->node_name))
            VEC_PUSH(NULL, &shift.arrivals, pod);
    }
    return shift;
}

static bool takes_the_room(const struct step *step, const struct shift *shift)
{
    EACH (room, step->prediction.rooms) {
        int64_t taken = 0;
        EACH_POINTER (pod, shift->arrivals)
            taken = quantity_add(taken, request_of(pod, room->resource, REQUEST_PLAIN));
        if (taken > MAX(0, room->spare))
            return true;
    }
    return false;
}

static bool turns_the_scores(const struct step *step, const struct shift *shift)
{
    const struct prediction *prediction = &step->prediction;
    double points = points_of(step, shift->freed_cpu_milli, shift->freed_memory_bytes);
    EACH_POINTER (pod, shift->arrivals)
        points += points_of(step, request_of(pod, "cpu", REQUEST_WITH_DEFAULTS),
                            request_of(pod, "memory", REQUEST_WITH_DEFAULTS));
    return points > 0 && prediction->contested &&
           points + (double)prediction->rounding_points >= (double)prediction->margin;
}

const char *evidence_intrusion(const struct store *store, const struct step *step,
                               const char *landed_on)
{
    int landed = text_empty(landed_on) ? NO_NODE : index_then(step, landed_on);
    struct shift shift = find_shift(store, step, landed_on, landed);
    bool opened = (shift.freed_cpu_milli || shift.freed_memory_bytes) &&
                  bitset_has(step->prediction.crowded, landed);
    const char *change = shift.counted ? "other pods that its spread counts came meanwhile"
                         : takes_the_room(step, &shift) ? "other pods took the room meanwhile"
                         : opened                       ? "other pods left room there meanwhile"
                         : turns_the_scores(step, &shift)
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
