#include "releases.h"

#include "respread/release.h"

/* Minor versions of Kubernetes 1. */
enum {
    OLDEST = 30,
    ASSUMED = 34, /* of a snapshot that names none */
    NEWEST = 37
};

enum knowledge {
    EXACT,
    PARTIAL,     /* the core does not follow all of it */
    SECOND_HAND, /* not checked against the source of the release that turns it on */
};

/* With the default feature gates. */
static const struct {
    int first;
    int last;
    enum knowledge knowledge;
} differences[TRAIT_COUNT] = {
    /* EBSLimits, GCEPDLimits and AzureDiskLimits count the disks that are not migrated to CSI. */
    [TRAIT_IN_TREE_LIMITS] = {OLDEST, 30, PARTIAL},
    /* The API server keeps a pod affinity term's matchLabelKeys and mismatchLabelKeys. */
    [TRAIT_AFFINITY_LABEL_KEYS] = {31, NEWEST, EXACT},
    /* NodeVolumeLimits counts VolumeAttachments beside pods' volumes. */
    [TRAIT_ATTACHMENTS_COUNT] = {32, NEWEST, EXACT},
    /* NodeResourcesFit's score adds a placed pod's sidecars to its containers. */
    [TRAIT_SIDECARS_LOAD] = {32, NEWEST, EXACT},
    /* BalancedAllocation skips a pod that requests nothing. */
    [TRAIT_BALANCE_SKIPS] = {33, NEWEST, EXACT},
    /* A container holds the larger of what its spec and its status request. */
    [TRAIT_CONTAINER_RESIZE] = {33, NEWEST, EXACT},
    /* NodePorts sees the host ports of sidecars. */
    [TRAIT_SIDECAR_PORTS] = {34, NEWEST, EXACT},
    /* InterPodAffinity also tries an incoming pod's namespaceSelector on an empty set of labels. */
    [TRAIT_UNLABELLED_NAMESPACE] = {34, NEWEST, EXACT},
    /* The API server keeps a pod's own resources. */
    [TRAIT_POD_LEVEL_RESOURCES] = {34, NEWEST, EXACT},
    /* Binding copies the node's zone and region into the pod's labels. */
    [TRAIT_TOPOLOGY_LABELS] = {35, NEWEST, PARTIAL},
    /* BalancedAllocation scores how the pod changes a node's balance. */
    [TRAIT_BALANCE_OF_CHANGE] = {36, NEWEST, EXACT},
    /* ImageLocality counts the images of volumes. */
    [TRAIT_IMAGE_VOLUMES] = {36, NEWEST, EXACT},
    /* A pod holds the larger of what its own resources and its status request. */
    [TRAIT_POD_LEVEL_RESIZE] = {36, NEWEST, EXACT},
    /* A node that lacks an extended resource may get it from a DeviceClass. */
    [TRAIT_RESOURCES_BY_DEVICE_CLASS] = {36, NEWEST, PARTIAL},
    /* NodeDeclaredFeatures runs. */
    [TRAIT_DECLARED_FEATURES] = {36, NEWEST, EXACT},
    /* The images of volumes raise ImageLocality's ceiling, as those of containers do. */
    [TRAIT_IMAGE_VOLUMES_IN_CLAMP] = {37, NEWEST, SECOND_HAND},
    /* VolumeBinding scores the room that is left for unbound claims. */
    [TRAIT_CAPACITY_SCORE] = {37, NEWEST, SECOND_HAND},
    /* NodeVolumeLimits obeys a CSIDriver's preventPodSchedulingIfMissing. */
    [TRAIT_DRIVER_REQUIRED] = {37, NEWEST, SECOND_HAND},
    /* In a resize a pod holds the largest of three sums, not the sum of its containers' largest. */
    [TRAIT_RESIZE_OF_SUMS] = {37, NEWEST, SECOND_HAND},
};

/* Finds the nearest release that has a model, and says whether it is the one named. */
static bool find_nearest(const char *name, int *minor)
{
    struct release release;
    *minor = ASSUMED;
    if (!name || !release_parse(name, &release))
        return !name;
    *minor = release.major < 1   ? OLDEST
             : release.major > 1 ? NEWEST
                                 : MAX(OLDEST, MIN(release.minor, NEWEST));
    return release.major == 1 && release.minor == *minor;
}

struct release_model release_model_for(const struct store *store)
{
    int minor;
    struct release_model model = {.exact = find_nearest(store_release(store), &minor)};
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        model.has[trait] = differences[trait].first <= minor && minor <= differences[trait].last;
        model.doubts[trait] = model.has[trait] && differences[trait].knowledge != EXACT;
    }
    return model;
}

const char *sched_release_warning(const struct store *store, struct arena *arena)
{
    const char *name = store_release(store);
    int minor;
    if (find_nearest(name, &minor))
        return NULL;
    const char *problem =
        text_eq(name, RELEASE_UNKNOWN)
            ? "the API server did not tell its version, which --kubernetes-version can give"
            : arena_printf(arena, "respread has a model of Kubernetes 1.%d to 1.%d, not of %.40s",
                           OLDEST, NEWEST, name);
    return arena_printf(arena, "%s; assuming that it schedules like 1.%d, so no move is certain",
                        problem, minor);
}
