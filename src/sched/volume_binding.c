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

/* Capacity counts only for a driver that says it reports it. Where the snapshot has no CSIDrivers,
 * any report for the class is taken as saying so. */
static bool has_capacity(const struct sched *sched, const struct mount *mount, struct labels labels)
{
    const struct amount *size = amounts_find(mount->claim->spec.requests, "storage");
    const struct csi_driver *driver =
        store_find(sched->store, KIND_CSI_DRIVER, "", mount->class->provisioner);
    bool reports = driver && driver->storage_capacity;
    if (!size || (!reports && store_knows(sched->store, KIND_CSI_DRIVER)))
        return true;

    struct objects capacities = store_list(sched->store, KIND_CSI_CAPACITY);
    EACH (object, capacities) {
        const struct csi_capacity *capacity = *object;
        if (!text_eq(capacity->storage_class, mount->class_name))
            continue;
        reports = true;
        int64_t most = capacity->maximum_volume_milli != UNSET ? capacity->maximum_volume_milli
                                                               : capacity->capacity_milli;
        if (most >= size->milli && selector_matches(capacity->node_topology, labels))
            return true;
    }
    return !reports;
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
