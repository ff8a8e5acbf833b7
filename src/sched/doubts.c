/* The pods that the core cannot speak for, and those that it cannot be sure of. */
#include <stdlib.h>

#include "devices.h"
#include "migration.h"
#include "mounts.h"
#include "plugins.h"

static bool is_counted_in_tree(const struct sched *sched, const struct disks *disks)
{
    const struct disk *disk;
    const struct migration *migration = migration_of_disks(disks, &disk);
    if (disks->aws_ebs || disks->gce_pd || disks->azure_disk)
        for (int node = 0; node < sched->node_count; node++)
            if (!migration_is_on(migration, &sched->node_infos[node]))
                return true;
    return false;
}

static bool has_in_tree_disk(struct sched *sched, const struct pod_info *info)
{
    struct mounts mounts = {0};
    bool any = false;
    mounts_resolve(sched, info, &mounts);
    EACH (mount, mounts)
        any |= mount->volume ? is_counted_in_tree(sched, &mount->volume->disks)
                             : mount->class && migration_of_provisioner(mount->class->provisioner);
    free(mounts.items);
    EACH (volume, info->pod->spec->volumes)
        any |= is_counted_in_tree(sched, &volume->disks);
    return any;
}

static bool selects_by_place(const struct selector *selector)
{
    bool any = false;
    if (!selector)
        return false;
    EACH (label, selector->match_labels)
        any |= label_is_set_by_binding(label->key);
    EACH (requirement, selector->match_expressions)
        any |= label_is_set_by_binding(requirement->key);
    return any;
}

static bool counts_pods_by_place(struct sched *sched, const struct pod_info *info)
{
    bool any = false;
    EACH_POINTER (spread, *sched_spreads(sched, info))
        any |= selects_by_place(spread->constraint.selector);
    EACH_POINTER (term, info->shape->terms)
        any |= selects_by_place(term->written->selector);
    return any;
}

static bool may_get_devices(struct sched *sched, const struct pod_info *info)
{
    (void)sched;
    EACH (need, info->demand->needs)
        if (need->resource->from_device_class)
            return true;
    return false;
}

static bool has_image_volume(struct sched *sched, const struct pod_info *info)
{
    (void)sched;
    EACH (volume, info->pod->spec->volumes)
        if (!text_empty(volume->image))
            return true;
    return false;
}

static bool has_unbound_claim(struct sched *sched, const struct pod_info *info)
{
    struct mounts mounts = {0};
    bool any = false;
    mounts_resolve(sched, info, &mounts);
    EACH (mount, mounts)
        any |= !mount->volume;
    free(mounts.items);
    return any;
}

static bool meets_a_resize(struct sched *sched, const struct pod_info *info)
{
    (void)info;
    return sched->any_resize_of_several;
}

/* Whether a trait bears on a pod, for those that the table does not call exact. */
static bool (*const bears_on[TRAIT_COUNT])(struct sched *, const struct pod_info *) = {
    [TRAIT_IN_TREE_LIMITS] = has_in_tree_disk,
    [TRAIT_TOPOLOGY_LABELS] = counts_pods_by_place,
    [TRAIT_RESOURCES_BY_DEVICE_CLASS] = may_get_devices,
    [TRAIT_IMAGE_VOLUMES_IN_CLAMP] = has_image_volume,
    [TRAIT_CAPACITY_SCORE] = has_unbound_claim,
    [TRAIT_DRIVER_REQUIRED] = volume_limits_require_driver,
    [TRAIT_RESIZE_OF_SUMS] = meets_a_resize,
};

bool sched_is_exact(struct sched *sched, const struct pod_info *info)
{
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        if (sched->release.doubts[trait] && (!bears_on[trait] || bears_on[trait](sched, info)))
            return false;
    return sched->release.exact && !info->shape->profile->inexact;
}

/* The API server lets Gt and Lt have any operand, but scoring then ends in an error. */
static bool cannot_be_scored(const struct pod_spec *spec)
{
    int64_t number;
    EACH (term, spec->preferred_nodes)
        EACH (each, term->preference.match_expressions)
            if ((each->op == OPERATOR_GT || each->op == OPERATOR_LT) &&
                !(each->values.count == 1 && text_to_int(each->values.items[0], &number)))
                return true;
    return false;
}

const char *sched_unpredictable(struct sched *sched, const struct pod_info *info)
{
    const struct pod_spec *spec = info->pod->spec;
    if (info->shape->foreign)
        return arena_printf(&sched->arena,
                            "scheduler %s has no profile; --scheduler-config can give it one",
                            spec->scheduler_name);
    if (spec->has_scheduling_group || spec->has_workload_ref)
        return "it is one of a gang, which the scheduler places as a whole";
    const char *devices = devices_unpredictable(sched, info);
    if (devices)
        return devices;
    if (cannot_be_scored(spec))
        return "its preferred node affinity compares a label with something that is no number, "
               "which the scheduler fails on";
    EACH (volume, spec->volumes) {
        if (!text_empty(volume->claim_name) && !info->simulated &&
            !(store_knows(sched->store, KIND_CLAIM) && store_knows(sched->store, KIND_VOLUME)))
            return "it has a volume, and the snapshot lacks PersistentVolumeClaims or "
                   "PersistentVolumes";
    }
    const char *claim = spec->volumes.count ? mounts_blind_claim(sched, info) : NULL;
    if (claim)
        return arena_printf(&sched->arena,
                            "claim %s gets its volume before the pod is placed, wherever the "
                            "provisioner likes",
                            claim);
    return NULL;
}
