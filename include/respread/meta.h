/* What all Kubernetes objects have in common.
 *
 * Objects hold only the fields that respread reads. They are immutable, and they and everything
 * they point to are interned in a store's pool, so equal parts have equal addresses. Unless a
 * comment says otherwise, an absent field is "", 0, false, an empty list or a NULL pointer.
 * Times are milliseconds since the epoch, and 0 when absent. */
#ifndef RESPREAD_META_H
#define RESPREAD_META_H

#include "respread/labels.h"

/* In place of an integer that is absent, where that differs from zero. */
#define UNSET INT64_MIN

enum kind {
    KIND_NODE,
    KIND_POD,
    KIND_NAMESPACE,
    KIND_DEPLOYMENT,
    KIND_REPLICA_SET,
    KIND_REPLICATION_CONTROLLER,
    KIND_STATEFUL_SET,
    KIND_DAEMON_SET,
    KIND_JOB,
    KIND_SERVICE,
    KIND_BUDGET,
    KIND_PRIORITY_CLASS,
    KIND_QUOTA,
    KIND_LIMIT_RANGE,
    KIND_CLAIM,
    KIND_VOLUME,
    KIND_STORAGE_CLASS,
    KIND_CSI_NODE,
    KIND_CSI_DRIVER,
    KIND_CSI_CAPACITY,
    KIND_ATTACHMENT,
    KIND_AUTOSCALER,
    KIND_RESOURCE_CLAIM,
    KIND_TENANT_POLICY,
    KIND_COUNT
};

struct kind_info {
    const char *name;        /* ReplicaSet */
    const char *api_version; /* apps/v1 */
    const char *resource;    /* replicasets */
    bool namespaced;
    bool on_request; /* read from a cluster only when asked for, since it takes a further right */
    const char *only_name; /* objects of any other name are not read; may be NULL */
};

const struct kind_info *kind_info(enum kind kind);
/* KIND_COUNT if respread does not read it. An empty `api_version` matches any group; otherwise
 * the group must agree, since other projects have a "StatefulSet" or a "Job" too. */
enum kind kind_find(const char *api_version, const char *name);

/* The annotations that respread reads. No other is kept. */
#define ANNOTATION_EVICT "descheduler.alpha.kubernetes.io/evict"
#define ANNOTATION_PREFER_NO_EVICTION "descheduler.alpha.kubernetes.io/prefer-no-eviction"
#define ANNOTATION_MIRROR "kubernetes.io/config.mirror"
#define ANNOTATION_CONFIG_SOURCE "kubernetes.io/config.source"
#define ANNOTATION_DO_NOT_DISRUPT "karpenter.sh/do-not-disrupt"
#define ANNOTATION_SAFE_TO_EVICT "cluster-autoscaler.kubernetes.io/safe-to-evict"
#define ANNOTATION_SCALE_DOWN_DISABLED "cluster-autoscaler.kubernetes.io/scale-down-disabled"
#define ANNOTATION_DELETION_COST "controller.kubernetes.io/pod-deletion-cost"
#define ANNOTATION_PAUSED "respread/paused"
#define ANNOTATION_BIND_COMPLETED "pv.kubernetes.io/bind-completed"
#define ANNOTATION_SELECTED_NODE "volume.kubernetes.io/selected-node"
#define ANNOTATION_BETA_STORAGE_CLASS "volume.beta.kubernetes.io/storage-class"
#define ANNOTATION_DEFAULT_CLASS "storageclass.kubernetes.io/is-default-class"
#define ANNOTATION_MIGRATED_PLUGINS "storage.alpha.kubernetes.io/migrated-plugins"
#define ANNOTATION_SAFE_VOLUMES "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
#define ANNOTATION_REQUEST_EVICT_ONLY "descheduler.alpha.kubernetes.io/request-evict-only"
#define ANNOTATION_EVICTION_IN_PROGRESS "descheduler.alpha.kubernetes.io/eviction-in-progress"
#define ANNOTATION_GROUP_SIZE "leaderworkerset.sigs.k8s.io/size"
#define ANNOTATION_AUDIT_IGNORE "respread/audit-ignore"
#define ANNOTATION_SURGE "respread/surge"
#define ANNOTATION_RELEASED_AT "respread/released-at" /* an RFC 3339 time */
#define ANNOTATION_RELEASED_BY "respread/released-by" /* an installation */

#define LABEL_TEMPLATE_HASH "pod-template-hash"
/* On a pod that a surge took from its ReplicaSet. The value is the pod-template-hash it had. */
#define LABEL_RELEASED "respread/released"
/* A PreferNoSchedule taint, whose value names the installation that put it there. */
#define TAINT_STEERING "respread/steering"
/* The scheduling gate at which a replacement waits to be nominated for its node. */
#define GATE_NOMINATION "respread/nomination"

/* Whether binding copies the label from a node to its pod, as Kubernetes does from 1.35 on. */
bool label_is_set_by_binding(const char *key);

struct owner_reference {
    const char *api_version;
    const char *kind;
    const char *name;
    const char *uid;
    bool controller;
};
struct owner_references LIST(struct owner_reference);

/* The first member of every object. */
struct meta {
    enum kind kind;
    const char *namespace; /* "" for a kind that has none */
    const char *name;
    const char *uid;
    struct labels labels;
    struct labels annotations;
    struct owner_references owners;
    int64_t generation;
    int64_t created_ms;
    int64_t deleted_ms; /* not 0 once it is being deleted */
};

/* By namespace and then by name, which is the store's order. */
int meta_compare(const struct meta *a, const struct meta *b);
/* The owner that is its controller, or NULL. */
const struct owner_reference *meta_controller(const struct meta *meta);

/* Of a pod, or of a node. */
struct condition {
    const char *type;
    const char *status;
    const char *reason;
    int64_t changed_ms; /* lastTransitionTime */
};
struct conditions LIST(struct condition);

const struct condition *conditions_find(struct conditions conditions, const char *type);
bool conditions_hold(struct conditions conditions, const char *type);
/* False for NULL. */
bool namespace_is_paused(const struct meta *namespace);

#endif
