#include "respread/settings.h"

#include <stdlib.h>

const char *strategy_name(enum strategy_id id)
{
    static const char *const names[] = {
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
        [STRATEGY_PENDING_PODS] = "MakeRoomForPendingPods",
        [STRATEGY_ASSIST_DRAINS] = "AssistDrains",
        [STRATEGY_MOVE] = "Move",
        [STRATEGY_DRAIN] = "Drain",
    };
    return names[id];
}

static bool admits_owners(const struct name_filter *kinds, const struct meta *meta)
{
    bool included = !kinds->include.count;
    EACH (owner, meta->owners) {
        if (texts_have(kinds->exclude, owner->kind))
            return false;
        included |= texts_have(kinds->include, owner->kind);
    }
    return included;
}

bool strategy_admits(const struct strategy_config *config, const struct meta *pod)
{
    return name_filter_admits(&config->namespaces, pod->namespace) &&
           (!config->label_selector || selector_matches(config->label_selector, pod->labels)) &&
           admits_owners(&config->owner_kinds, pod);
}

bool profiles_enable(struct profiles profiles, enum strategy_id id)
{
    EACH (profile, profiles)
        EACH (strategy, profile->strategies)
            if (strategy->id == id)
                return true;
    return false;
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

bool policy_set_uses_mode(const struct policy_set *set, enum mode mode)
{
    EACH (policy, set->namespaces)
        if (policy->mode == mode)
            return true;
    EACH (namespace, set->cluster.enforce_namespaces)
        if (policy_mode(set, *namespace) == mode)
            return true;
    return set->cluster.mode == mode;
}

/* No namespace's file can turn on what the cluster's has off. */
bool policy_set_surges(const struct policy_set *set)
{
    return set->cluster.surge != SURGE_NEVER;
}

static bool selects_ready_pods(const struct strategy_config *strategy)
{
    if (strategy->id == STRATEGY_POD_LIFETIME || strategy->id == STRATEGY_TOO_MANY_RESTARTS)
        return !strategy->restart.states.count || texts_have(strategy->restart.states, "Running");
    return strategy->id != STRATEGY_FAILED_PODS;
}

int64_t policy_most_unavailable(const struct policy_set *set, const struct policy *policy,
                                int64_t replicas)
{
    int64_t most = share_of(set->cluster.max_unavailable, replicas);
    for (; policy; policy = policy->platform)
        most = MIN(most, share_of(policy->max_unavailable, replicas));
    return MAX(most, 1);
}

/* The fewest replicas at which a tenant lets the strategy move a pod, or INT64_MAX if at none. */
static int64_t least_for_tenant(const struct policy *policy, enum strategy_id id)
{
    if (!policy->tenant_profiles)
        return 1;
    int64_t least = INT64_MAX;
    EACH (profile, *policy->tenant_profiles)
        if (profiles_enable((struct profiles){profile, 1}, id))
            least = MIN(least, profile->evictor.min_replicas);
    return least;
}

bool policy_allows_going_dark(const struct policy_set *set, const struct policy *policy)
{
    if (policy->mode == MODE_OFF || policy->keeps_last_replica)
        return false;
    int64_t least = 1;
    EACH (profile, set->cluster.profiles)
        if (policy->own_profiles)
            least = MAX(least, profile->evictor.min_replicas);
    EACH (profile, policy->profiles)
        EACH (strategy, profile->strategies) {
            /* The smallest workload that the strategy touches is the first to go dark. */
            int64_t replicas = MAX(least, profile->evictor.min_replicas),
                    allowed = least_for_tenant(policy, strategy->id);
            replicas = MIN(MAX(replicas, allowed), INT32_MAX);
            if (allowed != INT64_MAX && selects_ready_pods(strategy) &&
                policy_most_unavailable(set, policy, replicas) >= replicas)
                return true;
        }
    return false;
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

int64_t policy_hourly_micros(const struct policy_set *set, const struct node *node)
{
    EACH (price, set->cluster.node_prices)
        if (!price->node_selector || selector_matches(price->node_selector, node->meta.labels))
            return price->hourly_micros;
    return UNSET;
}
