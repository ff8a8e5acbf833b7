#include "rules.h"

const struct strategy *strategy_for(enum strategy_id id)
{
    static const struct strategy *const strategies[] = {
        [STRATEGY_TOPOLOGY_SPREAD] = &topology_spread_strategy,
        [STRATEGY_NODE_TAINTS] = &node_taints_strategy,
        [STRATEGY_NODE_AFFINITY] = &node_affinity_strategy,
        [STRATEGY_ANTI_AFFINITY] = &pod_terms_strategy,
        [STRATEGY_DUPLICATES] = &duplicates_strategy,
        [STRATEGY_LOW_UTILIZATION] = &low_utilization_strategy,
        [STRATEGY_HIGH_UTILIZATION] = &high_utilization_strategy,
        [STRATEGY_TOO_MANY_RESTARTS] = &too_many_restarts_strategy,
        [STRATEGY_POD_LIFETIME] = &pod_lifetime_strategy,
        [STRATEGY_FAILED_PODS] = &failed_pods_strategy,
        [STRATEGY_POD_AFFINITY] = &pod_terms_strategy,
        [STRATEGY_PREFERRED_POD_AFFINITY] = &pod_terms_strategy,
        [STRATEGY_PENDING_PODS] = &pending_pods_strategy,
    };
    return strategies[id];
}
