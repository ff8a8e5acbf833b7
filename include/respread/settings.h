/* What policy files say, as plain data. policy.h reads them; the planner only looks. Everything
 * here belongs to the policy set, and its strings are not interned. */
#ifndef RESPREAD_SETTINGS_H
#define RESPREAD_SETTINGS_H

#include "respread/objects.h"

#define NO_LIMIT INT64_MAX
#define SYSTEM_CRITICAL_PRIORITY 2000000000

/* A count, or a percentage of some total, rounded down. */
struct share {
    int64_t value;
    bool percent;
};

static inline int64_t share_of(struct share share, int64_t total)
{
    return share.percent ? total * share.value / 100 : share.value;
}

/* With an empty `include`, everything that is not excluded. */
struct name_filter {
    struct texts include;
    struct texts exclude;
};

static inline bool name_filter_admits(const struct name_filter *filter, const char *name)
{
    return (!filter->include.count || texts_have(filter->include, name)) &&
           !texts_have(filter->exclude, name);
}

enum protection {
    PROTECT_SYSTEM_CRITICAL = 1 << 0,
    PROTECT_FAILED_BARE = 1 << 1,
    PROTECT_LOCAL_STORAGE = 1 << 2,
    PROTECT_DAEMON_SET = 1 << 3,
    PROTECT_WITH_PVC = 1 << 4,
    PROTECT_WITHOUT_PDB = 1 << 5,
    PROTECT_RESOURCE_CLAIMS = 1 << 6,
};

/* A DefaultEvictor. In this header a NULL selector is one that was not set, and admits all. */
struct evictor {
    unsigned protections; /* those in force */
    struct texts protected_storage_classes;
    int64_t priority_threshold;
    const char *priority_class; /* if not empty, its value is the threshold */
    const struct selector *label_selector;
    const struct selector *namespace_selector;
    const struct selector *node_selector;
    bool node_fit;
    bool node_fit_declined; /* `nodeFit: false` was written out */
    int64_t min_replicas;
    int64_t min_pod_age_ms; /* or UNSET */
    bool no_eviction_mandatory;
};

enum strategy_id {
    STRATEGY_TOPOLOGY_SPREAD,
    STRATEGY_NODE_TAINTS,
    STRATEGY_NODE_AFFINITY,
    STRATEGY_ANTI_AFFINITY,
    STRATEGY_DUPLICATES,
    STRATEGY_LOW_UTILIZATION,
    STRATEGY_HIGH_UTILIZATION,
    STRATEGY_TOO_MANY_RESTARTS,
    STRATEGY_POD_LIFETIME,
    STRATEGY_FAILED_PODS,
    /* respread's own, switched on under `respread:` */
    STRATEGY_POD_AFFINITY,
    STRATEGY_PREFERRED_POD_AFFINITY,
    STRATEGY_COUNT,                         /* of those that a profile can have */
    STRATEGY_PENDING_PODS = STRATEGY_COUNT, /* makeRoomFor enables it, once for the cluster */
    STRATEGY_ASSIST_DRAINS,                 /* and assistDrains this one */
    /* No strategies, but what reports call the orders */
    STRATEGY_MOVE,
    STRATEGY_DRAIN,
    STRATEGY_NAME_COUNT
};

/* As policies and reports spell it. */
const char *strategy_name(enum strategy_id id);

struct spread_args {
    bool hard;
    bool soft;
    bool node_fit_declined; /* topologyBalanceNodeFit: false */
};

struct taints_args {
    bool include_prefer_no_schedule;
    struct name_filter taints; /* key, or key=value */
};

struct node_affinity_args {
    bool required;
    bool preferred;
};

struct threshold {
    const char *resource;
    double low_percent;    /* thresholds */
    double target_percent; /* targetThresholds */
};

enum usage_source {
    USAGE_REQUESTS,
    USAGE_KUBERNETES_METRICS,
    USAGE_PROMETHEUS
};

struct utilization_args {
    struct LIST(struct threshold) thresholds;
    int64_t number_of_nodes;
    bool use_deviation;
    int64_t node_limit; /* evictionLimits.node, or NO_LIMIT */
    enum usage_source source;
    const char *query;
    bool only_thresholding_resources;
};

struct condition_filter {
    const char *type; /* an empty string is not compared */
    const char *status;
    const char *reason;
    int64_t min_age_seconds; /* or UNSET */
};

/* Of the three restart strategies; each reads its own part. */
struct restart_args {
    int64_t age_seconds; /* maxPodLifeTimeSeconds or minPodLifetimeSeconds, or UNSET */
    int64_t restart_threshold;
    struct texts states; /* states, or reasons */
    struct LIST(struct condition_filter) conditions;
    struct LIST(int64_t) exit_codes;
    bool include_init_containers;
    bool include_ephemeral_containers;
};

/* One enabled strategy. */
struct strategy_config {
    enum strategy_id id;
    struct name_filter namespaces; /* namespaces, or evictableNamespaces */
    const struct selector *label_selector;
    struct name_filter owner_kinds; /* ownerKinds, or excludeOwnerKinds */
    union {
        struct spread_args spread;
        struct taints_args taints;
        struct node_affinity_args node_affinity;
        struct utilization_args utilization;
        struct restart_args restart;
    };
};

/* Whether its namespace, label and owner filters admit the pod. */
bool strategy_admits(const struct strategy_config *config, const struct meta *pod);

struct profile {
    const char *name;
    struct evictor evictor;
    struct LIST(struct strategy_config) strategies;
};
struct profiles LIST(struct profile);

bool profiles_enable(struct profiles profiles, enum strategy_id id);

enum mode {
    MODE_ENFORCE,
    MODE_REPORT,
    MODE_OFF
};

/* When the new pod starts before the old one goes. Each does all that the one before it does. */
enum surge_mode {
    SURGE_NEVER,
    SURGE_WHEN_NEEDED,
    SURGE_ALWAYS
};

/* How a replacement is sent to a better node than the scheduler would pick. */
enum steering {
    STEERING_OFF,
    STEERING_TAINTS,
    STEERING_NOMINATION
};

struct window {
    unsigned days;   /* bit 0 is Sunday; the day on which the window opens */
    int from_minute; /* of the day */
    int to_minute;
    const char *time_zone;
    const struct time_zone *zone; /* its rules, which are policy.h's to read; NULL is UTC */
};

struct node_price {
    const struct selector *node_selector;
    int64_t hourly_micros; /* millionths of the user's currency */
};

/* The cluster's policy, or what is in effect for a namespace that has a file: that file's
 * settings, with the rest inherited and nothing looser than the cluster's. The cluster's caps count
 * every eviction; a namespace's count its own, and both apply. */
struct policy {
    const char *file;
    const char *namespace;  /* NULL for the cluster's */
    const char *off_reason; /* why the mode is off though nobody wrote so: a broken file, say */
    bool broken;

    /* These are set where the namespace's own team has a policy, which has tightened the rest. */
    const struct policy *platform; /* the cluster's or the namespace's file, which applies too */
    /* They make no rule: a pod moves only if one of these would move it too. NULL allows all. */
    const struct profiles *tenant_profiles;
    const char *complaint; /* its first error, or else its first warning; or NULL */

    struct profiles profiles;
    bool own_profiles; /* a namespace's, not inherited: every cluster evictor applies on top */
    const struct selector *node_selector;
    int64_t max_total; /* each of the three may be NO_LIMIT */
    int64_t max_per_node;
    int64_t max_per_namespace;
    int64_t grace_seconds; /* or UNSET */
    bool failure_events;

    bool kubernetes_metrics;
    const char *prometheus_url; /* these three may be NULL */
    const char *prometheus_secret_namespace;
    const char *prometheus_secret_name;

    enum mode mode; /* for a namespace's policy, with enforceNamespaces taken into account */
    struct texts enforce_namespaces;
    struct share max_unavailable; /* likewise, the cluster's applies as well as a namespace's */
    int64_t max_in_flight;
    struct share max_not_ready_nodes;
    int64_t node_settle_ms;
    int64_t replacement_timeout_ms;
    struct texts trusted_owner_kinds;
    struct texts ignore_local_volumes;
    struct LIST(struct window) windows;
    bool outside_window; /* as of the last policy_set_time; a namespace's includes the cluster's */
    bool evict_for_autoscaler;
    struct spread_constraints assumed_constraints; /* without selectors */

    int64_t min_ready_ms;
    int64_t quiet_ms;
    bool preflight;
    enum surge_mode surge;
    /* A workload's last Ready replica is never simply evicted. True wherever the cluster's policy
     * surges, also in a namespace that has turned surge off. */
    bool keeps_last_replica;
    enum steering steering;
    int64_t max_steered_nodes;
    bool room_for_pending; /* these two are makeRoomFor */
    bool room_for_cures;
    int64_t min_pending_ms;
    int64_t max_moves_for_room;
    struct LIST(struct node_price) node_prices;
    const char *keep_room_for_loss_of; /* a topology key; NULL or empty for none */
    bool scratch_storage;
    bool tenant_policies;
    bool assists_drains;
    bool evictions_in_background; /* the feature gate, which no file sets */
};

struct policy_set {
    struct arena arena;
    struct policy cluster;
    struct LIST(char) cluster_text;       /* that it was read from */
    struct VEC(struct policy) namespaces; /* by name */
};

/* The policy that governs a namespace. */
const struct policy *policy_for(const struct policy_set *set, const char *namespace);
enum mode policy_mode(const struct policy_set *set, const char *namespace);
/* Whether some namespace is in that mode. */
bool policy_set_uses_mode(const struct policy_set *set, enum mode mode);
/* Whether any pod may be surged, so that KIND_AUTOSCALER must be read. */
bool policy_set_surges(const struct policy_set *set);
/* Whether the policy, which is one of the set's, lets a workload's only Ready replica be evicted.
 */
bool policy_allows_going_dark(const struct policy_set *set, const struct policy *policy);
/* What the first of nodePrices that matches says, or UNSET. */
int64_t policy_hourly_micros(const struct policy_set *set, const struct node *node);
/* How many of a workload's replicas may be down under the policy and those beneath it. */
int64_t policy_most_unavailable(const struct policy_set *set, const struct policy *policy,
                                int64_t replicas);
/* The grace period to evict the pod with, or UNSET for its own. */
int64_t policy_grace_seconds(const struct policy_set *set, const struct pod *pod);

#endif
