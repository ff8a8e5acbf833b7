/* VolumeZone: the labels by which volumes named their zones before they had node affinity. */
#include <stdlib.h>

#include "mounts.h"
#include "plugins.h"

static const struct {
    const char *key;
    const char *fallback; /* the node's label that stands in for a missing one */
} zone_labels[] = {{LABEL_BETA_ZONE, LABEL_ZONE},
                   {LABEL_BETA_REGION, LABEL_REGION},
                   {LABEL_ZONE, NULL},
                   {LABEL_REGION, NULL}};

/* Whether `value` is in a list such as a__b. A list with an empty element constrains nothing. */
static bool is_listed(const char *list, const char *value)
{
    bool listed = false;
    for (const char *start = list; start;) {
        const char *end = strstr(start, "__");
        size_t length = end ? (size_t)(end - start) : strlen(start);
        listed |=
            length == 0 || (value && strlen(value) == length && strncmp(start, value, length) == 0);
        start = end ? end + 2 : NULL;
    }
    return listed;
}

static bool has_zone_label(struct labels labels)
{
    for (size_t i = 0; i < COUNT_OF(zone_labels); i++)
        if (labels_get(labels, zone_labels[i].key))
            return true;
    return false;
}

static bool is_in_zone(const struct volume *volume, struct labels node)
{
    for (size_t i = 0; i < COUNT_OF(zone_labels); i++) {
        const char *list = labels_get(volume->meta.labels, zone_labels[i].key);
        if (!list)
            continue;
        const char *value = labels_get(node, zone_labels[i].key);
        if (!value && zone_labels[i].fallback)
            value = labels_get(node, zone_labels[i].fallback);
        if (!is_listed(list, value))
            return !has_zone_label(node);
    }
    return true;
}

static void apply(struct sched *sched, const struct pod_info *info, struct nodes *nodes,
                  struct buffer *why)
{
    struct mounts mounts = {0};
    mounts_resolve(sched, info, &mounts);
    EACH (mount, mounts) {
        if (!nodes->count || mount->ephemeral || !mount->volume ||
            !has_zone_label(mount->volume->meta.labels))
            continue;
        KEEP_IF(nodes, node, is_in_zone(mount->volume, labels_of(sched, node)));
        if (why && !nodes->count)
            buffer_printf(why, "volume %s of claim %s is in another zone", mount->volume->meta.name,
                          mount->claim_name);
    }
    free(mounts.items);
}

void volume_zone_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    apply(sched, info, nodes, NULL);
}

void volume_zone_why(struct sched *sched, const struct pod_info *info, int node, struct buffer *out)
{
    apply(sched, info, &(struct nodes){&node, 1}, out);
}
