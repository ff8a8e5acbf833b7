#include "in_effect.h"

#include <inttypes.h>

#include "respread/clock.h"
#include "respread/policy.h"

struct listing {
    struct arena *arena;
    struct VEC(struct label) settings;
};

static void add(struct listing *listing, const char *key, const char *value)
{
    if (!text_empty(value))
        VEC_PUSH(listing->arena, &listing->settings,
                 (struct label){key, arena_text(listing->arena, value)});
}

static void add_switch(struct listing *listing, const char *key, bool on)
{
    add(listing, key, on ? "true" : NULL);
}

static void add_share(struct listing *listing, const char *key, struct share share)
{
    if (share.value != NO_LIMIT)
        add(listing, key,
            arena_printf(listing->arena, "%" PRId64 "%s", share.value, share.percent ? "%" : ""));
}

static void add_limit(struct listing *listing, const char *key, int64_t limit)
{
    add_share(listing, key, (struct share){.value = limit});
}

static void add_list(struct listing *listing, const char *key, struct texts texts)
{
    struct buffer value = {0};
    EACH (text, texts)
        buffer_printf(&value, "%s%s", value.length ? ", " : "", *text);
    add(listing, key, buffer_text(&value));
    buffer_free(&value);
}

static void add_room_purposes(struct listing *listing, const struct policy *policy)
{
    const char *names[2];
    struct texts purposes = {names, 0};
    if (policy->room_for_pending)
        names[purposes.count++] = "PendingPods";
    if (policy->room_for_cures)
        names[purposes.count++] = "Cures";
    add_list(listing, "makeRoomFor", purposes);
}

static void add_strategies(struct listing *listing, const struct policy *policy)
{
    const char *names[STRATEGY_COUNT];
    struct texts enabled = {names, 0};
    EACH (profile, policy->profiles)
        EACH (strategy, profile->strategies)
            if (!texts_have(enabled, strategy_name(strategy->id)) &&
                (!policy->tenant_profiles ||
                 profiles_enable(*policy->tenant_profiles, strategy->id)))
                names[enabled.count++] = strategy_name(strategy->id);
    add_list(listing, "strategies",
             enabled.count ? enabled : (struct texts){&(const char *){"none"}, 1});
}

static void add_tenant_profiles(struct listing *listing, const struct profiles *profiles)
{
    if (profiles)
        add(listing, "tenantProfiles", arena_printf(listing->arena, "%zu", profiles->count));
}

static void add_windows(struct listing *listing, const struct policy *policy)
{
    struct buffer value = {0};
    EACH (window, policy->windows) {
        buffer_add_text(&value, value.length ? " and " : "");
        window_describe(window, &value);
    }
    if (policy->outside_window)
        buffer_add_text(&value, value.length ? " (closed now)" : "closed now");
    add(listing, "windows", buffer_text(&value));
    buffer_free(&value);
}

struct labels policy_in_effect(const struct policy *policy, struct arena *arena)
{
    struct listing listing = {.arena = arena};
    add(&listing, "mode", mode_name(policy->mode));
    add_list(&listing, "enforceNamespaces", policy->enforce_namespaces);
    add_share(&listing, "maxUnavailablePerWorkload", policy->max_unavailable);
    add_limit(&listing, "maxInFlight", policy->max_in_flight);
    add_share(&listing, "maxNotReadyNodes", policy->max_not_ready_nodes);
    add(&listing, "nodeSettleTime", clock_duration(policy->node_settle_ms).text);
    add(&listing, "replacementTimeout", clock_duration(policy->replacement_timeout_ms).text);
    add_limit(&listing, "maxNoOfPodsToEvictTotal", policy->max_total);
    add_limit(&listing, "maxNoOfPodsToEvictPerNode", policy->max_per_node);
    add_limit(&listing, "maxNoOfPodsToEvictPerNamespace", policy->max_per_namespace);
    add_list(&listing, "trustedOwnerKinds", policy->trusted_owner_kinds);
    add_windows(&listing, policy);
    add_switch(&listing, "evictForAutoscaler", policy->evict_for_autoscaler);
    if (policy->keeps_last_replica)
        add(&listing, "surge", surge_mode_name(policy->surge));
    add(&listing, "steering", policy->steering ? steering_name(policy->steering) : NULL);
    add_room_purposes(&listing, policy);
    add_switch(&listing, "assistDrains", policy->assists_drains);
    add_switch(&listing, "scratchStorage", policy->scratch_storage);
    add_switch(&listing, "tenantPolicies", policy->tenant_policies);
    add_tenant_profiles(&listing, policy->tenant_profiles);
    add_strategies(&listing, policy);
    return (struct labels){listing.settings.items, listing.settings.count};
}
