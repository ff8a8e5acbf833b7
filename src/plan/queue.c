/* The pods that the scheduler will place before any replacement: those that are Pending, and those
 * that their owners have yet to create. */
#include <inttypes.h>
#include <stdlib.h>

#include "trial.h"

/* An owner that is this far behind is being kept from creating pods, not just slow. */
enum {
    MOST_OWED = 200
};

void queue_place(struct planner *planner, struct pod_info *pod, int node)
{
    sched_set(planner->sched, pod, node, PRESENCE_LIVE);
    sched_set_ready(planner->sched, pod, false);
}

static bool is_in_flight(const struct planner *planner, const struct pod_info *pod)
{
    EACH_POINTER (flight, planner->flights)
        if (flight->open && flight->landing.heir == pod)
            return true;
    return false;
}

static bool is_unbound(const struct pod_info *pod)
{
    return pod->presence == PRESENCE_ABSENT && text_empty(pod->pod->node_name) &&
           !pod->pod->meta.deleted_ms && !pod_is_finished(pod->pod);
}

/* As its owner counts: pods on nodes that are gone still do, until they are collected. */
static bool is_active(const struct pod_info *pod)
{
    return pod->presence == PRESENCE_LIVE ||
           (pod->presence == PRESENCE_ABSENT && !pod->pod->meta.deleted_ms &&
            !pod_is_finished(pod->pod));
}

static bool has_ordinal(struct planner *planner, const struct workload *workload,
                        const struct owner *owner, int64_t ordinal)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s-%" PRId64, owner->meta.name, ordinal);
    const struct pod_info *pod = sched_find_pod(planner->sched, workload->namespace, name.bytes);
    bool has = pod && is_active(pod);
    EACH_POINTER (flight, planner->flights)
        has |= flight->open && flight->move->namespace == workload->namespace &&
               text_eq(flight->heir_pod.meta.name, name.bytes);
    buffer_free(&name);
    return has;
}

static void add_owed(struct planner *planner, const struct workload *workload,
                     const struct owner *owner, struct pod_infos *queue)
{
    int64_t owed = sched_owner_wants(owner);
    const struct pod_info *sibling = NULL;
    EACH_POINTER (pod, workload->pods) {
        if (sched_owner(pod) == owner) {
            owed -= is_active(pod);
            sibling = pod;
        }
    }
    owed = MIN(owed, MOST_OWED);
    if (owner->meta.kind == KIND_STATEFUL_SET) {
        for (int64_t i = 0; owed > 0 && i < owner->replicas; i++) {
            if (!has_ordinal(planner, workload, owner, owner->first_ordinal + i)) {
                VEC_PUSH(NULL, queue,
                         sched_instantiate(planner->sched, owner, owner->first_ordinal + i));
                owed--;
            }
        }
        return;
    }
    for (; owed > 0; owed--) {
        struct pod_info *pod = sibling ? sched_replacement(planner->sched, sibling)
                                       : sched_instantiate(planner->sched, owner, owed);
        VEC_PUSH(NULL, queue, pod);
        sibling = pod;
    }
}

/* As the scheduler's queue has them. Pods that are yet to be made come last of their priority. */
static int by_queue_order(const void *left, const void *right)
{
    const struct pod_info *a = *(struct pod_info *const *)left,
                          *b = *(struct pod_info *const *)right;
    if (pod_priority(a->pod->spec) != pod_priority(b->pod->spec))
        return pod_priority(a->pod->spec) > pod_priority(b->pod->spec) ? -1 : 1;
    if (a->simulated != b->simulated)
        return a->simulated - b->simulated;
    if (a->pod->meta.created_ms != b->pod->meta.created_ms)
        return a->pod->meta.created_ms < b->pod->meta.created_ms ? -1 : 1;
    int order = text_compare(a->pod->meta.namespace, b->pod->meta.namespace);
    return order ? order : text_compare(a->pod->meta.name, b->pod->meta.name);
}

/* The pod was placed on `chosen`, but may go to any node that ties with it. Where the scheduler
 * samples, those are too many for one pod to matter. */
static void note_ties(struct planner *planner, const struct pod_info *pod, int chosen)
{
    if (sched_sample_size(planner->sched, pod) < (size_t)planner->roster->count)
        return;
    struct nodes nodes = sched_filter(planner->sched, pod, NULL);
    int64_t *totals = planner->scratch->totals, best = INT64_MIN;
    sched_score(planner->sched, pod, nodes, totals, NULL);
    for (size_t i = 0; i < nodes.count; i++)
        best = MAX(best, totals[i]);
    EACH (need, pod->demand->needs) {
        void **slot = map_slot(&planner->contended, MAP_KEY(need->resource));
        int64_t *amounts = *slot =
            *slot ? *slot
                  : ARENA_ARRAY(&planner->view_arena, int64_t, (size_t)planner->roster->count);
        for (size_t i = 0; i < nodes.count; i++)
            if (totals[i] == best && nodes.items[i] != chosen)
                amounts[nodes.items[i]] = quantity_add(amounts[nodes.items[i]], need->amount);
    }
}

bool queue_leaves_room(const struct planner *planner, const struct pod_info *pod, int node)
{
    EACH (need, pod->demand->needs) {
        const int64_t *amounts = map_get(&planner->contended, MAP_KEY(need->resource));
        if (amounts && amounts[node] &&
            amounts[node] >
                need->resource->allocatable[node] - need->resource->requested[node] - need->amount)
            return false;
    }
    return true;
}

bool queue_serve(struct planner *planner, struct pod_info *pod)
{
    int node = sched_pick(planner->sched, pod);
    if (node != NO_NODE)
        queue_place(planner, pod, node);
    return node != NO_NODE;
}

/* An owner that has no pod at all belongs to no workload yet. */
static void add_owed_by_new_owners(struct planner *planner, struct pod_infos *queue)
{
    struct arena scratch = {0};
    struct map attached = {.arena = &scratch};
    EACH_POINTER (workload, *sched_workloads(planner->sched))
        EACH_POINTER (owner, workload->owners)
            *map_slot(&attached, MAP_KEY(owner)) = workload;
    for (enum kind kind = KIND_REPLICA_SET; kind <= KIND_STATEFUL_SET; kind++) {
        struct objects owners = store_list(planner->options.store, kind);
        EACH (object, owners) {
            const struct owner *owner = *object;
            int64_t owed = owner->template_spec && !map_get(&attached, MAP_KEY(owner))
                               ? sched_owner_wants(owner)
                               : 0;
            for (int64_t i = 0; i < MIN(owed, MOST_OWED); i++)
                VEC_PUSH(NULL, queue,
                         sched_instantiate(planner->sched, owner, owner->first_ordinal + i));
        }
    }
    arena_free(&scratch);
}

void queue_serve_all(struct planner *planner)
{
    struct pod_infos queue = {0};
    EACH_POINTER (workload, *sched_workloads(planner->sched)) {
        if (workload->ready == workload->desired &&
            workload->ready == (int64_t)workload->pods.count)
            continue;
        EACH_POINTER (pod, workload->pods)
            if (is_unbound(pod) && !pod->pod->spec->scheduling_gates.count &&
                !is_in_flight(planner, pod))
                VEC_PUSH(NULL, &queue, pod);
        EACH_POINTER (owner, workload->owners)
            if (owner->meta.kind != KIND_DAEMON_SET && owner->meta.kind != KIND_JOB)
                add_owed(planner, workload, owner, &queue);
    }
    add_owed_by_new_owners(planner, &queue);
    VEC_SORT(&queue, by_queue_order);
    const struct shape *failed = NULL;
    EACH_POINTER (pod, queue) {
        bool hopeless = pod->shape == failed && text_empty(pod->pod->nominated_node);
        int node = hopeless ? NO_NODE : sched_pick(planner->sched, pod);
        if (node != NO_NODE) {
            note_ties(planner, pod, node);
            queue_place(planner, pod, node);
            continue;
        }
        failed = pod->shape;
        VEC_PUSH(&planner->view_arena, &planner->stuck, pod);
    }
    free(queue.items);
}

void queue_retry_stuck(struct planner *planner, const struct pod_info *departed, int node,
                       int64_t least_priority)
{
    const struct shape *failed = NULL;
    EACH_POINTER (pod, planner->stuck) {
        if (pod->presence != PRESENCE_ABSENT || pod->shape == failed ||
            pod_priority(pod->pod->spec) < least_priority)
            continue;
        bool may_fit = sched_heeds(planner->sched, pod, departed) ||
                       (departed->presence == PRESENCE_ABSENT &&
                        sched_check(planner->sched, pod, node, 0) == FILTER_NONE);
        if (!may_fit || !queue_serve(planner, pod))
            failed = pod->shape;
    }
}
