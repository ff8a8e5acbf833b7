/* Bringing pods into a view, and moving them about in it. */
#include <assert.h>
#include <stdlib.h>

#include "core.h"
#include "mounts.h"

static void add_terms(struct sched *sched, struct shape *shape, const struct workload *workload,
                      struct pod_terms written, enum term_kind kind)
{
    EACH (each, written) {
        struct selection *selection = selection_of_term(sched, shape->group->ns, each, false);
        bool matches = selection_has(selection, shape->group);
        void **slot = map_slot(&sched->terms,
                               MAP_KEY(workload, each, (void *)(uintptr_t)(kind * 2 + matches)));
        if (!*slot) {
            struct term *term = *slot = ARENA_NEW(&sched->arena, struct term);
            *term = (struct term){kind,    each,      sched_topology(sched, each->topology_key),
                                  matches, selection, .bearers = {0}};
            VEC_PUSH(&sched->arena, &selection->terms, term);
        }
        VEC_PUSH(&sched->arena, &shape->terms, *slot);
    }
}

static void add_ports(struct sched *sched, struct shape *shape, const struct container *container)
{
    EACH (port, container->ports)
        if (port->host_port > 0)
            VEC_PUSH(&sched->arena, &shape->host_ports, *port);
}

static struct shape *shape_for(struct sched *sched, const struct pod *pod, struct lineage lineage)
{
    const struct pod_spec *spec = pod->spec;
    void **slot = map_slot(&sched->shapes,
                           MAP_KEY(lineage.workload, lineage.owner, pod->meta.labels.items, spec));
    if (*slot)
        return *slot;

    const struct scheduler_profile *profile =
        scheduler_profile_for(sched->config, spec->scheduler_name);
    struct shape *shape = ARENA_NEW(&sched->arena, struct shape);
    shape->group = group_for(sched, &pod->meta);
    shape->spec = spec;
    shape->owner = lineage.owner;
    shape->profile = profile ? profile : scheduler_default_profile();
    shape->foreign = !profile;
    add_terms(sched, shape, lineage.workload, spec->affinity, TERM_AFFINITY);
    add_terms(sched, shape, lineage.workload, spec->anti_affinity, TERM_ANTI_AFFINITY);
    add_terms(sched, shape, lineage.workload, spec->preferred_affinity, TERM_PREFERRED);
    add_terms(sched, shape, lineage.workload, spec->preferred_anti_affinity, TERM_PREFERRED_ANTI);
    EACH (container, spec->containers)
        add_ports(sched, shape, container);
    EACH (container, spec->init_containers)
        if (container_is_sidecar(container) && sched->release.has[TRAIT_SIDECAR_PORTS])
            add_ports(sched, shape, container);
    sched->lowest_priority = MIN(sched->lowest_priority, pod_priority(spec));
    return *slot = shape;
}

/* It is in no list yet. `like` is a pod whose shape and demand it is known to share, or NULL. */
static struct pod_info *describe(struct sched *sched, const struct pod *pod, struct lineage lineage,
                                 const struct pod_info *like)
{
    struct pod_info *info = ARENA_NEW(&sched->arena, struct pod_info);
    info->pod = pod;
    info->shape = like ? like->shape : shape_for(sched, pod, lineage);
    info->demand = like ? like->demand : demand_for(sched, pod);
    info->workload = lineage.workload;
    info->node = NO_NODE;
    if (pod->has_extended_claim)
        EACH (need, info->demand->needs)
            need->resource->from_device_class |= strchr(need->resource->name, '/') != NULL;
    return info;
}

struct pod_info *pod_info_add(struct sched *sched, const struct pod *pod, struct lineage lineage)
{
    struct pod_info *info = describe(sched, pod, lineage, NULL);
    info->simulated = true;
    listings_append(sched, info);
    return info;
}

static void count_on_node(struct sched *sched, struct pod_info *info, int sign)
{
    struct node_info *node_info = &sched->node_infos[info->node];
    node_info->port_count += sign * (int)info->shape->host_ports.count;
    node_info->volume_count += sign * (int)info->shape->spec->volumes.count;
    if (sign > 0) {
        VEC_PUSH(&sched->arena, &node_info->pods, info);
        node_info->priority_floor = MIN(node_info->priority_floor, pod_priority(info->pod->spec));
        return;
    }
    EACH (pod, node_info->pods)
        if (*pod == info)
            *pod = node_info->pods.items[--node_info->pods.count];
}

/* Sums wrap rather than overflow, so that taking a pod out always undoes putting it in. */
static void add_to(int64_t *sum, int sign, int64_t amount)
{
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)(sign * amount));
}

/* Enters the pod, as it stands, in every count (+1) or takes it out of them (-1). */
static void count(struct sched *sched, struct pod_info *info, int sign)
{
    if (info->presence == PRESENCE_ABSENT)
        return;
    int node = info->node;
    struct shape *shape = info->shape;
    results_note_change(sched, info, info->presence == PRESENCE_LIVE ? sign : 0);
    count_on_node(sched, info, sign);
    EACH (need, info->demand->needs) {
        add_to(&need->resource->requested[node], sign, need->amount);
        if (info->presence == PRESENCE_LIVE)
            add_to(&need->resource->live[node], sign, need->amount);
    }
    add_to(&sched->score_cpu_milli[node], sign, info->demand->score_cpu_milli);
    add_to(&sched->score_memory_bytes[node], sign, info->demand->score_memory_bytes);
    if (info->ready) {
        info->workload->ready += sign;
        shape->group->ready += sign;
    }
    EACH_POINTER (selection, shape->group->selections) {
        selection->version++;
        if (selection->tallied)
            tally_add(&sched->arena, &selection->tally, node, info->presence, sign);
    }
    EACH_POINTER (term, shape->terms)
        tally_add(&sched->arena, &term->bearers, node, info->presence, sign);
}

static void place(struct sched *sched, struct pod_info *info, int node, enum presence presence)
{
    count(sched, info, -1);
    info->node = node;
    info->presence = presence;
    info->ready = presence == PRESENCE_LIVE && (info->simulated || pod_is_ready(info->pod));
    count(sched, info, +1);
}

/* Keeps what it takes to undo a change to the pod: by sched_undo, or else pod_infos_restore. */
static void before_change(struct sched *sched, struct pod_info *info)
{
    info->workload->version++;
    if (sched->checkpoints.count) {
        VEC_PUSH(NULL, &sched->journal, (struct change){info, *info});
    } else if (!info->simulated && !info->assumed) {
        info->assumed = true;
        VEC_PUSH(&sched->arena, &sched->assumed, info);
    }
}

void sched_set(struct sched *sched, struct pod_info *info, int node, enum presence presence)
{
    assert(presence == PRESENCE_ABSENT || (node >= 0 && node < sched->node_count));
    before_change(sched, info);
    if (info->presence == PRESENCE_ABSENT && presence == PRESENCE_LIVE &&
        text_empty(info->pod->node_name))
        mounts_assume_bindings(sched, info, node);
    place(sched, info, node, presence);
}

void sched_set_ready(struct sched *sched, struct pod_info *info, bool ready)
{
    assert(info->presence == PRESENCE_LIVE);
    before_change(sched, info);
    results_note_change(sched, info, 0);
    info->workload->ready += ready - info->ready;
    info->shape->group->ready += ready - info->ready;
    info->ready = ready;
}

void pod_info_suppose(struct sched *sched, struct pod_info *info, int node, enum presence presence)
{
    VEC_PUSH(&sched->arena, &sched->supposed, sched->journal.count);
    sched_set(sched, info, node, presence);
}

size_t sched_checkpoint(struct sched *sched)
{
    VEC_PUSH(NULL, &sched->checkpoints, sched->position);
    return sched->journal.count;
}

void sched_undo(struct sched *sched, size_t checkpoint)
{
    assert(sched->checkpoints.count > 0);
    while (sched->journal.count > checkpoint) {
        struct change change = sched->journal.items[--sched->journal.count];
        change.was.marker = change.info->marker;
        change.info->workload->version++;
        count(sched, change.info, -1);
        *change.info = change.was;
        count(sched, change.info, +1);
    }
    while (sched->supposed.count && sched->supposed.items[sched->supposed.count - 1] >= checkpoint)
        sched->supposed.count--;
    sched->position = sched->checkpoints.items[--sched->checkpoints.count];
}

/* Replicas come one after another, and mostly differ in nothing that their shape depends on. */
static bool is_sibling(const struct pod *a, const struct pod *b)
{
    return a->spec == b->spec && a->meta.namespace == b->meta.namespace &&
           a->meta.labels.items == b->meta.labels.items &&
           a->meta.owners.items == b->meta.owners.items &&
           a->containers.items == b->containers.items &&
           a->init_containers.items == b->init_containers.items && a->resources == b->resources &&
           a->allocated.items == b->allocated.items && pod_controller(a) &&
           pod_resize_is_infeasible(a) == pod_resize_is_infeasible(b);
}

static void settle_in(struct sched *sched, struct pod_info *info)
{
    const struct pod *pod = info->pod;
    int node = nodes_find(sched, pod->node_name);
    place(sched, info, node,
          node == NO_NODE || pod_is_finished(pod) ? PRESENCE_ABSENT
          : pod->meta.deleted_ms                  ? PRESENCE_TERMINATING
                                                  : PRESENCE_LIVE);
}

struct pod_info *pod_info_insert(struct sched *sched, const struct pod *pod)
{
    struct pod_info *info = describe(sched, pod, lineage_of(sched, pod), NULL);
    listings_insert(sched, info);
    settle_in(sched, info);
    return info;
}

void pod_info_remove(struct sched *sched, struct pod_info *info)
{
    place(sched, info, NO_NODE, PRESENCE_ABSENT);
    listings_remove(sched, info);
}

void pod_infos_restore(struct sched *sched)
{
    while (sched->simulated.count) {
        struct pod_info *info = sched->simulated.items[sched->simulated.count - 1];
        pod_info_remove(sched, info);
        if (!info->workload->pods.count)
            workload_recount(sched, info->workload, true);
    }
    EACH_POINTER (info, sched->assumed) {
        info->assumed = false;
        info->bindings = NULL;
        info->workload->version++;
        settle_in(sched, info);
    }
    sched->assumed.count = 0;
}

/* A large cluster's pods are far beyond any cache, and waiting for them is most of the work here.
 */
static void prefetch_ahead(struct objects pods, size_t at)
{
    enum {
        AHEAD = 8,
        CACHE_LINE = 64
    };
    for (size_t offset = 0; at + AHEAD < pods.count && offset < sizeof(struct pod);
         offset += CACHE_LINE)
        __builtin_prefetch((const char *)pods.items[at + AHEAD] + offset);
}

static size_t run_of_siblings(struct objects pods, size_t first)
{
    size_t end = first + 1;
    for (; end < pods.count; end++) {
        prefetch_ahead(pods, end);
        if (!is_sibling(pods.items[end - 1], pods.items[end]))
            break;
    }
    return end - first;
}

static void enrol_siblings(struct sched *sched, struct objects pods)
{
    const struct pod *first = pods.items[0];
    struct lineage lineage = lineage_of(sched, first);
    struct group *group = group_for(sched, &first->meta);
    if (!group->pods.count)
        VEC_RESERVE(&sched->arena, &group->pods, pods.count);
    if (!lineage.workload->pods.count)
        VEC_RESERVE(&sched->arena, &lineage.workload->pods, pods.count);
    EACH (pod, pods)
        __builtin_prefetch(((const struct pod *)*pod)->conditions.items);
    struct pod_info *last = NULL;
    for (size_t i = 0; i < pods.count; i++) {
        last = describe(sched, pods.items[i], lineage, last);
        listings_append(sched, last);
        settle_in(sched, last);
    }
}

void pod_infos_index(struct sched *sched)
{
    struct objects pods = store_list(sched->store, KIND_POD);
    struct VEC(struct objects) runs = {0};
    VEC_RESERVE(&sched->arena, &sched->pods, pods.count);
    for (int node = 0; node < sched->node_count; node++)
        VEC_RESERVE(&sched->arena, &sched->node_infos[node].pods,
                    1 + pods.count * 4 / 3 / (size_t)sched->node_count);

    /* Groups first: a new one is offered to every selection, and as yet there are none. */
    for (size_t first = 0; first < pods.count; first += runs.items[runs.count - 1].count) {
        VEC_PUSH(NULL, &runs, (struct objects){pods.items + first, run_of_siblings(pods, first)});
        group_for(sched, pods.items[first]);
    }
    EACH (run, runs)
        enrol_siblings(sched, *run);
    free(runs.items);
}
