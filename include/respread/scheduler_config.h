/* How the cluster's schedulers are set up, as plain data. policy.h reads it from a file. */
#ifndef RESPREAD_SCHEDULER_CONFIG_H
#define RESPREAD_SCHEDULER_CONFIG_H

#include "respread/objects.h"

/* In the order in which kube-scheduler runs them. */
enum filter {
    FILTER_NONE, /* as a verdict: the node passes */
    FILTER_UNSCHEDULABLE,
    FILTER_NODE_NAME,
    FILTER_TAINTS,
    FILTER_NODE_AFFINITY,
    FILTER_PORTS,
    FILTER_RESOURCES,
    FILTER_VOLUME_RESTRICTIONS,
    FILTER_VOLUME_LIMITS,
    FILTER_VOLUME_BINDING,
    FILTER_VOLUME_ZONE,
    FILTER_SPREAD,
    FILTER_POD_AFFINITY,
    FILTER_DEVICES,
    FILTER_DECLARED_FEATURES,
    FILTER_COUNT
};

enum score {
    SCORE_TAINTS,
    SCORE_NODE_AFFINITY,
    SCORE_RESOURCES,
    SCORE_BALANCE,
    SCORE_SPREAD,
    SCORE_POD_AFFINITY,
    SCORE_IMAGES,
    SCORE_VOLUMES,
    SCORE_COUNT
};

/* kube-scheduler's names for its plugins. */
const char *filter_name(enum filter filter);
const char *score_name(enum score score);

enum fit_strategy {
    FIT_LEAST_ALLOCATED,
    FIT_MOST_ALLOCATED,
    FIT_CAPACITY_RATIO
};

struct resource_weight {
    const char *name;
    int64_t weight;
};
struct resource_weights LIST(struct resource_weight);

struct ratio_point {
    int64_t utilization; /* 0 to 100, ascending */
    int64_t score;       /* 0 to 10 */
};

struct scheduler_profile {
    const char *name;
    bool filters[FILTER_COUNT];
    int64_t weights[SCORE_COUNT]; /* 0 where the score is disabled */
    bool preempts;
    bool scores_unknown;         /* any feasible node may be picked */
    bool inexact;                /* it has a plugin or an extender that respread does not know */
    int64_t percentage_of_nodes; /* 0 is adaptive */

    enum fit_strategy fit_strategy;
    struct resource_weights fit_resources;
    struct LIST(struct ratio_point) ratio_shape;
    struct texts ignored_resources;
    struct texts ignored_resource_groups;
    struct resource_weights balance_resources;

    bool system_defaults; /* PodTopologySpread's built-in constraints, in place of the next */
    struct spread_constraints default_constraints;
    const struct node_selector *added_affinity;
    struct preferred_node_terms added_preferences;
    int64_t hard_pod_affinity_weight;
    bool ignore_preferred_terms_of_existing_pods;
};

struct scheduler_config {
    struct LIST(struct scheduler_profile) profiles;
};

/* What an unconfigured kube-scheduler runs, under the name default-scheduler. */
const struct scheduler_profile *scheduler_default_profile(void);
/* The profile for a pod's schedulerName, or NULL. `config` may be NULL. Unless it names them, there
 * are two built in: default-scheduler, and GKE's optimize-utilization with its scores unknown. */
const struct scheduler_profile *scheduler_profile_for(const struct scheduler_config *config,
                                                      const char *scheduler_name);

#endif
