#include "respread/scheduler_config.h"

const char *filter_name(enum filter filter)
{
    static const char *const names[FILTER_COUNT] = {
        [FILTER_NONE] = "",
        [FILTER_UNSCHEDULABLE] = "NodeUnschedulable",
        [FILTER_NODE_NAME] = "NodeName",
        [FILTER_TAINTS] = "TaintToleration",
        [FILTER_NODE_AFFINITY] = "NodeAffinity",
        [FILTER_PORTS] = "NodePorts",
        [FILTER_RESOURCES] = "NodeResourcesFit",
        [FILTER_VOLUME_RESTRICTIONS] = "VolumeRestrictions",
        [FILTER_VOLUME_LIMITS] = "NodeVolumeLimits",
        [FILTER_VOLUME_BINDING] = "VolumeBinding",
        [FILTER_VOLUME_ZONE] = "VolumeZone",
        [FILTER_SPREAD] = "PodTopologySpread",
        [FILTER_POD_AFFINITY] = "InterPodAffinity",
        [FILTER_DEVICES] = "DynamicResources",
        [FILTER_DECLARED_FEATURES] = "NodeDeclaredFeatures",
    };
    return names[filter];
}

const char *score_name(enum score score)
{
    static const char *const names[SCORE_COUNT] = {
        [SCORE_TAINTS] = "TaintToleration",     [SCORE_NODE_AFFINITY] = "NodeAffinity",
        [SCORE_RESOURCES] = "NodeResourcesFit", [SCORE_BALANCE] = "NodeResourcesBalancedAllocation",
        [SCORE_SPREAD] = "PodTopologySpread",   [SCORE_POD_AFFINITY] = "InterPodAffinity",
        [SCORE_IMAGES] = "ImageLocality",       [SCORE_VOLUMES] = "VolumeBinding",
    };
    return names[score];
}

static const struct resource_weight cpu_and_memory[] = {{"cpu", 1}, {"memory", 1}};

#define DEFAULTS                                                                                   \
    .filters = {false, true, true, true, true, true, true, true,                                   \
                true,  true, true, true, true, true, true},                                        \
    .weights = {[SCORE_TAINTS] = 3,  [SCORE_NODE_AFFINITY] = 2, [SCORE_RESOURCES] = 1,             \
                [SCORE_BALANCE] = 1, [SCORE_SPREAD] = 2,        [SCORE_POD_AFFINITY] = 2,          \
                [SCORE_IMAGES] = 1,  [SCORE_VOLUMES] = 1},                                         \
    .preempts = true, .fit_resources = {cpu_and_memory, 2},                                        \
    .balance_resources = {cpu_and_memory, 2}, .system_defaults = true,                             \
    .hard_pod_affinity_weight = 1

static const struct scheduler_profile built_in[] = {
    {.name = "default-scheduler", DEFAULTS},
    {.name = "gke.io/optimize-utilization-scheduler", .scores_unknown = true, DEFAULTS},
};

const struct scheduler_profile *scheduler_default_profile(void)
{
    return &built_in[0];
}

const struct scheduler_profile *scheduler_profile_for(const struct scheduler_config *config,
                                                      const char *scheduler_name)
{
    if (text_empty(scheduler_name))
        scheduler_name = built_in[0].name;
    if (config)
        EACH (profile, config->profiles)
            if (text_eq(profile->name, scheduler_name))
                return profile;
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (text_eq(built_in[i].name, scheduler_name))
            return &built_in[i];
    return NULL;
}
