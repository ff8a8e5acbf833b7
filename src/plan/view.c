/* The cluster as the planner sees it: the store, in which the moves in flight, the pending pods and
 * the replacements still owed have all taken their room. */
#include "trial.h"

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
    const struct resource *cpu = sched_resource(planner->sched, "cpu"),
                          *memory = sched_resource(planner->sched, "memory");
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
    planner->selected_nodes = planner->rollouts = planner->contended =
        (struct map){.arena = &planner->view_arena};
    planner->stuck = (struct pod_infos){0};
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

static struct pod_info *find_by_uid(const struct planner *planner, const char *namespace,
                                    const char *name, const char *uid)
{
    struct pod_info *pod = name ? sched_find_pod(planner->sched, namespace, name) : NULL;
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

    struct pod_info *heir =
        find_by_uid(planner, evicted->namespace, flight->move->replacement, flight->heir_uid);
    flight->landing.heir = heir = heir ? heir : sched_admit(planner->sched, &flight->heir_pod);
    int assumed = flight->landing.node;
    int node = assumed == NO_NODE
                   ? NO_NODE
                   : sched_node_index(planner->sched, flight->roster->names[assumed]);
    if (heir->presence == PRESENCE_ABSENT && node != NO_NODE)
        queue_place(planner, heir, node);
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
    queue_serve_all(planner);
}
