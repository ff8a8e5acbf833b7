#include "migration.h"

#include <stddef.h>

static const struct migration migrations[] = {
    {offsetof(struct disks, aws_ebs), "kubernetes.io/aws-ebs", "ebs.csi.aws.com",
     "topology.ebs.csi.aws.com/zone"},
    {offsetof(struct disks, gce_pd), "kubernetes.io/gce-pd", "pd.csi.storage.gke.io",
     "topology.gke.io/zone"},
    {offsetof(struct disks, azure_disk), "kubernetes.io/azure-disk", "disk.csi.azure.com", NULL},
    {offsetof(struct disks, cinder), "kubernetes.io/cinder", "cinder.csi.openstack.org",
     "topology.cinder.csi.openstack.org/zone"},
    {offsetof(struct disks, portworx), "kubernetes.io/portworx-volume", "pxd.portworx.com", NULL},
};

const struct migration *migration_of_disks(const struct disks *disks, const struct disk **disk)
{
    for (size_t i = 0; i < COUNT_OF(migrations); i++) {
        memcpy(disk, (const char *)disks + migrations[i].offset, sizeof *disk);
        if (*disk)
            return &migrations[i];
    }
    return NULL;
}

const struct migration *migration_of_provisioner(const char *provisioner)
{
    for (size_t i = 0; i < COUNT_OF(migrations); i++)
        if (text_eq(provisioner, migrations[i].plugin))
            return &migrations[i];
    return NULL;
}

bool migration_is_on(const struct migration *migration, const struct node_info *node_info)
{
    const char *plugins =
        node_info->csi ? labels_get(node_info->csi->meta.annotations, ANNOTATION_MIGRATED_PLUGINS)
                       : NULL;
    return plugins && strstr(plugins, migration->plugin);
}

static bool mentions(const struct node_selector *affinity, const char *key, bool with_values)
{
    if (affinity)
        EACH (term, affinity->terms)
            EACH (requirement, term->match_expressions)
                if (text_eq(requirement->key, key) && (requirement->values.count || !with_values))
                    return true;
    return false;
}

static const char *zone_key_of(const struct volume *volume)
{
    if (mentions(volume->node_affinity, LABEL_ZONE, false))
        return LABEL_ZONE;
    if (mentions(volume->node_affinity, LABEL_BETA_ZONE, false))
        return LABEL_BETA_ZONE;
    struct labels labels = volume->meta.labels;
    return !labels_get(labels, LABEL_ZONE) && labels_get(labels, LABEL_BETA_ZONE) ? LABEL_BETA_ZONE
                                                                                  : LABEL_ZONE;
}

/* Of a label such as a__b, which may be NULL. */
static struct texts listed_zones(const char *list, struct arena *arena)
{
    struct VEC(const char *) zones = {0};
    while (list) {
        const char *end = strstr(list, "__");
        size_t length = end ? (size_t)(end - list) : strlen(list);
        if (length)
            VEC_PUSH(arena, &zones, arena_text_n(arena, list, length));
        list = end ? end + 2 : NULL;
    }
    return (struct texts){zones.items, zones.count};
}

/* The zones that the affinity names, or else those of the volume's label, come under the driver's
 * key. So a node takes such a volume only once the driver has registered there and labelled it. */
const struct node_selector *migration_affinity(const struct migration *migration,
                                               const struct volume *volume, struct arena *arena)
{
    static const struct node_term any_node;
    const char *zone_key = zone_key_of(volume);
    bool names_zones = mentions(volume->node_affinity, zone_key, true);
    struct texts added =
        listed_zones(names_zones ? NULL : labels_get(volume->meta.labels, zone_key), arena);
    if (!volume->node_affinity && !added.count)
        return NULL;

    struct node_selector *translated = ARENA_NEW(arena, struct node_selector);
    *translated =
        volume->node_affinity ? *volume->node_affinity : (struct node_selector){{&any_node, 1}};
    struct VEC(struct node_term) terms = {0};
    EACH (term, translated->terms) {
        struct VEC(struct requirement) all = {0};
        EACH (written, term->match_expressions) {
            struct requirement requirement = *written;
            if (names_zones && text_eq(written->key, zone_key))
                requirement.key = migration->zone_key;
            else if (text_eq(zone_key, LABEL_BETA_ZONE) && text_eq(written->key, LABEL_BETA_REGION))
                requirement.key = LABEL_REGION;
            VEC_PUSH(arena, &all, requirement);
        }
        if (added.count)
            VEC_PUSH(arena, &all, (struct requirement){migration->zone_key, OPERATOR_IN, added});
        VEC_PUSH(arena, &terms, (struct node_term){{all.items, all.count}, term->match_fields});
    }
    translated->terms.items = terms.items;
    return translated;
}
