/* The cluster as the planner sees it: the store, in which the moves in flight, the pending pods and
 * the replacements still owed have all taken their room. */
#include <inttypes.h>
#include <stdlib.h>

#include "trial.h"

/* An owner that is this far behind is being kept from creating pods, not just slow. */
enum {
    MOST_OWED = 200
};

static void take_roll(struct planner *planner)
{
    int count = sched_node_count(planner->sched);
    bool same = planner->roster && planner->roster->count == count;
    for (int node = 0; same && node < count; node++)
        same = planner->roster->names[node] == sched_node(planner->sched, node)->meta.name;
    if (same)
        return;
    struct roster *roster = ARENA_NEW(&planner->arena, struct roster);
    roster->count = count;
    roster->names = ARENA_ARRAY(&planner->arena, const char *, (size_t)count);
    for (int node = 0; node < count; node++)
        roster->names[node] = sched_node(planner->sched, node)->meta.name;
    planner->roster = roster;
}

static void survey_nodes(struct planner *planner)
{
    const struct column *cpu = sched_column(planner->sched, "cpu"),
                        *memory = sched_column(planner->sched, "memory");
    planner->ready_since_ms =
        ARENA_ARRAY(&planner->view_arena, int64_t, (size_t)planner->roster->count);
    planner->not_ready_count = 0;
    planner->cluster_cpu_milli = planner->cluster_memory_bytes = 1;
    for (int index = 0; index < planner->roster->count; index++) {
        const struct node *node = sched_node(planner->sched, index);
        const struct condition *ready = conditions_find(node->conditions, "Ready");
        planner->not_ready_count += !node_is_ready(node);
        planner->ready_since_ms[index] = !ready || !node_is_ready(node) || node_is_leaving(node)
                                             ? INT64_MAX
                                         : ready->changed_ms ? ready->changed_ms
                                                             : node->meta.created_ms;
        planner->cluster_cpu_milli += (double)cpu->allocatable[index];
        planner->cluster_memory_bytes += (double)memory->allocatable[index];
    }
}

const uint64_t *view_nodes_matching(struct planner *planner, const struct selector *selector)
{
    void **slot = map_slot(&planner->selected_nodes, MAP_KEY(selector));
    if (!*slot) {
        uint64_t *set = *slot = bitset_new(&planner->view_arena, (size_t)planner->roster->count);
        for (int node = 0; node < planner->roster->count; node++)
            if (!selector ||
                selector_matches(selector, sched_node(planner->sched, node)->meta.labels))
                bitset_add(set, node);
    }
    return *slot;
}

void view_close(struct planner *planner)
{
    sched_free(planner->sched);
    planner->sched = NULL;
    arena_free(&planner->view_arena);
    arena_free(&planner->round_arena);
    planner->selected_nodes = planner->rollouts = (struct map){.arena = &planner->view_arena};
    planner->stuck = (struct residents){0};
    planner->tasks.count = 0;
    planner->heaped = false;
    planner->found_stale = true;
    EACH_POINTER (flight, planner->flights)
        flight->old = flight->landing.heir = NULL;
}

void view_open(struct planner *planner)
{
    view_close(planner);
    planner->sched = sched_new(planner->options.store, planner->options.scheduler);
    planner->view_spoiled = true;
    take_roll(planner);
    survey_nodes(planner);
    planner->scratch = scratch_new(&planner->view_arena, (size_t)planner->roster->count);
    planner->plan.node_count = (size_t)planner->roster->count;
    planner->plan.pod_count = sched_pods(planner->sched)->count;
}

static void place_starting(struct planner *planner, struct resident *pod, int node)
{
    sched_set(planner->sched, pod, node, PRESENCE_LIVE);
    sched_set_ready(planner->sched, pod, false);
}

static struct resident *find_by_uid(const struct planner *planner, const char *namespace,
                                    const char *name, const char *uid)
{
    struct resident *pod = name ? sched_find_pod(planner->sched, namespace, name) : NULL;
    return pod && text_eq(pod->pod->meta.uid, uid) ? pod : NULL;
}

/* The watch may not have shown the eviction yet, nor the replacement. */
static void assume_flight(struct planner *planner, struct flight *flight)
{
    const struct meta *evicted = &flight->move->pod->meta;
    flight->old = find_by_uid(planner, evicted->namespace, evicted->name, evicted->uid);
    if (flight->old && flight->old->presence == PRESENCE_LIVE)
        sched_set(planner->sched, flight->old, flight->old->node, PRESENCE_TERMINATING);
    if (!flight->open)
        return;

    struct resident *heir =
        find_by_uid(planner, evicted->namespace, flight->move->replacement, flight->heir_uid);
    flight->landing.heir = heir = heir ? heir : sched_admit(planner->sched, &flight->heir_pod);
    int assumed = flight->landing.node;
    int node = assumed == NO_NODE
                   ? NO_NODE
                   : sched_node_index(planner->sched, flight->roster->names[assumed]);
    if (heir->presence == PRESENCE_ABSENT && node != NO_NODE)
        place_starting(planner, heir, node);
}

static bool is_in_flight(const struct planner *planner, const struct resident *pod)
{
    EACH_POINTER (flight, planner->flights)
        if (flight->open && flight->landing.heir == pod)
            return true;
    return false;
}

static bool is_unbound(const struct resident *pod)
{
    return pod->presence == PRESENCE_ABSENT && text_empty(pod->pod->node_name) &&
           !pod->pod->meta.deleted_ms && !pod_is_finished(pod->pod);
}

/* As its owner counts: pods on nodes that are gone still do, until they are collected. */
static bool is_active(const struct resident *pod)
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
    const struct resident *pod = sched_find_pod(planner->sched, workload->namespace, name.bytes);
    bool has = pod && is_active(pod);
    EACH_POINTER (flight, planner->flights)
        has |= flight->open && flight->move->namespace == workload->namespace &&
               text_eq(flight->heir_pod.meta.name, name.bytes);
    buffer_free(&name);
    return has;
}

static void add_owed(struct planner *planner, const struct workload *workload,
                     const struct owner *owner, struct residents *queue)
{
    int64_t owed = sched_owner_wants(owner);
    const struct resident *sibling = NULL;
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
        struct resident *pod = sibling ? sched_replacement(planner->sched, sibling)
                                       : sched_instantiate(planner->sched, owner, owed);
        VEC_PUSH(NULL, queue, pod);
        sibling = pod;
    }
}

/* As the scheduler's queue has them. Pods that are yet to be made come last of their priority. */
static int by_queue_order(const void *left, const void *right)
{
    const struct resident *a = *(struct resident *const *)left,
                          *b = *(struct resident *const *)right;
    if (pod_priority(a->pod->spec) != pod_priority(b->pod->spec))
        return pod_priority(a->pod->spec) > pod_priority(b->pod->spec) ? -1 : 1;
    if (a->simulated != b->simulated)
        return a->simulated - b->simulated;
    if (a->pod->meta.created_ms != b->pod->meta.created_ms)
        return a->pod->meta.created_ms < b->pod->meta.created_ms ? -1 : 1;
    int order = text_compare(a->pod->meta.namespace, b->pod->meta.namespace);
    return order ? order : text_compare(a->pod->meta.name, b->pod->meta.name);
}

bool view_serve(struct planner *planner, struct resident *pod)
{
    int node = sched_pick(planner->sched, pod);
    if (node != NO_NODE)
        place_starting(planner, pod, node);
    return node != NO_NODE;
}

static void serve_queue(struct planner *planner)
{
    struct residents queue = {0};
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
    VEC_SORT(&queue, by_queue_order);
    const struct shape *failed = NULL;
    EACH_POINTER (pod, queue) {
        if ((pod->shape != failed || !text_empty(pod->pod->nominated_node)) &&
            view_serve(planner, pod))
            continue;
        failed = pod->shape;
        VEC_PUSH(&planner->view_arena, &planner->stuck, pod);
    }
    free(queue.items);
}

void view_retry_stuck(struct planner *planner, const struct resident *departed, int node,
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
        if (!may_fit || !view_serve(planner, pod))
            failed = pod->shape;
    }
}

void view_refresh(struct planner *planner)
{
    uint64_t version = store_version(planner->options.store);
    if (planner->sched && !planner->view_spoiled &&
        (planner->simulating || version == planner->store_version))
        return;
    view_open(planner);
    planner->view_spoiled = false;
    planner->store_version = version;
    planner->round_changed = true;
    EACH_POINTER (flight, planner->flights)
        assume_flight(planner, flight);
    serve_queue(planner);
}
