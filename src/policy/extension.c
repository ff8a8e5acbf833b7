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
    {0},
};
