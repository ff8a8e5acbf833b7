/* The nodes of a view: their order, and their labels as topologies. */
#include <stdlib.h>

#include "core.h"

struct arrival {
    int64_t first; /* the time of creation, and later the node's turn within its zone */
    int zone;
    int node;
};

static int by_arrival(const void *left, const void *right)
{
    const struct arrival *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return a->zone != b->zone ? a->zone - b->zone : a->node - b->node;
}

static const char *either_label(struct labels labels, const char *first, const char *second)
{
    const char *value = labels_get(labels, first);
    return value ? value : labels_get(labels, second);
}

/* One node of each zone in turn; zones and their nodes in order of arrival. */
static void interleave_zones(struct sched *sched)
{
    size_t count = (size_t)sched->node_count;
    struct arena scratch = {0};
    struct map zones = {.arena = &scratch};
    struct arrival *arrivals = ARENA_ARRAY(&scratch, struct arrival, count);
    int64_t *turns = ARENA_ARRAY(&scratch, int64_t, count);
    for (int node = 0; node < sched->node_count; node++)
        arrivals[node] = (struct arrival){sched->node_infos[node].node->meta.created_ms, 0, node};
    vec_sort(arrivals, count, sizeof *arrivals, by_arrival);

    sched->zones = ARENA_ARRAY(&sched->arena, int, count);
    for (struct arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        struct labels labels = labels_of(sched, arrival->node);
        int64_t *number =
            map_counter(&zones, MAP_KEY(either_label(labels, LABEL_BETA_REGION, LABEL_REGION),
                                        either_label(labels, LABEL_BETA_ZONE, LABEL_ZONE)));
        if (!*number)
            *number = (int64_t)zones.count;
        arrival->zone = sched->zones[arrival->node] = (int)*number - 1;
        arrival->first = turns[arrival->zone]++;
    }
    vec_sort(arrivals, count, sizeof *arrivals, by_arrival);

    sched->order = (struct nodes){ARENA_ARRAY(&sched->arena, int, count), count};
    for (size_t i = 0; i < count; i++)
        sched->order.items[i] = arrivals[i].node;
    arena_free(&scratch);
}

static void index_storage(struct sched *sched)
{
    struct objects csi_nodes = store_list(sched->store, KIND_CSI_NODE);
    EACH (object, csi_nodes) {
        const struct csi_node *csi = *object;
        int node = sched_node_index(sched, csi->meta.name);
        if (node == NO_NODE)
            continue;
        sched->node_infos[node].csi = csi;
        EACH (driver, csi->drivers) {
            if (driver->limit == UNSET)
                continue;
            sched->any_volume_limit = true;
            sched->node_infos[node].least_volume_limit =
                MIN(sched->node_infos[node].least_volume_limit, driver->limit);
        }
    }
    if (sched->release.has[TRAIT_DRIVER_REQUIRED])
        EACH (driver, store_list(sched->store, KIND_CSI_DRIVER))
            sched->any_driver_required |= ((const struct csi_driver *)*driver)->required_on_node;
    if (!sched->release.has[TRAIT_ATTACHMENTS_COUNT])
        return;
    struct objects attachments = store_list(sched->store, KIND_ATTACHMENT);
    EACH (object, attachments) {
        const struct attachment *attachment = *object;
        int node = sched_node_index(sched, attachment->node_name);
        if (node == NO_NODE)
            continue;
        VEC_PUSH(&sched->arena, &sched->node_infos[node].attachments, attachment);
        sched->node_infos[node].volume_count++;
    }
}

void nodes_index(struct sched *sched)
{
    struct objects nodes = store_list(sched->store, KIND_NODE);
    sched->node_count = (int)nodes.count;
    sched->node_infos = ARENA_ARRAY(&sched->arena, struct node_info, nodes.count);
    sched->all_nodes = bitset_new(&sched->arena, nodes.count);
    sched->cordoned = bitset_new(&sched->arena, nodes.count);
    sched->unreachable = bitset_new(&sched->arena, nodes.count);
    for (int index = 0; index < sched->node_count; index++) {
        const struct node *node = sched->node_infos[index].node = nodes.items[index];
        *map_slot(&sched->node_names, MAP_KEY(node->meta.name)) = &sched->node_infos[index];
        sched->node_infos[index].least_volume_limit = INT64_MAX;
        bitset_add(sched->all_nodes, index);
        sched->any_cordoned |= node->unschedulable;
        if (node->unschedulable)
            bitset_add(sched->cordoned, index);
        EACH (taint, node->taints)
            sched->any_soft_taint |= taint->effect == EFFECT_PREFER_NO_SCHEDULE;
    }
    interleave_zones(sched);
    index_storage(sched);
}

void nodes_keep(const struct sched *sched, struct nodes *nodes, const uint64_t *set)
{
    if (memcmp(set, sched->all_nodes, bitset_words((size_t)sched->node_count) * sizeof *set) != 0)
        KEEP_IF(nodes, node, bitset_has(set, node));
}

int sched_node_count(const struct sched *sched)
{
    return sched->node_count;
}

const struct node *sched_node(const struct sched *sched, int node)
{
    return sched->node_infos[node].node;
}

int nodes_find(const struct sched *sched, const char *interned_name)
{
    const struct node_info *node_info = map_get(&sched->node_names, MAP_KEY(interned_name));
    return node_info ? (int)(node_info - sched->node_infos) : NO_NODE;
}

int sched_node_index(const struct sched *sched, const char *name)
{
    return text_empty(name) ? NO_NODE : nodes_find(sched, pool_text(sched->pool, name));
}

const int *sched_zones(const struct sched *sched)
{
    return sched->zones;
}

struct nodes sched_order(const struct sched *sched)
{
    return sched->order;
}

void sched_set_unreachable(struct sched *sched, int node, bool unreachable)
{
    if (bitset_has(sched->unreachable, node) == unreachable)
        return;
    (unreachable ? bitset_add : bitset_remove)(sched->unreachable, node);
    sched->unreachable_count += unreachable ? 1 : -1;
    sched->unreachable_version++;
}

const struct topology *sched_topology(struct sched *sched, const char *key)
{
    void **slot = map_slot_text(&sched->topologies, key);
    if (*slot)
        return *slot;

    struct arena *arena = &sched->arena, scratch = {0};
    struct map numbers = {.arena = &scratch};
    struct topology *topology = ARENA_NEW(arena, struct topology);
    int *domain_of = ARENA_ARRAY(arena, int, (size_t)sched->node_count);
    uint64_t *labelled = bitset_new(arena, (size_t)sched->node_count);
    topology->key = pool_text(sched->pool, key);
    for (int node = 0; node < sched->node_count; node++) {
        const char *value = labels_get(labels_of(sched, node), topology->key);
        domain_of[node] = -1;
        if (!value)
            continue;
        int64_t *number = map_counter(&numbers, MAP_KEY(value));
        if (!*number) {
            VEC_PUSH(arena, &topology->names, value);
            *number = (int64_t)topology->names.count;
        }
        domain_of[node] = (int)*number - 1;
        bitset_add(labelled, node);
    }
    arena_free(&scratch);
    topology->domain_of = domain_of;
    topology->nodes = labelled;
    return *slot = topology;
}
