/* Reads the input as a tenant's policy, under a platform's that leaves room to ask for more. */
#include "fuzz.h"

#include "respread/policy.h"

#define NOON_ON_WEDNESDAY_MS INT64_C(1735732800000)
#define REPLICAS 20

static const char platform_text[] =
    "apiVersion: descheduler/v1alpha2\n"
    "kind: DeschedulerPolicy\n"
    "maxNoOfPodsToEvictTotal: 5\n"
    "maxNoOfPodsToEvictPerNode: 5\n"
    "maxNoOfPodsToEvictPerNamespace: 5\n"
    "gracePeriodSeconds: 30\n"
    "profiles:\n"
    "  - name: default\n"
    "    pluginConfig:\n"
    "      - {name: RemovePodsViolatingTopologySpreadConstraint}\n"
    "      - {name: PodLifeTime, args: {maxPodLifeTimeSeconds: 600}}\n"
    "    plugins:\n"
    "      balance: {enabled: [RemovePodsViolatingTopologySpreadConstraint]}\n"
    "      deschedule: {enabled: [PodLifeTime]}\n"
    "respread:\n"
    "  tenantPolicies: true\n"
    "  mode: report\n"
    "  maxInFlight: 3\n"
    "  maxUnavailablePerWorkload: 2\n"
    "  windows: [{days: [Sat]}]\n";

static bool evicts_no_more(const struct policy *own, const struct policy *platform)
{
    return own->mode >= platform->mode && own->outside_window &&
           own->max_total <= platform->max_total && own->max_per_node <= platform->max_per_node &&
           own->max_per_namespace <= platform->max_per_namespace &&
           own->max_in_flight <= platform->max_in_flight &&
           own->max_moves_for_room <= platform->max_moves_for_room &&
           own->max_steered_nodes <= platform->max_steered_nodes;
}

static bool waits_no_less(const struct policy *own, const struct policy *platform)
{
    return own->grace_seconds >= platform->grace_seconds &&
           own->node_settle_ms >= platform->node_settle_ms &&
           own->min_ready_ms >= platform->min_ready_ms && own->quiet_ms >= platform->quiet_ms &&
           own->min_pending_ms >= platform->min_pending_ms &&
           own->replacement_timeout_ms == platform->replacement_timeout_ms;
}

/* The platform's policy has each of these off. */
static bool turns_something_on(const struct policy *own)
{
    return own->surge || own->steering || own->room_for_pending || own->room_for_cures ||
           own->evict_for_autoscaler || own->scratch_storage || own->assists_drains ||
           own->assumed_constraints.count || own->prometheus_url;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct problems problems = {0};
    struct policy_set *set =
        policy_set_parse("platform", platform_text, sizeof platform_text - 1, &problems);
    require(set != NULL, "the platform's policy loads");
    policy_set_parse_tenant(set, "shop", "input", (const char *)data, size, &problems);
    policy_set_time(set, NOON_ON_WEDNESDAY_MS);

    const struct policy *own = policy_for(set, "shop"), *platform = &set->cluster;
    require(own->broken == (problems.errors > 0), "it is broken exactly for its errors");
    require(!own->broken || (own->mode == MODE_OFF && own->complaint),
            "a broken one moves nothing, and says why");
    require(policy_for(set, "blog") == platform && policy_mode(set, "blog") == MODE_REPORT,
            "other namespaces keep the platform's policy");
    require(own->profiles.items == platform->profiles.items, "it adds no rule");
    require(evicts_no_more(own, platform) && waits_no_less(own, platform) &&
                policy_most_unavailable(set, own, REPLICAS) <=
                    policy_most_unavailable(set, platform, REPLICAS),
            "it loosens no limit");
    require(!turns_something_on(own) && own->preflight, "it turns nothing on, and no check off");
    policy_set_free(set);
    problems_free(&problems);
    return 0;
}
