/* CSI migration: an in-tree volume counts against its CSI driver's limit and, on a node that
 * says its plugin has migrated, goes by that driver's topology. */
#ifndef SCHED_MIGRATION_H
#define SCHED_MIGRATION_H

#include "core.h"

struct migration {
    size_t offset; /* in struct disks */
    const char *plugin;
    const char *driver;
    const char *zone_key; /* the driver's own label for a zone, or NULL */
};

/* Each gives NULL if there is none. */
const struct migration *migration_of_disks(const struct disks *disks, const struct disk **disk);
const struct migration *migration_of_provisioner(const char *provisioner);

bool migration_is_on(const struct migration *migration, const struct node_info *node_info);
/* The volume's node affinity as the scheduler translates it, in `arena`. It needs a `zone_key`. */
const struct node_selector *migration_affinity(const struct migration *migration,
                                               const struct volume *volume, struct arena *arena);

#endif
