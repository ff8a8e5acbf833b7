/* The settings that respread adds to descheduler's, under `respread:`. */
#include <math.h>

#include "policy_file.h"
#include "respread/clock.h"
#include "selector_syntax.h"

#define AT(member) .field = offsetof(struct draft, member)

/* In the order of enum mode. */
static const char *const modes[] = {"enforce", "report", "off", NULL};

const char *mode_name(enum mode mode)
{
    return modes[mode];
}

/* To YAML 1.1 a bare off is a boolean, so tools rewrite it as false. */
static void read_mode(struct value value, void *field)
{
    bool on;
    if (value.doc->type == DOC_SCALAR && doc_to_bool(value.doc, &on) && !on)
        *(enum mode *)field = MODE_OFF;
    else
        read_enum(value, field);
}

/* In the order of enum surge_mode. */
static const char *const surge_modes[] = {"never", "whenNeeded", "always", NULL};

const char *surge_mode_name(enum surge_mode mode)
{
    return surge_modes[mode];
}

/* In the order of enum steering. */
static const char *const steerings[] = {"false", "true", "nomination", NULL};

const char *steering_name(enum steering steering)
{
    return steerings[steering];
}

static void read_steering(struct value value, void *field)
{
    bool on;
    if (value.doc->type == DOC_SCALAR && doc_to_bool(value.doc, &on)) {
        read_bool(value, &on);
        *(enum steering *)field = on ? STEERING_TAINTS : STEERING_OFF;
    } else {
        read_enum(value, field);
    }
}

static void read_room_purposes(struct value value, void *field)
{
    static const char *const purposes[] = {"PendingPods", "Cures", NULL};
    struct policy *policy = field;
    if (!value_is(value, DOC_LIST))
        return;
    policy->room_for_pending = policy->room_for_cures = false;
    for (size_t i = 0; i < value_count(value); i++) {
        int place = value_choice(value_item(value, i), purposes);
        policy->room_for_pending |= place == 0;
        policy->room_for_cures |= place == 1;
    }
}

static void read_hourly_price(struct value value, void *field)
{
    double price;
    if (value_number(value, &price) && price >= 0 && price <= 1e6)
        *(int64_t *)field = llround(price * 1e6);
    else
        value_refuse(value, "a number from 0 to 1000000, such as 0.384");
}

/* A misspelt selector would give its price to every node. */
static void read_node_price(struct value value, void *field)
{
    static const struct key keys[] = {
        {"nodeSelector", read_selector_text, .field = offsetof(struct node_price, node_selector)},
        {"hourly", read_hourly_price, offsetof(struct node_price, hourly_micros), .required = true},
        {0},
    };
    read_known_keys(value, keys, field);
}

static void read_topology_key(struct value value, void *field)
{
    if (value.doc->type != DOC_SCALAR ||
        (*value_text(value) && !label_key_is_valid(value_text(value))))
        value_refuse(value, "a node label's key, such as topology.kubernetes.io/zone");
    else
        read_text(value, field);
}

const struct key extension_keys[] = {
    {"mode", read_mode, AT(policy.mode), .choices = modes, .restrains = true},
    {"enforceNamespaces", read_list, AT(policy.enforce_namespaces),
     ITEMS(const char *, read_namespace_name)},
    {"maxUnavailablePerWorkload", read_share, AT(policy.max_unavailable), .restrains = true},
    {"maxInFlight", read_int, AT(policy.max_in_flight), RANGE(1, INT32_MAX), .restrains = true},
    {"maxNotReadyNodes", read_share, AT(policy.max_not_ready_nodes), .restrains = true},
    {"nodeSettleTime", read_duration, AT(policy.node_settle_ms)},
    {"replacementTimeout", read_duration, AT(policy.replacement_timeout_ms), .least = SECOND_MS},
    {"trustedOwnerKinds", read_list, AT(policy.trusted_owner_kinds), TEXTS},
    {"ignoreLocalVolumes", read_list, AT(policy.ignore_local_volumes), TEXTS},
    {"windows", read_list, AT(policy.windows), ITEMS(struct window, read_window),
     .restrains = true},
    {"evictForAutoscaler", read_bool, AT(policy.evict_for_autoscaler)},
    {"curePodAffinity", read_bool, AT(cure_pod_affinity)},
    {"curePreferredPodAffinity", read_bool, AT(cure_preferred_pod_affinity)},
    {"assumedConstraints", read_list, AT(policy.assumed_constraints),
     ITEMS(struct spread_constraint, read_spread_constraint)},
    {"minReadyTime", read_duration, AT(policy.min_ready_ms), .restrains = true},
    {"quietTime", read_duration, AT(policy.quiet_ms), .restrains = true},
    {"preflight", read_bool, AT(policy.preflight)},
    {"surge", read_enum, AT(policy.surge), .choices = surge_modes, .restrains = true},
    {"steering", read_steering, AT(policy.steering), .choices = steerings},
    {"maxSteeredNodes", read_int, AT(policy.max_steered_nodes), RANGE(0, INT32_MAX)},
    {"makeRoomFor", read_room_purposes, AT(policy)},
    {"minPendingTime", read_duration, AT(policy.min_pending_ms)},
    {"maxMovesForRoom", read_int, AT(policy.max_moves_for_room), RANGE(0, INT32_MAX)},
    {"nodePrices", read_list, AT(policy.node_prices), ITEMS(struct node_price, read_node_price)},
    {"keepRoomForLossOf", read_topology_key, AT(policy.keep_room_for_loss_of), .restrains = true},
    {"assistDrains", read_bool, AT(policy.assists_drains)},
    {"scratchStorage", read_bool, AT(policy.scratch_storage)},
    {"tenantPolicies", read_bool, AT(policy.tenant_policies), .restrains = true},
    {0},
};
