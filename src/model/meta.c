#include "respread/meta.h"

static const struct kind_info kinds[KIND_COUNT] = {
    [KIND_NODE] = {"Node", "v1", "nodes", false},
    [KIND_POD] = {"Pod", "v1", "pods", true},
    [KIND_NAMESPACE] = {"Namespace", "v1", "namespaces", false},
    [KIND_DEPLOYMENT] = {"Deployment", "apps/v1", "deployments", true},
    [KIND_REPLICA_SET] = {"ReplicaSet", "apps/v1", "replicasets", true},
    [KIND_REPLICATION_CONTROLLER] = {"ReplicationController", "v1", "replicationcontrollers", true},
    [KIND_STATEFUL_SET] = {"StatefulSet", "apps/v1", "statefulsets", true},
    [KIND_DAEMON_SET] = {"DaemonSet", "apps/v1", "daemonsets", true},
    [KIND_JOB] = {"Job", "batch/v1", "jobs", true},
    [KIND_SERVICE] = {"Service", "v1", "services", true},
    [KIND_BUDGET] = {"PodDisruptionBudget", "policy/v1", "poddisruptionbudgets", true},
    [KIND_PRIORITY_CLASS] = {"PriorityClass", "scheduling.k8s.io/v1", "priorityclasses", false},
    [KIND_QUOTA] = {"ResourceQuota", "v1", "resourcequotas", true},
    [KIND_LIMIT_RANGE] = {"LimitRange", "v1", "limitranges", true},
    [KIND_CLAIM] = {"PersistentVolumeClaim", "v1", "persistentvolumeclaims", true},
    [KIND_VOLUME] = {"PersistentVolume", "v1", "persistentvolumes", false},
    [KIND_STORAGE_CLASS] = {"StorageClass", "storage.k8s.io/v1", "storageclasses", false},
    [KIND_CSI_NODE] = {"CSINode", "storage.k8s.io/v1", "csinodes", false},
    [KIND_CSI_DRIVER] = {"CSIDriver", "storage.k8s.io/v1", "csidrivers", false},
    [KIND_CSI_CAPACITY] = {"CSIStorageCapacity", "storage.k8s.io/v1", "csistoragecapacities", true},
    [KIND_ATTACHMENT] = {"VolumeAttachment", "storage.k8s.io/v1", "volumeattachments", false},
};

const struct kind_info *kind_info(enum kind kind)
{
    return &kinds[kind];
}

/* The core group has no name, and so no slash. */
static size_t group_length(const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return slash ? (size_t)(slash - api_version) : 0;
}

enum kind kind_find(const char *api_version, const char *name)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!text_eq(kinds[kind].name, name))
            continue;
        size_t length = group_length(kinds[kind].api_version);
        if (text_empty(api_version) || (group_length(api_version) == length &&
                                        strncmp(api_version, kinds[kind].api_version, length) == 0))
            return kind;
    }
    return KIND_COUNT;
}

const struct owner_reference *meta_controller(const struct meta *meta)
{
    EACH (owner, meta->owners)
        if (owner->controller)
            return owner;
    return NULL;
}

const struct condition *conditions_find(struct conditions conditions, const char *type)
{
    EACH (condition, conditions)
        if (text_eq(condition->type, type))
            return condition;
    return NULL;
}

bool conditions_hold(struct conditions conditions, const char *type)
{
    const struct condition *condition = conditions_find(conditions, type);
    return condition && text_eq(condition->status, "True");
}
