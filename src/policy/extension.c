/* The settings that respread adds to descheduler's, under `respread:`. */
#include "policy_file.h"
#include "respread/clock.h"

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
    {"scratchStorage", read_bool, AT(policy.scratch_storage)},
    {0},
};
