#include "respread/settings.h"

#include <stdlib.h>

const char *strategy_name(enum strategy_id id)
{
    static const char *const names[STRATEGY_COUNT] = {
        [STRATEGY_TOPOLOGY_SPREAD] = "RemovePodsViolatingTopologySpreadConstraint",
        [STRATEGY_NODE_TAINTS] = "RemovePodsViolatingNodeTaints",
        [STRATEGY_NODE_AFFINITY] = "RemovePodsViolatingNodeAffinity",
        [STRATEGY_ANTI_AFFINITY] = "RemovePodsViolatingInterPodAntiAffinity",
        [STRATEGY_DUPLICATES] = "RemoveDuplicates",
        [STRATEGY_LOW_UTILIZATION] = "LowNodeUtilization",
        [STRATEGY_HIGH_UTILIZATION] = "HighNodeUtilization",
        [STRATEGY_TOO_MANY_RESTARTS] = "RemovePodsHavingTooManyRestarts",
        [STRATEGY_POD_LIFETIME] = "PodLifeTime",
        [STRATEGY_FAILED_PODS] = "RemoveFailedPods",
        [STRATEGY_POD_AFFINITY] = "CurePodAffinity",
        [STRATEGY_PREFERRED_POD_AFFINITY] = "CurePreferredPodAffinity",
    };
    return names[id];
}

static int by_namespace(const void *namespace, const void *policy)
{
    return text_compare(namespace, ((const struct policy *)policy)->namespace);
}

const struct policy *policy_for(const struct policy_set *set, const char *namespace)
{
    const struct policy *own = NULL;
    if (namespace && set->namespaces.count)
        own = bsearch(namespace, set->namespaces.items, set->namespaces.count, sizeof *own,
                      by_namespace);
    return own ? own : &set->cluster;
}

enum mode policy_mode(const struct policy_set *set, const char *namespace)
{
    const struct policy *policy = policy_for(set, namespace);
    bool excepted = policy == &set->cluster && policy->mode == MODE_REPORT &&
                    texts_have(policy->enforce_namespaces, namespace);
    return excepted ? MODE_ENFORCE : policy->mode;
}

/* Where the cluster leaves each pod its own grace period, a namespace may only lengthen that. */
int64_t policy_grace_seconds(const struct policy_set *set, const struct pod *pod)
{
    enum {
        KUBERNETES_DEFAULT_SECONDS = 30
    };
    int64_t asked = policy_for(set, pod->meta.namespace)->grace_seconds,
            own = pod->spec->grace_seconds;
    if (set->cluster.grace_seconds != UNSET)
        return asked;
    return asked > (own == UNSET ? KUBERNETES_DEFAULT_SECONDS : own) ? asked : UNSET;
}
