/* VolumeRestrictions: claims and inline disks that two pods cannot share. */
#include "plugins.h"

static const char *exclusive_claim_in_use(struct sched *sched, const struct pod_info *info)
{
    const char *namespace = info->pod->meta.namespace;
    EACH (volume, info->pod->spec->volumes) {
        if (text_empty(volume->claim_name))
            continue;
        const struct claim *claim =
            store_find(sched->store, KIND_CLAIM, namespace, volume->claim_name);
        if (!claim || !texts_have(claim->spec.access_modes, "ReadWriteOncePod"))
            continue;
        const struct pod_infos *users = sched_claim_users(sched, namespace, volume->claim_name);
        EACH_POINTER (user, *users)
            if (user != info && user->presence != PRESENCE_ABSENT)
                return volume->claim_name;
    }
    return NULL;
}

static bool same_disk(const struct disk *a, const struct disk *b)
{
    return a && b && text_eq(a->id, b->id);
}

static bool both_write(const struct disk *a, const struct disk *b)
{
    return same_disk(a, b) && !(a->read_only && b->read_only);
}

static bool same_ceph_pool(const struct disk *a, const struct disk *b)
{
    EACH (monitor, a->monitors)
        if (texts_have(b->monitors, *monitor))
            return text_eq(a->pool, b->pool);
    return false;
}

static bool conflict(const struct disks *a, const struct disks *b)
{
    return same_disk(a->aws_ebs, b->aws_ebs) || both_write(a->gce_pd, b->gce_pd) ||
           both_write(a->iscsi, b->iscsi) ||
           (both_write(a->rbd, b->rbd) && same_ceph_pool(a->rbd, b->rbd));
}

static bool disk_in_use(const struct node_info *node_info, const struct pod_volume *volume)
{
    EACH_POINTER (other, node_info->pods)
        EACH (theirs, other->pod->spec->volumes)
            if (conflict(&volume->disks, &theirs->disks))
                return true;
    return false;
}

void volume_restrictions_filter(struct sched *sched, const struct pod_info *info,
                                struct nodes *nodes)
{
    if (exclusive_claim_in_use(sched, info))
        nodes->count = 0;
    EACH (volume, info->pod->spec->volumes)
        if (volume->disks.aws_ebs || volume->disks.gce_pd || volume->disks.iscsi ||
            volume->disks.rbd)
            KEEP_IF(nodes, node, !disk_in_use(&sched->node_infos[node], volume));
}

void volume_restrictions_why(struct sched *sched, const struct pod_info *info, int node,
                             struct buffer *out)
{
    const char *claim = exclusive_claim_in_use(sched, info);
    if (claim) {
        buffer_printf(out, "ReadWriteOncePod claim %s is in use", claim);
        return;
    }
    EACH (volume, info->pod->spec->volumes) {
        if (disk_in_use(&sched->node_infos[node], volume)) {
            buffer_printf(out, "the disk of volume %s is in use", volume->name);
            return;
        }
    }
}
