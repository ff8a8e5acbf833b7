/* The stranded pods are packed onto copies of present nodes: the largest first, each on the first
 * copy that has room. That is how cluster-autoscaler estimates a scale-up. */
#include "respread/shortfall.h"

#include <stdlib.h>

#include "core.h"
#include "respread/queue.h"

/* The filters that a node passes once it is empty. A claim that is in use stays so. */
#define FILTERS_CURED_BY_A_NODE (FILTERS_FOR_ROOM & ~(1U << FILTER_VOLUME_RESTRICTIONS))

/* New nodes of one make, and what is on each. */
struct batch {
    int like;
    int beside;
    struct demand daemons;
    struct VEC(struct demand *) nodes;
};

struct packing {
    struct sched *sched;
    struct arena *arena;
    struct VEC(struct batch *) batches;
    struct map first_with_room; /* by batch and demand: an index of its nodes */
    struct map replicas;        /* by new node and workload */
    struct map hopeless;        /* a set of shapes that no room would help */
    int *candidates;
};

static void add_demand(struct demand *total, const struct demand *more, struct arena *arena)
{
    EACH (need, more->needs) {
        struct need *known = NULL;
        EACH (each, total->needs)
            known = each->resource == need->resource ? each : known;
        if (known)
            known->amount = quantity_add(known->amount, need->amount);
        else
            VEC_PUSH(arena, &total->needs, *need);
    }
}

static struct demand daemons_of(const struct packing *packing, int node)
{
    struct demand total = {0};
    EACH_POINTER (pod, *sched_pods_on(packing->sched, node))
        if (pod_belongs_to_node(pod->pod))
            add_demand(&total, pod->demand, packing->arena);
    return total;
}

static bool fits(const struct pod_info *pod, int like, const struct demand *present)
{
    EACH (need, pod->demand->needs)
        if (need->amount > need->resource->allocatable[like] - demand_of(present, need->resource))
            return false;
    return true;
}

static bool is_by_host(const struct topology *topology)
{
    return text_eq(topology->key, LABEL_HOSTNAME);
}

static bool has_host_port(struct containers containers)
{
    EACH (container, containers)
        EACH (port, container->ports)
            if (port->host_port)
                return true;
    return false;
}

/* What a pod's own rules say of the new nodes. */
struct limits {
    int64_t per_node;     /* of its workload's pods */
    bool counts_by_place; /* where one goes bears on which domain the next may go to */
};

static struct limits limits_of(struct sched *sched, const struct pod_info *pod)
{
    struct limits limits = {.per_node = has_host_port(pod->pod->spec->containers) ? 1 : INT64_MAX};
    EACH_POINTER (term, *sched_terms(pod)) {
        if (term->kind != TERM_ANTI_AFFINITY || !term->matches_bearers)
            continue;
        limits.per_node = is_by_host(term->topology) ? 1 : limits.per_node;
        limits.counts_by_place |= !is_by_host(term->topology);
    }
    EACH_POINTER (spread, *sched_spreads(sched, pod)) {
        if (spread->constraint.when_unsatisfiable != SPREAD_DO_NOT_SCHEDULE ||
            !sched_spread_counts(spread, pod))
            continue;
        if (is_by_host(spread->topology))
            limits.per_node =
                MIN(limits.per_node, quantity_add(sched_census(sched, spread)->minimum,
                                                  MAX(1, spread->constraint.max_skew)));
        limits.counts_by_place |= !is_by_host(spread->topology);
    }
    return limits;
}

/* The reachable nodes that would take the pod if they had room. */
static struct nodes find_crowded(const struct packing *packing, const struct pod_info *pod)
{
    struct sched *sched = packing->sched;
    struct nodes nodes = {packing->candidates, 0};
    for (int node = 0; node < sched->node_count; node++)
        if (!bitset_has(sched->unreachable, node))
            nodes.items[nodes.count++] = node;
    sched_keep_passing(sched, pod, &nodes, FILTERS_CURED_BY_A_NODE);
    return nodes;
}

static int64_t cpu_difference(const struct sched *sched, int a, int b)
{
    return llabs(sched->cpu->allocatable[a] - sched->cpu->allocatable[b]);
}

/* It copies the node that is nearest in size to the pod's last. If the pod is too large for all of
 * them, it copies that last one. */
static struct batch choose_make(const struct packing *packing, const struct recovery_entry *entry,
                                struct nodes crowded)
{
    struct batch chosen = {.like = NO_NODE};
    int from = entry->from == NO_NODE ? crowded.items[0] : entry->from;
    EACH (node, crowded) {
        if (!fits(entry->pod, *node, &(struct demand){0}) ||
            (chosen.like != NO_NODE && cpu_difference(packing->sched, *node, from) >=
                                           cpu_difference(packing->sched, chosen.like, from)))
            continue;
        struct demand daemons = daemons_of(packing, *node);
        if (fits(entry->pod, *node, &daemons))
            chosen = (struct batch){*node, *node, .daemons = daemons};
    }
    if (chosen.like == NO_NODE)
        chosen = (struct batch){from, crowded.items[0], .daemons = daemons_of(packing, from)};
    return chosen;
}

/* Whether the batch's nodes are the same to the pod as `node`, but for the pods that they run. */
static bool stands_for(const struct packing *packing, const struct batch *batch,
                       const struct pod_info *pod, int node)
{
    struct sched *sched = packing->sched;
    return sched->zones[batch->beside] == sched->zones[node] &&
           sched_check(sched, pod, batch->beside,
                       FILTERS_CURED_BY_A_NODE | 1U << FILTER_SPREAD | 1U << FILTER_POD_AFFINITY) ==
               FILTER_NONE;
}

/* NULL if more room would not help the pod. `node` is set to one that lacks nothing else. */
static struct batch *find_batch(struct packing *packing, const struct recovery_entry *entry,
                                int *node)
{
    const struct pod_info *pod = entry->pod;
    if (map_get(&packing->hopeless, MAP_KEY(pod->shape)))
        return NULL;
    EACH_POINTER (batch, packing->batches) {
        *node = batch->beside;
        if (fits(pod, batch->like, &batch->daemons) &&
            sched_check(packing->sched, pod, *node, FILTERS_CURED_BY_A_NODE) == FILTER_NONE)
            return batch;
    }
    struct nodes crowded = find_crowded(packing, pod);
    if (!crowded.count) {
        *map_slot(&packing->hopeless, MAP_KEY(pod->shape)) = packing;
        return NULL;
    }
    struct batch make = choose_make(packing, entry, crowded);
    *node = make.beside;
    EACH_POINTER (batch, packing->batches)
        if ((batch->like == make.like || fits(pod, batch->like, &batch->daemons)) &&
            stands_for(packing, batch, pod, *node))
            return batch;
    struct batch *batch = arena_copy(packing->arena, &make, sizeof make);
    VEC_PUSH(packing->arena, &packing->batches, batch);
    return batch;
}

static void pack(struct packing *packing, struct batch *batch, const struct pod_info *pod,
                 int64_t per_node)
{
    int64_t *first = map_counter(&packing->first_with_room, MAP_KEY(batch, pod->demand));
    size_t at = (size_t)*first;
    for (; at < batch->nodes.count; at++) {
        const struct demand *node = batch->nodes.items[at];
        if (!fits(pod, batch->like, node))
            *first += *first == (int64_t)at;
        else if (*map_counter(&packing->replicas, MAP_KEY(node, pod->workload)) < per_node)
            break;
    }
    if (at == batch->nodes.count) {
        VEC_PUSH(packing->arena, &batch->nodes, ARENA_NEW(packing->arena, struct demand));
        add_demand(batch->nodes.items[at], &batch->daemons, packing->arena);
    }
    add_demand(batch->nodes.items[at], pod->demand, packing->arena);
    ++*map_counter(&packing->replicas, MAP_KEY(batch->nodes.items[at], pod->workload));
}

struct stranded {
    const struct recovery_entry *entry;
    double size; /* its largest share of the node that it ran on */
    size_t order;
};

static double size_of(const struct recovery_entry *entry)
{
    double size = 0;
    EACH (need, entry->pod->demand->needs)
        if (entry->from != NO_NODE)
            size = MAX(size, (double)need->amount /
                                 (double)MAX(1, need->resource->allocatable[entry->from]));
    return size;
}

static int largest_first(const void *left, const void *right)
{
    const struct stranded *a = left, *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

struct shortfall shortfall_find(struct sched *sched, const struct recovery *recovery,
                                struct arena *arena)
{
    struct shortfall shortfall = {0};
    struct VEC(struct stranded) stranded = {0};
    EACH_POINTER (entry, *recovery_entries(recovery))
        if (entry->old && !entry->refusal && recovery_outcome(entry) == RECOVERY_PENDING &&
            pod_priority(entry->pod->pod->spec) >= 0)
            VEC_PUSH(arena, &stranded, (struct stranded){entry, size_of(entry), stranded.count});
    if (!stranded.count)
        return shortfall;
    VEC_SORT(&stranded, largest_first);

    struct packing packing = {sched, arena,
                              .candidates = ARENA_ARRAY(arena, int, (size_t)sched->node_count)};
    packing.first_with_room.arena = packing.replicas.arena = packing.hopeless.arena = arena;
    size_t checkpoint = sched_checkpoint(sched);
    EACH (each, stranded) {
        int node;
        struct batch *batch = find_batch(&packing, each->entry, &node);
        if (!batch)
            continue;
        struct limits limits = limits_of(sched, each->entry->pod);
        pack(&packing, batch, each->entry->pod, limits.per_node);
        if (limits.counts_by_place)
            sched_set_starting(sched, each->entry->pod, node);
        VEC_PUSH(arena, &shortfall.pods, each->entry);
    }
    sched_undo(sched, checkpoint);
    EACH_POINTER (batch, packing.batches) {
        VEC_PUSH(arena, &shortfall.nodes,
                 (struct new_nodes){(int64_t)batch->nodes.count, batch->like, batch->beside});
        shortfall.node_count += (int64_t)batch->nodes.count;
    }
    return shortfall;
}
