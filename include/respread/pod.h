/* Pods. See meta.h for what holds of all objects. */
#ifndef RESPREAD_POD_H
#define RESPREAD_POD_H

#include "respread/storage.h"

struct port {
    const char *name;
    int64_t host_port;
    int64_t container_port; /* becomes the host port under hostNetwork */
    const char *protocol;
    const char *host_ip;
};
struct ports LIST(struct port);

/* Only its timings. Those that are absent are 0, for which Kubernetes has defaults. */
struct probe {
    int64_t initial_delay_seconds;
    int64_t timeout_seconds;
    int64_t period_seconds;
    int64_t failure_threshold;
};

struct container {
    const char *name;
    const char *image;
    const char *pull_policy;      /* "", Always, IfNotPresent or Never */
    const char *restart_policy;   /* Always makes an init container a sidecar */
    struct texts restart_actions; /* of its restartPolicyRules */
    struct ports ports;
    struct amounts requests;
    struct amounts limits;
    const struct probe *liveness_probe;
    const struct probe *startup_probe;
    bool has_readiness_probe;
};
struct containers LIST(struct container);

/* Volumes of any other source are dropped, and with them the token volume's random name. */
struct pod_volume {
    const char *name;
    bool empty_dir;
    bool host_path;
    const char *claim_name;        /* persistentVolumeClaim */
    const struct claim *ephemeral; /* ephemeral.volumeClaimTemplate */
    const char *image;             /* image.reference */
    const char *csi_driver;        /* csi.driver */
    struct disks disks;
};
struct pod_volumes LIST(struct pod_volume);

/* A required term has weight 0. */
struct pod_term {
    int64_t weight;
    const struct selector *selector;
    struct texts namespaces;
    const struct selector *namespace_selector;
    const char *topology_key;
    struct texts match_label_keys;
    struct texts mismatch_label_keys;
};
struct pod_terms LIST(struct pod_term);

enum spread_action {
    SPREAD_DO_NOT_SCHEDULE,
    SPREAD_SCHEDULE_ANYWAY
};
enum inclusion_policy {
    INCLUSION_DEFAULT,
    INCLUSION_HONOR,
    INCLUSION_IGNORE
};

struct spread_constraint {
    int64_t max_skew;
    const char *topology_key;
    enum spread_action when_unsatisfiable;
    const struct selector *selector;
    int64_t min_domains;
    enum inclusion_policy node_affinity_policy;
    enum inclusion_policy node_taints_policy;
    struct texts match_label_keys;
};
struct spread_constraints LIST(struct spread_constraint);

struct pod_claim {
    const char *name;
    const char *claim_name; /* "" if each pod gets its own, from a template */
};

/* Without nodeName, so that replicas share one. */
struct pod_spec {
    struct containers containers;
    struct containers init_containers;
    struct amounts requests; /* pod-level resources */
    struct amounts limits;
    struct amounts overhead;
    struct pod_volumes volumes;
    struct labels node_selector;
    const struct node_selector *node_affinity; /* the required part */
    struct preferred_node_terms preferred_nodes;
    struct pod_terms affinity;
    struct pod_terms anti_affinity;
    struct pod_terms preferred_affinity;
    struct pod_terms preferred_anti_affinity;
    struct tolerations tolerations;
    struct spread_constraints spread;
    const char *scheduler_name;
    const char *runtime_class;
    const char *priority_class;
    int64_t priority; /* or UNSET */
    const char *preemption_policy;
    const char *os; /* os.name */
    bool host_network;
    bool has_workload_ref; /* either makes it one of a gang */
    bool has_scheduling_group;
    int64_t grace_seconds;           /* terminationGracePeriodSeconds, or UNSET */
    int64_t active_deadline_seconds; /* or UNSET */
    struct texts scheduling_gates;   /* their names */
    struct texts readiness_gates;    /* their conditions' types */
    struct LIST(struct pod_claim) resource_claims;
};

struct container_status {
    const char *name;
    int64_t restart_count;
    const char *waiting_reason;
    bool terminated;
    const char *terminated_reason;
    int64_t exit_code;
    bool has_resources;
    struct amounts requests;  /* resources.requests */
    struct amounts allocated; /* allocatedResources */
};
struct container_statuses LIST(struct container_status);

enum pod_phase {
    PHASE_PENDING,
    PHASE_RUNNING,
    PHASE_SUCCEEDED,
    PHASE_FAILED,
    PHASE_UNKNOWN
};

/* What the kubelet has applied of the pod-level resources. */
struct pod_resources {
    struct amounts requests;
};

struct pod {
    struct meta meta;
    const struct pod_spec *spec; /* never NULL */
    const char *node_name;
    enum pod_phase phase;
    bool has_extended_claim; /* a DeviceClass provides one of its extended resources */
    const char *reason;
    const char *message; /* free text, which no snapshot keeps */
    const char *resize;  /* status.resize, which a condition replaced in Kubernetes 1.33 */
    const char *nominated_node;
    int64_t started_ms;
    struct conditions conditions;
    struct container_statuses containers;
    struct container_statuses init_containers;
    struct container_statuses ephemeral_containers;
    const struct pod_resources *resources; /* status.resources */
    struct amounts allocated;              /* status.allocatedResources */
};

enum qos_class {
    QOS_BEST_EFFORT,
    QOS_BURSTABLE,
    QOS_GUARANTEED
};

const char *pod_phase_name(enum pod_phase phase);
bool pod_is_finished(const struct pod *pod);
/* Ready, and not being deleted. */
bool pod_is_ready(const struct pod *pod);
/* A DaemonSet's pod or a static one, which serves its node and goes with it. */
bool pod_belongs_to_node(const struct pod *pod);
/* As the scheduler sees it: 0 when absent. */
int64_t pod_priority(const struct pod_spec *spec);
enum qos_class pod_qos(const struct pod_spec *spec);
bool container_is_sidecar(const struct container *container);
/* How long a container that never answers its liveness probe runs before the kubelet restarts it:
 * the longest among the containers and sidecars, or 0 if none has such a probe. */
int64_t pod_liveness_failure_ms(const struct pod_spec *spec);
/* Whether it has no node, and the scheduler has tried to find one. */
bool pod_is_unschedulable(const struct pod *pod);
/* Whether it waits at respread's own scheduling gate, and is not being deleted. */
bool pod_awaits_nomination(const struct pod *pod);
/* The first of its scheduling gates that is not respread's, or NULL. */
const char *pod_foreign_gate(const struct pod_spec *spec);
/* Whether the kubelet has refused a resize for good. */
bool pod_resize_is_infeasible(const struct pod *pod);
/* Its controller, or NULL. A pod that a surge released has none, although it may name its
 * Deployment as one, so that it is not left behind when that is deleted. */
const struct owner_reference *pod_controller(const struct pod *pod);
/* Whether an operator has labelled it as the primary or leader among its replicas. */
bool pod_is_leader(const struct pod *pod);

/* An annotation by which a pod asks to be left where it is. */
struct stay_request {
    const char *annotation; /* its key; NULL if the pod does not ask */
    const char *value;
    int64_t until_ms; /* when the request runs out, or 0 if that is not known or never */
};

/* The first such request that is in force at that time. */
struct stay_request pod_asks_to_stay(const struct pod *pod, int64_t now_ms);
/* Whether descheduler's evict annotation lifts the DefaultEvictor's protections from it. */
bool pod_asks_for_eviction(const struct pod *pod);

/* Whether it uses a ResourceClaim that outlives it. */
static inline bool pod_names_resource_claim(const struct pod_spec *spec)
{
    EACH (claim, spec->resource_claims)
        if (!text_empty(claim->claim_name))
            return true;
    return false;
}

/* Ways to add up a pod's containers; they combine. */
enum request_view {
    REQUEST_PLAIN = 0,
    REQUEST_WITH_STATUS = 1,     /* a placed pod holds the larger of spec and status */
    REQUEST_WITH_DEFAULTS = 2,   /* for scoring: 100m and 200Mi where a container names none */
    REQUEST_CONTAINERS_ONLY = 4, /* without pod-level resources */
    REQUEST_LIMITS = 8,          /* limits in place of requests, as quotas count them */
};

/* What the pod asks for of one resource, in thousandths, overhead included. */
int64_t pod_request(const struct pod *pod, const char *resource, unsigned view);
/* The same as the scheduler counts it: thousandths of a CPU, one of "pods", and otherwise units. */
int64_t pod_request_units(const struct pod *pod, const char *resource, unsigned view);

#endif
