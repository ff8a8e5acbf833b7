/* Bringing pods into a view, and moving them about in it. */
#include <assert.h>
#include <stdlib.h>

#include "core.h"
#include "mounts.h"

static void add_terms(struct sched *sched, struct shape *shape, const struct workload *workload,
                      struct pod_terms written, enum term_kind kind)
{
    EACH (each, written) {
        struct selection *selection = selection_of_term(sched, shape->group->space, each, false);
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
        if (container_is_sidecar(container))
            add_ports(sched, shape, container);
    sched->lowest_priority = MIN(sched->lowest_priority, pod_priority(spec));
    return *slot = shape;
}

static void index_claims(struct sched *sched, struct resident *resident)
{
    EACH (volume, resident->pod->spec->volumes) {
        if (text_empty(volume->claim_name))
            continue;
        void **slot = map_slot(&sched->claim_users,
                               MAP_KEY(resident->pod->meta.namespace, volume->claim_name));
        if (!*slot)
            *slot = ARENA_NEW(&sched->arena, struct residents);
        VEC_PUSH(&sched->arena, (struct residents *)*slot, resident);
    }
}

/* `like` is a resident whose shape and demand this pod is known to share, or NULL. */
static struct resident *enrol(struct sched *sched, const struct pod *pod, struct lineage lineage,
                              const struct resident *like)
{
    struct resident *resident = ARENA_NEW(&sched->arena, struct resident);
    resident->pod = pod;
    resident->shape = like ? like->shape : shape_for(sched, pod, lineage);
    resident->demand = like ? like->demand : demand_for(sched, pod);
    resident->workload = lineage.workload;
    resident->node = NO_NODE;
    VEC_PUSH(&sched->arena, &resident->shape->group->pods, resident);
    VEC_PUSH(&sched->arena, &resident->workload->pods, resident);
    index_claims(sched, resident);
    return resident;
}

struct resident *resident_add(struct sched *sched, const struct pod *pod, struct lineage lineage)
{
    struct resident *resident = enrol(sched, pod, lineage, NULL);
    resident->simulated = true;
    return resident;
}

static void count_on_host(struct sched *sched, struct resident *resident, int sign)
{
    struct host *host = &sched->hosts[resident->node];
    host->port_count += sign * (int)resident->shape->host_ports.count;
    host->volume_count += sign * (int)resident->shape->spec->volumes.count;
    if (sign > 0) {
        VEC_PUSH(&sched->arena, &host->pods, resident);
        host->priority_floor = MIN(host->priority_floor, pod_priority(resident->pod->spec));
        return;
    }
    EACH (pod, host->pods)
        if (*pod == resident)
            *pod = host->pods.items[--host->pods.count];
}

/* Sums wrap rather than overflow, so that taking a pod out always undoes putting it in. */
static void add_to(int64_t *sum, int sign, int64_t amount)
{
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)(sign * amount));
}

/* Enters the resident, as it stands, in every count (+1) or takes it out of them (-1). */
static void count(struct sched *sched, struct resident *resident, int sign)
{
    if (resident->presence == PRESENCE_ABSENT)
        return;
    int node = resident->node;
    struct shape *shape = resident->shape;
    count_on_host(sched, resident, sign);
    EACH (need, resident->demand->needs) {
        add_to(&need->column->requested[node], sign, need->amount);
        if (resident->presence == PRESENCE_LIVE)
            add_to(&need->column->live[node], sign, need->amount);
    }
    add_to(&sched->score_cpu_milli[node], sign, resident->demand->score_cpu_milli);
    add_to(&sched->score_memory_bytes[node], sign, resident->demand->score_memory_bytes);
    if (resident->ready) {
        resident->workload->ready += sign;
        shape->group->ready += sign;
    }
    EACH_POINTER (selection, shape->group->selections) {
        selection->version++;
        if (selection->tallied)
            tally_add(&sched->arena, &selection->tally, node, resident->presence, sign);
    }
    EACH_POINTER (term, shape->terms)
        tally_add(&sched->arena, &term->bearers, node, resident->presence, sign);
}

void sched_set(struct sched *sched, struct resident *resident, int node, enum presence presence)
{
    assert(presence == PRESENCE_ABSENT || (node >= 0 && node < sched->node_count));
    if (sched->checkpoints)
        VEC_PUSH(NULL, &sched->journal, (struct change){resident, *resident});
    if (resident->presence == PRESENCE_ABSENT && presence == PRESENCE_LIVE &&
        text_empty(resident->pod->node_name))
        mounts_assume_bindings(sched, resident, node);
    count(sched, resident, -1);
    resident->node = node;
    resident->presence = presence;
    resident->ready =
        presence == PRESENCE_LIVE && (resident->simulated || pod_is_ready(resident->pod));
    count(sched, resident, +1);
}

void sched_set_ready(struct sched *sched, struct resident *resident, bool ready)
{
    assert(resident->presence == PRESENCE_LIVE);
    if (sched->checkpoints)
        VEC_PUSH(NULL, &sched->journal, (struct change){resident, *resident});
    resident->workload->ready += ready - resident->ready;
    resident->shape->group->ready += ready - resident->ready;
    resident->ready = ready;
}

void residents_suppose(struct sched *sched, struct resident *resident, int node,
                       enum presence presence)
{
    VEC_PUSH(&sched->arena, &sched->supposed, sched->journal.count);
    sched_set(sched, resident, node, presence);
}

size_t sched_checkpoint(struct sched *sched)
{
    sched->checkpoints++;
    return sched->journal.count;
}

void sched_undo(struct sched *sched, size_t checkpoint)
{
    assert(sched->checkpoints > 0);
    while (sched->journal.count > checkpoint) {
        struct change change = sched->journal.items[--sched->journal.count];
        change.was.marker = change.resident->marker;
        count(sched, change.resident, -1);
        *change.resident = change.was;
        count(sched, change.resident, +1);
    }
    while (sched->supposed.count && sched->supposed.items[sched->supposed.count - 1] >= checkpoint)
        sched->supposed.count--;
    sched->checkpoints--;
}

/* Replicas come one after another, and mostly differ in nothing that their shape depends on. */
static bool is_sibling(const struct pod *a, const struct pod *b)
{
    return a->spec == b->spec && a->meta.namespace == b->meta.namespace &&
           a->meta.labels.items == b->meta.labels.items &&
           a->meta.owners.items == b->meta.owners.items &&
           a->containers.items == b->containers.items &&
           a->init_containers.items == b->init_containers.items &&
           a->conditions.count == b->conditions.count && meta_controller(&a->meta) &&
           (a->conditions.items == b->conditions.items ||
            (!conditions_find(a->conditions, "PodResizePending") &&
             !conditions_find(b->conditions, "PodResizePending")));
}

static void settle_in(struct sched *sched, struct resident *resident)
{
    const struct pod *pod = resident->pod;
    int node = nodes_find(sched, pod->node_name);
    if (pod_is_finished(pod))
        resident->node = node;
    else if (node != NO_NODE)
        sched_set(sched, resident, node,
                  pod->meta.deleted_ms ? PRESENCE_TERMINATING : PRESENCE_LIVE);
    else if (text_empty(pod->node_name) && sched_node_index(sched, pod->nominated_node) != NO_NODE)
        VEC_PUSH(&sched->arena, &sched->nominated, resident);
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
    struct resident *last = NULL;
    for (size_t i = 0; i < pods.count; i++) {
        last = enrol(sched, pods.items[i], lineage, last);
        VEC_PUSH(&sched->arena, &sched->pods, last);
        settle_in(sched, last);
    }
}

void residents_index(struct sched *sched)
{
    struct objects pods = store_list(sched->store, KIND_POD);
    struct VEC(struct objects) runs = {0};
    VEC_RESERVE(&sched->arena, &sched->pods, pods.count);
    for (int node = 0; node < sched->node_count; node++)
        VEC_RESERVE(&sched->arena, &sched->hosts[node].pods,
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
