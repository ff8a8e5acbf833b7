/* NodeVolumeLimits: how many volumes of one CSI driver a node can attach. */
#include <stdlib.h>

#include "migration.h"
#include "mounts.h"
#include "plugins.h"

struct attachable {
    const char *driver;
    const char *namespace; /* of an unbound claim, whose name is then the handle */
    const char *handle;
};
struct attachables VEC(struct attachable);

static bool contains(const struct attachables *set, const struct attachable *wanted)
{
    EACH (each, *set)
        if (text_eq(each->handle, wanted->handle) && text_eq(each->namespace, wanted->namespace) &&
            text_eq(each->driver, wanted->driver))
            return true;
    return false;
}

static void add(struct attachables *set, struct attachable attachable)
{
    if (!text_empty(attachable.driver) && !contains(set, &attachable))
        VEC_PUSH(NULL, set, attachable);
}

static void add_disks(struct attachables *set, const struct disks *disks)
{
    const struct disk *disk;
    const struct migration *migration = migration_of_disks(disks, &disk);
    if (migration)
        add(set, (struct attachable){migration->driver, NULL, disk->id});
}

static struct attachable unprovisioned(const struct mount *mount, const char *name)
{
    const struct migration *migration = migration_of_provisioner(mount->class->provisioner);
    return (struct attachable){migration ? migration->driver : mount->class->provisioner,
                               mount->namespace, name};
}

static void add_pod(struct sched *sched, struct attachables *set, const struct pod_info *info)
{
    struct mounts mounts = {0};
    mounts_resolve(sched, info, &mounts);
    EACH (mount, mounts) {
        const struct volume *volume = mount->volume;
        if (!volume && mount->claim)
            volume = store_find(sched->store, KIND_VOLUME, "", mount->claim->spec.volume_name);
        if (volume) {
            add(set, (struct attachable){volume->csi_driver, NULL, volume->csi_handle});
            add_disks(set, &volume->disks);
        } else if (mount->class) {
            /* A pod yet to be made has no name, and so its ephemeral claims equal no other. */
            const char *name = mount->ephemeral && info->simulated ? NULL : mount->claim_name;
            struct attachable fresh = unprovisioned(mount, name);
            if (name)
                add(set, fresh);
            else
                VEC_PUSH(NULL, set, fresh);
        }
    }
    free(mounts.items);
    EACH (volume, info->pod->spec->volumes)
        add_disks(set, &volume->disks);
}

static int64_t count_of(const struct attachables *set, const char *driver,
                        const struct attachables *except)
{
    int64_t count = 0;
    EACH (each, *set)
        count += text_eq(each->driver, driver) &&

                 !(except && each->handle && contains(except, each));
    return count;
}

static bool exceeds(struct sched *sched, const struct node_info *node_info,
                    const struct attachables *wanted, const struct csi_node_driver *driver)
{
    int64_t most_new = count_of(wanted, driver->name, NULL);
    if (driver->limit == UNSET || !most_new || node_info->volume_count + most_new <= driver->limit)
        return false;

    struct attachables attached = {0};
    EACH_POINTER (pod, node_info->pods)
        add_pod(sched, &attached, pod);
    int64_t added = count_of(wanted, driver->name, &attached);
    EACH_POINTER (attachment, node_info->attachments) {
        const struct volume *volume =
            store_find(sched->store, KIND_VOLUME, "", attachment->volume_name);
        if (volume && !text_empty(volume->csi_driver))
            add(&attached, (struct attachable){attachment->attacher, NULL, volume->csi_handle});
    }
    bool over = added && count_of(&attached, driver->name, NULL) + added > driver->limit;
    free(attached.items);
    return over;
}

static const struct csi_node_driver *driver_at_limit(struct sched *sched, int node,
                                                     const struct attachables *wanted)
{
    const struct node_info *node_info = &sched->node_infos[node];
    if (node_info->csi)
        EACH (driver, node_info->csi->drivers)
            if (exceeds(sched, node_info, wanted, driver))
                return driver;
    return NULL;
}

/* A driver that is wanted, must be on the node and is not. NO_NODE has none. */
static const char *missing_driver(const struct sched *sched, int node,
                                  const struct attachables *wanted)
{
    if (!sched->any_driver_required)
        return NULL;
    const struct csi_node *csi = node == NO_NODE ? NULL : sched->node_infos[node].csi;
    EACH (each, *wanted) {
        const struct csi_driver *driver =
            store_find(sched->store, KIND_CSI_DRIVER, "", each->driver);
        bool missing = driver && driver->required_on_node;
        if (csi)
            EACH (installed, csi->drivers)
                missing &= !text_eq(installed->name, each->driver);
        if (missing)
            return each->driver;
    }
    return NULL;
}

bool volume_limits_require_driver(struct sched *sched, const struct pod_info *info)
{
    struct attachables wanted = {0};
    add_pod(sched, &wanted, info);
    bool required = missing_driver(sched, NO_NODE, &wanted);
    free(wanted.items);
    return required;
}

void volume_limits_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    struct attachables wanted = {0};
    if (sched->any_volume_limit || sched->any_driver_required)
        add_pod(sched, &wanted, info);
    if (sched->any_driver_required)
        KEEP_IF(nodes, node, !missing_driver(sched, node, &wanted));
    if (wanted.count)
        KEEP_IF(nodes, node,
                sched->node_infos[node].volume_count + (int64_t)wanted.count <=
                        sched->node_infos[node].least_volume_limit ||
                    !driver_at_limit(sched, node, &wanted));
    free(wanted.items);
}

void volume_limits_why(struct sched *sched, const struct pod_info *info, int node,
                       struct buffer *out)
{
    struct attachables wanted = {0};
    add_pod(sched, &wanted, info);
    const struct csi_node_driver *driver = driver_at_limit(sched, node, &wanted);
    const char *missing = missing_driver(sched, node, &wanted);
    if (missing)
        buffer_printf(out, "without the CSI driver %s", missing);
    else if (driver)
        buffer_printf(out, "at its limit of volumes of %s", driver->name);
    free(wanted.items);
}

bool sched_volumes_compete(struct sched *sched, const struct pod_info *info)
{
    struct attachables wanted = {0};
    struct mounts mounts = {0};
    if (sched->any_volume_limit)
        add_pod(sched, &wanted, info);
    mounts_resolve(sched, info, &mounts);
    bool compete = wanted.count > 0;
    EACH (mount, mounts)
        compete |= !mount->volume;
    free(wanted.items);
    free(mounts.items);
    return compete;
}
