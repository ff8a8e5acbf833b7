/* What differs between the releases of kube-scheduler. The table is in releases.c. */
#ifndef SCHED_RELEASES_H
#define SCHED_RELEASES_H

#include "respread/sched.h"

enum trait {
    TRAIT_IN_TREE_LIMITS,
    TRAIT_AFFINITY_LABEL_KEYS,
    TRAIT_ATTACHMENTS_COUNT,
    TRAIT_SIDECARS_LOAD,
    TRAIT_BALANCE_SKIPS,
    TRAIT_CONTAINER_RESIZE,
    TRAIT_SIDECAR_PORTS,
    TRAIT_UNLABELLED_NAMESPACE,
    TRAIT_POD_LEVEL_RESOURCES,
    TRAIT_TOPOLOGY_LABELS,
    TRAIT_BALANCE_OF_CHANGE,
    TRAIT_IMAGE_VOLUMES,
    TRAIT_POD_LEVEL_RESIZE,
    TRAIT_RESOURCES_BY_DEVICE_CLASS,
    TRAIT_DECLARED_FEATURES,
    TRAIT_IMAGE_VOLUMES_IN_CLAMP,
    TRAIT_CAPACITY_SCORE,
    TRAIT_DRIVER_REQUIRED,
    TRAIT_RESIZE_OF_SUMS,
    TRAIT_COUNT
};

struct release_model {
    bool exact; /* otherwise it is that of the nearest release that has one */
    bool has[TRAIT_COUNT];
    bool doubts[TRAIT_COUNT]; /* it has the trait, and no move that depends on that is certain */
};

struct release_model release_model_for(const struct store *store);

#endif
