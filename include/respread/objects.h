/* Owners, budgets and the other objects around pods. See meta.h for what holds of all objects. */
#ifndef RESPREAD_OBJECTS_H
#define RESPREAD_OBJECTS_H

#include "respread/pod.h"

/* A Namespace. */
struct namespace_object {
    struct meta meta;
};

struct pod_condition_pattern {
    const char *type;
    const char *status;
};

struct failure_rule {
    const char *action;
    bool on_exit_codes;
    struct LIST(struct pod_condition_pattern) on_conditions;
};

/* A Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet or Job. */
struct owner {
    struct meta meta;
    /* spec.replicas or a Job's parallelism, 1 when absent (UNSET in a manifest); a DaemonSet's
     * desiredNumberScheduled */
    int64_t replicas;
    const struct selector *selector; /* a ReplicationController's is in match_labels */
    struct labels template_labels;
    struct labels template_annotations;
    const char *template_node_name;
    const struct pod_spec *template_spec; /* NULL when absent */
    int64_t observed_generation;
    int64_t min_ready_seconds; /* a Job has none */

    /* Deployment */
    const char *strategy_type; /* "", RollingUpdate or Recreate */
    const char *max_surge;     /* "1", "25%" or "" */
    bool paused;

    /* ReplicaSet, ReplicationController */
    struct conditions conditions;

    /* StatefulSet */
    struct LIST(struct claim) claim_templates;
    const char *management_policy; /* "", OrderedReady or Parallel */
    int64_t first_ordinal;
    const char *update_revision;

    /* DaemonSet */
    int64_t updated_replicas; /* updatedNumberScheduled */

    /* Job */
    int64_t backoff_limit;           /* 6 when absent */
    int64_t backoff_limit_per_index; /* or UNSET */
    int64_t completions;             /* or UNSET */
    const char *replacement_policy;  /* "", TerminatingOrFailed or Failed */
    int64_t succeeded;
    int64_t failed;
    bool suspended;
    struct LIST(struct failure_rule) failure_rules;
};

struct service_port {
    int64_t port;
    const char *target; /* a container's port, by number or name; "" for the same number */
};

struct service {
    struct meta meta;
    struct labels selector;
    struct LIST(struct service_port) ports;
};

/* A PodDisruptionBudget. */
struct budget {
    struct meta meta;
    const struct selector *selector;
    const char *min_available; /* "2", "50%" or "" */
    const char *max_unavailable;
    const char *unhealthy_policy;
    int64_t observed_generation;
    int64_t disruptions_allowed;
    int64_t current_healthy;
    int64_t desired_healthy;
    int64_t expected_pods;
};

/* At most one is set. */
struct autoscaler_metric {
    const char *pod_resource;       /* resource.name */
    const char *container_resource; /* containerResource.name */
    const char *object_target;      /* object.target.type: Value or AverageValue */
    const char *external_target;    /* external.target.type */
};

/* A HorizontalPodAutoscaler. Its target is in its own namespace. */
struct autoscaler {
    struct meta meta;
    const char *target_kind;
    const char *target_name;
    int64_t min_replicas; /* these two may be UNSET */
    int64_t max_replicas;
    struct LIST(struct autoscaler_metric) metrics;
};

bool autoscaler_targets(const struct autoscaler *autoscaler, const char *kind, const char *name);
/* Whether it scales by the memory of pods, or of one of their containers. */
bool autoscaler_follows_memory(const struct autoscaler *autoscaler);
/* Whether it has a Value target, whose ratio it multiplies by the number of Ready pods. */
bool autoscaler_has_value_target(const struct autoscaler *autoscaler);

struct resource_claim {
    struct meta meta;
    bool allocated;
    const struct node_selector *node_selector; /* where its devices are; NULL for everywhere */
    struct texts reserved_for;                 /* its users' names */
};

#define TENANT_POLICY_KEY "policy.yaml"
#define TENANT_POLICY_MAX_BYTES ((size_t)16 * 1024)

/* The ConfigMap in which a namespace's own team keeps its policy. Of its metadata, only the name,
 * the namespace and the UID are read. */
struct tenant_policy {
    struct meta meta;
    struct labels data; /* only that key, and of its value at most one byte too many */
};

struct priority_class {
    struct meta meta;
    int64_t value;
    bool global_default;
    const char *preemption_policy;
};

/* A ResourceQuota. */
struct quota {
    struct meta meta;
    struct amounts hard; /* spec.hard */
    struct texts scopes;
    struct requirements scope_selector; /* the key is the scopeName */
    struct amounts enforced;            /* status.hard */
    struct amounts used;
};

struct limit_item {
    const char *type; /* Container, Pod or PersistentVolumeClaim */
    struct amounts max;
    struct amounts min;
    struct amounts default_limits;
    struct amounts default_requests;
    struct amounts max_ratio; /* of a limit to its request */
};

struct limit_range {
    struct meta meta;
    struct LIST(struct limit_item) limits;
};

#endif
