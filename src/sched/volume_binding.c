/* VolumeBinding. */
#include <stdlib.h>

#include "migration.h"
#include "mounts.h"
#include "plugins.h"

static bool topology_allows(const struct storage_class *class, struct labels labels)
{
    EACH (term, class->allowed_topologies) {
        bool matches = term->requirements.count > 0;
        EACH (requirement, term->requirements) {
            const char *value = labels_get(labels, requirement->key);
            matches &= value && texts_have(requirement->values, value);
        }
        if (matches)
            return true;
    }
    return !class->allowed_topologies.count;
}

struct room {
    bool reported; /* if not, any size is taken to fit */
    const struct csi_capacity *fitting;
};

/* Capacity counts only for a driver that says it reports it. Where the snapshot has no CSIDrivers,
 * any report for the class is taken as saying so. */
static struct room room_for(const struct sched *sched, const struct mount *mount,
                            struct labels labels)
{
    const struct amount *size = amounts_find(mount->claim->spec.requests, "storage");
    const struct csi_driver *driver =
        store_find(sched->store, KIND_CSI_DRIVER, "", mount->class->provisioner);
    bool reports = driver && driver->storage_capacity;
    if (!size || (!reports && store_knows(sched->store, KIND_CSI_DRIVER)))
        return (struct room){false, NULL};

    struct objects capacities = store_list(sched->store, KIND_CSI_CAPACITY);
    EACH (object, capacities) {
        const struct csi_capacity *capacity = *object;
        if (!text_eq(capacity->storage_class, mount->class_name))
            continue;
        reports = true;
        int64_t most = capacity->maximum_volume_milli != UNSET ? capacity->maximum_volume_milli
                                                               : capacity->capacity_milli;
        if (most >= size->milli && selector_matches(capacity->node_topology, labels))
            return (struct room){true, capacity};
    }
    return (struct room){reports, NULL};
}

static bool has_capacity(const struct sched *sched, const struct mount *mount, struct labels labels)
{
    struct room room = room_for(sched, mount, labels);
    return room.fitting || !room.reported;
}

static bool can_provision(const struct sched *sched, const struct mount *mount, int node)
{
    return class_provisions(mount->class) &&
           topology_allows(mount->class, labels_of(sched, node)) &&
           has_capacity(sched, mount, labels_of(sched, node));
}

static const uint64_t *reach_of(struct sched *sched, const struct volume *volume)
{
    const struct disk *disk;
    const struct migration *migration = migration_of_disks(&volume->disks, &disk);
    migration = migration && migration->zone_key ? migration : NULL;
    void **slot =
        map_slot(&sched->volume_reaches, MAP_KEY(volume->node_affinity, migration,
                                                 migration ? volume->meta.labels.items : NULL));
    if (*slot)
        return *slot;
    const struct node_selector *translated =
        migration ? migration_affinity(migration, volume, &sched->arena) : NULL;
    uint64_t *set = bitset_new(&sched->arena, (size_t)sched->node_count);
    for (int node = 0; node < sched->node_count; node++) {
        bool migrated = migration && migration_is_on(migration, &sched->node_infos[node]);
        if (node_selector_matches(migrated ? translated : volume->node_affinity,
                                  labels_of(sched, node), NULL))
            bitset_add(set, node);
    }
    return *slot = set;
}

/* The first claim without a volume that cannot get one on the node. `chosen` has room for all. */
static const struct mount *unbindable(struct sched *sched, const struct mounts *mounts, int node,
                                      struct binding *chosen)
{
    struct binding *taken = NULL;
    EACH (mount, *mounts) {
        if (mount->volume)
            continue;
        if (mount->selected_node &&
            !text_eq(mount->selected_node, sched->node_infos[node].node->meta.name))
            return mount;
        const struct volume *volume =
            mount->selected_node ? NULL : mounts_free_volume(sched, mount, node, taken);
        if (volume) {
            *chosen = (struct binding){mount->claim, volume, taken};
            taken = chosen++;
        } else if (!can_provision(sched, mount, node)) {
            return mount;
        }
    }
    return NULL;
}

/* Returns the mount that dropped the last node, if one did. */
static const struct mount *apply(struct sched *sched, const struct mounts *mounts,
                                 struct nodes *nodes)
{
    bool any_unbound = false;
    EACH (mount, *mounts) {
        if (mount->fault)
            nodes->count = 0;
        else if (mount->volume)
            nodes_keep(sched, nodes, reach_of(sched, mount->volume));
        else
            any_unbound = true;
        if (!nodes->count)
            return mount;
    }
    const struct mount *failed = NULL;
    if (any_unbound) {
        struct binding *chosen = memory_alloc(mounts->count, sizeof *chosen);
        KEEP_IF(nodes, node, !(failed = unbindable(sched, mounts, node, chosen)));
        free(chosen);
    }
    return failed;
}

void volume_binding_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    struct mounts mounts = {0};
    mounts_resolve(sched, info, &mounts);
    (void)apply(sched, &mounts, nodes);
    free(mounts.items);
}

void volume_binding_why(struct sched *sched, const struct pod_info *info, int node,
                        struct buffer *out)
{
    struct mounts mounts = {0};
    mounts_resolve(sched, info, &mounts);
    const struct mount *mount = apply(sched, &mounts, &(struct nodes){&node, 1});
    if (mount && mount->fault)
        buffer_printf(out, "claim %s %s", mount->claim_name, mount->fault);
    else if (mount && mount->volume)
        buffer_printf(out, "volume %s of claim %s is out of reach", mount->volume->meta.name,
                      mount->claim_name);
    else if (mount)
        buffer_printf(out, "no volume of class %s can be found or made for claim %s",
                      mount->class_name, mount->claim_name);
    free(mounts.items);
}

/* What a pod's unbound claims of one class would take on a node. */
struct class_use {
    const char *class_name;
    int64_t requested_bytes;
    int64_t capacity_bytes;
};
struct class_uses VEC(struct class_use);

static int64_t bytes_of(int64_t milli)
{
    return resource_units("storage", MAX(milli, 0));
}

static struct class_use *add_use(struct arena *arena, struct class_uses *uses,
                                 const struct mount *mount)
{
    size_t at = 0;
    while (at < uses->count && !text_eq(uses->items[at].class_name, mount->class_name))
        at++;
    if (at == uses->count)
        VEC_PUSH(arena, uses, (struct class_use){.class_name = mount->class_name});
    uses->items[at].requested_bytes +=
        bytes_of(amounts_get(mount->claim->spec.requests, "storage"));
    return &uses->items[at];
}

static int64_t mean_percent_free(const struct class_uses *uses)
{
    int64_t sum = 0, count = (int64_t)uses->count;
    EACH (use, *uses)
        if (use->capacity_bytes && use->requested_bytes <= use->capacity_bytes)
            sum += MAX_SCORE - use->requested_bytes * MAX_SCORE / use->capacity_bytes;
    return count ? (2 * sum + count) / (2 * count) : 0;
}

/* Volumes yet to be made count only on a node where no claim finds a free one. */
static int64_t capacity_score(struct sched *sched, const struct mounts *mounts, int node)
{
    struct arena scratch = {0};
    struct class_uses found = {0}, made = {0};
    struct binding *taken = NULL;
    EACH (mount, *mounts) {
        if (mount->volume || mount->fault || !mount->class)
            continue;
        const struct volume *volume =
            mount->selected_node ? NULL : mounts_free_volume(sched, mount, node, taken);
        const struct csi_capacity *room = room_for(sched, mount, labels_of(sched, node)).fitting;
        if (volume) {
            taken =
                arena_copy(&scratch, &(struct binding){mount->claim, volume, taken}, sizeof *taken);
            add_use(&scratch, &found, mount)->capacity_bytes +=
                bytes_of(amounts_get(volume->capacity, "storage"));
        } else if (room) {
            add_use(&scratch, &made, mount)->capacity_bytes = bytes_of(room->capacity_milli);
        }
    }
    int64_t score = mean_percent_free(found.count ? &found : &made);
    arena_free(&scratch);
    return score;
}

bool volume_binding_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                          int64_t *scores)
{
    struct mounts mounts = {0};
    if (sched->release.has[TRAIT_CAPACITY_SCORE])
        mounts_resolve(sched, info, &mounts);
    for (size_t i = 0; mounts.count && i < nodes.count; i++)
        scores[i] = capacity_score(sched, &mounts, nodes.items[i]);
    free(mounts.items);
    return mounts.count > 0;
}
