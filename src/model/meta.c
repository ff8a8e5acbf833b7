#include "respread/meta.h"

static const struct kind_info kinds[KIND_COUNT] = {
    [KIND_NODE] = {"Node", "v1", "nodes", .namespaced = false},
    [KIND_POD] = {"Pod", "v1", "pods", .namespaced = true},
    [KIND_NAMESPACE] = {"Namespace", "v1", "namespaces", .namespaced = false},
    [KIND_DEPLOYMENT] = {"Deployment", "apps/v1", "deployments", .namespaced = true},
    [KIND_REPLICA_SET] = {"ReplicaSet", "apps/v1", "replicasets", .namespaced = true},
    [KIND_REPLICATION_CONTROLLER] = {"ReplicationController", "v1", "replicationcontrollers",
                                     .namespaced = true},
    [KIND_STATEFUL_SET] = {"StatefulSet", "apps/v1", "statefulsets", .namespaced = true},
    [KIND_DAEMON_SET] = {"DaemonSet", "apps/v1", "daemonsets", .namespaced = true},
    [KIND_JOB] = {"Job", "batch/v1", "jobs", .namespaced = true},
    [KIND_SERVICE] = {"Service", "v1", "services", .namespaced = true},
    [KIND_BUDGET] = {"PodDisruptionBudget", "policy/v1", "poddisruptionbudgets",
                     .namespaced = true},
    [KIND_PRIORITY_CLASS] = {"PriorityClass", "scheduling.k8s.io/v1", "priorityclasses",
                             .namespaced = false},
    [KIND_QUOTA] = {"ResourceQuota", "v1", "resourcequotas", .namespaced = true},
    [KIND_LIMIT_RANGE] = {"LimitRange", "v1", "limitranges", .namespaced = true},
    [KIND_CLAIM] = {"PersistentVolumeClaim", "v1", "persistentvolumeclaims", .namespaced = true},
    [KIND_VOLUME] = {"PersistentVolume", "v1", "persistentvolumes", .namespaced = false},
    [KIND_STORAGE_CLASS] = {"StorageClass", "storage.k8s.io/v1", "storageclasses",
                            .namespaced = false},
    [KIND_CSI_NODE] = {"CSINode", "storage.k8s.io/v1", "csinodes", .namespaced = false},
    [KIND_CSI_DRIVER] = {"CSIDriver", "storage.k8s.io/v1", "csidrivers", .namespaced = false},
    [KIND_CSI_CAPACITY] = {"CSIStorageCapacity", "storage.k8s.io/v1", "csistoragecapacities",
                           .namespaced = true},
    [KIND_ATTACHMENT] = {"VolumeAttachment", "storage.k8s.io/v1", "volumeattachments",
                         .namespaced = false},
    [KIND_AUTOSCALER] = {"HorizontalPodAutoscaler", "autoscaling/v2", "horizontalpodautoscalers",
                         .namespaced = true, .on_request = true},
    [KIND_RESOURCE_CLAIM] = {"ResourceClaim", "resource.k8s.io/v1", "resourceclaims",
                             .namespaced = true, .on_request = true},
    [KIND_TENANT_POLICY] = {"ConfigMap", "v1", "configmaps", .namespaced = true, .on_request = true,
                            .only_name = "respread-policy"},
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

bool label_is_set_by_binding(const char *key)
{
    return text_eq(key, LABEL_ZONE) || text_eq(key, LABEL_REGION);
}

int meta_compare(const struct meta *a, const struct meta *b)
{
    int order = text_compare(a->namespace, b->namespace);
    return order ? order : text_compare(a->name, b->name);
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

bool namespace_is_paused(const struct meta *namespace)
{
    return namespace && text_eq(labels_get(namespace->annotations, ANNOTATION_PAUSED), "true");
}
