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

static void add_pod(struct sched *sched, struct attachables *set, const struct resident *resident)
{
    struct mounts mounts = {0};
    mounts_resolve(sched, resident, &mounts);
    EACH (mount, mounts) {
        const struct volume *volume = mount->volume;
        if (!volume && mount->claim)
            volume = store_find(sched->store, KIND_VOLUME, "", mount->claim->spec.volume_name);
        if (volume) {
            add(set, (struct attachable){volume->csi_driver, NULL, volume->csi_handle});
            add_disks(set, &volume->disks);
        } else if (mount->class) {
            /* A pod yet to be made has no name, and so its ephemeral claims equal no other. */
            const char *name = mount->ephemeral && resident->simulated ? NULL : mount->claim_name;
            struct attachable fresh = unprovisioned(mount, name);
            if (name)
                add(set, fresh);
            else
                VEC_PUSH(NULL, set, fresh);
        }
    }
    free(mounts.items);
    EACH (volume, resident->pod->spec->volumes)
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

static bool exceeds(struct sched *sched, const struct host *host, const struct attachables *wanted,
                    const struct csi_node_driver *driver)
{
    int64_t most_new = count_of(wanted, driver->name, NULL);
    if (driver->limit == UNSET || !most_new || host->volume_count + most_new <= driver->limit)
        return false;

    struct attachables attached = {0};
    EACH_POINTER (pod, host->pods)
        add_pod(sched, &attached, pod);
    int64_t added = count_of(wanted, driver->name, &attached);
    EACH_POINTER (attachment, host->attachments) {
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
    const struct host *host = &sched->hosts[node];
    if (host->csi)
        EACH (driver, host->csi->drivers)
            if (exceeds(sched, host, wanted, driver))
                return driver;
    return NULL;
}

void volume_limits_filter(struct sched *sched, const struct resident *resident, struct nodes *nodes)
{
    struct attachables wanted = {0};
    if (sched->any_volume_limit)
        add_pod(sched, &wanted, resident);
    if (wanted.count)
        KEEP_IF(nodes, node,
                sched->hosts[node].volume_count + (int64_t)wanted.count <=
                        sched->hosts[node].least_volume_limit ||
                    !driver_at_limit(sched, node, &wanted));
    free(wanted.items);
}

void volume_limits_why(struct sched *sched, const struct resident *resident, int node,
                       struct buffer *out)
{
    struct attachables wanted = {0};
    add_pod(sched, &wanted, resident);
    const struct csi_node_driver *driver = driver_at_limit(sched, node, &wanted);
    if (driver)
        buffer_printf(out, "at its limit of volumes of %s", driver->name);
    free(wanted.items);
}

bool sched_volumes_compete(struct sched *sched, const struct resident *resident)
{
    struct attachables wanted = {0};
    struct mounts mounts = {0};
    if (sched->any_volume_limit)
        add_pod(sched, &wanted, resident);
    mounts_resolve(sched, resident, &mounts);
    bool compete = wanted.count > 0;
    EACH (mount, mounts)
        compete |= !mount->volume;
    free(wanted.items);
    free(mounts.items);
    return compete;
}
