/* The DefaultEvictor's args. */
#include "policy_file.h"

#define DEFAULT_PROTECTIONS                                                                        \
    (PROTECT_SYSTEM_CRITICAL | PROTECT_FAILED_BARE | PROTECT_LOCAL_STORAGE | PROTECT_DAEMON_SET)

/* In the order of their bits. */
static const char *const protection_names[] = {
    "SystemCriticalPods", "FailedBarePods", "PodsWithLocalStorage",   "DaemonSetPods",
    "PodsWithPVC",        "PodsWithoutPDB", "PodsWithResourceClaims", NULL};

/* Both ways of writing protections, as bits that differ from the default. */
struct evictor_draft {
    struct evictor evictor;
    unsigned listed;
    bool switched[COUNT_OF(protection_names)];
};

const char *protection_name(enum protection protection)
{
    return protection_names[__builtin_ctz(protection)];
}

static void warn_of_budgets(struct value value)
{
    value_warning(value, "under descheduler PodsWithoutPDB protects every pod, so nothing is ever "
                         "evicted; respread does evict pods that have a PodDisruptionBudget");
}

static void read_protections(struct value value, void *field)
{
    unsigned *listed = field;
    bool disables = text_eq(value.name, "defaultDisabled");
    if (!value_is(value, DOC_LIST))
        return;
    for (size_t i = 0; i < value_count(value); i++) {
        struct value item = value_item(value, i);
        int place = value_choice(item, protection_names);
        if (place < 0)
            continue;
        unsigned bit = 1U << place;
        if (((bit & DEFAULT_PROTECTIONS) != 0) != disables)
            value_error(item, "%s is %s by default, and can only stand in %s", value_text(item),
                        disables ? "off" : "on", disables ? "extraEnabled" : "defaultDisabled");
        else if (*listed & bit)
            value_error(item, "%s is listed twice", value_text(item));
        else if (bit == PROTECT_WITHOUT_PDB)
            warn_of_budgets(item);
        *listed |= bit;
    }
}

static void read_no_eviction_policy(struct value value, void *field)
{
    static const char *const choices[] = {"Preferred", "Mandatory", NULL};
    if (value.doc->type != DOC_SCALAR || *value.doc->text)
        *(bool *)field = value_choice(value, choices) == 1;
}

#define AT(member) .field = offsetof(struct evictor_draft, member)

static const struct key storage_class_keys[] = {{"name", read_text, .required = true}, {0}};
static const struct key pvc_keys[] = {
    {"protectedStorageClasses", read_list, AT(evictor.protected_storage_classes),
     ITEMS(const char *, read_map), .keys = storage_class_keys},
    {0},
};
static const struct key config_keys[] = {{"PodsWithPVC", read_map, .keys = pvc_keys}, {0}};
static const struct key protection_keys[] = {
    {"defaultDisabled", read_protections, AT(listed)},
    {"extraEnabled", read_protections, AT(listed)},
    {"config", read_map, .keys = config_keys},
    {0},
};
static const struct key threshold_keys[] = {
    {"value", read_int, AT(evictor.priority_threshold), RANGE(INT32_MIN, SYSTEM_CRITICAL_PRIORITY)},
    {"name", read_text, AT(evictor.priority_class)},
    {0},
};

const struct key evictor_keys[] = {
    {"nodeFit", read_bool, AT(evictor.node_fit)},
    {"nodeSelector", read_selector_text, AT(evictor.node_selector)},
    {"labelSelector", read_label_selector, AT(evictor.label_selector)},
    {"namespaceLabelSelector", read_label_selector, AT(evictor.namespace_selector)},
    {"priorityThreshold", read_map, .keys = threshold_keys},
    {"minReplicas", read_int, AT(evictor.min_replicas), RANGE(0, INT64_MAX)},
    {"minPodAge", read_duration, AT(evictor.min_pod_age_ms)},
    {"noEvictionPolicy", read_no_eviction_policy, AT(evictor.no_eviction_mandatory)},
    {"podProtections", read_map, .keys = protection_keys},
    {"evictSystemCriticalPods", read_bool, AT(switched[0])},
    {"evictFailedBarePods", read_bool, AT(switched[1])},
    {"evictLocalStoragePods", read_bool, AT(switched[2])},
    {"evictDaemonSetPods", read_bool, AT(switched[3])},
    {"ignorePvcPods", read_bool, AT(switched[4])},
    {"ignorePodsWithoutPDB", read_bool, AT(switched[5])},
    TYPE_KEYS,
    {0},
};

struct evictor evictor_default(void)
{
    return (struct evictor){.protections = DEFAULT_PROTECTIONS,
                            .priority_threshold = SYSTEM_CRITICAL_PRIORITY,
                            .priority_class = "",
                            .min_pod_age_ms = UNSET};
}

/* The protections that the deprecated booleans turn over. */
static unsigned switched_protections(struct value args, const struct evictor_draft *draft)
{
    unsigned bits = 0;
    for (const struct key *key = evictor_keys; key->name; key++) {
        size_t place = key->field - offsetof(struct evictor_draft, switched);
        if (place >= COUNT_OF(draft->switched) || !draft->switched[place])
            continue;
        unsigned bit = 1U << place;
        struct value value = value_get(args, key->name);
        if (draft->listed)
            value_error(value, "%s cannot go with podProtections; list %s under %s in its place",
                        key->name, protection_names[place],
                        bit & DEFAULT_PROTECTIONS ? "defaultDisabled" : "extraEnabled");
        else if (bit == PROTECT_WITHOUT_PDB)
            warn_of_budgets(value);
        bits |= bit;
    }
    return bits;
}

void evictor_read(struct value args, struct evictor *evictor)
{
    struct evictor_draft draft = {.evictor = evictor_default()};
    read_known_keys(args, evictor_keys, &draft);
    *evictor = draft.evictor;
    evictor->protections ^= draft.listed | switched_protections(args, &draft);
    evictor->node_fit_declined = !evictor->node_fit && value_get(args, "nodeFit").doc;

    struct value threshold = value_get(args, "priorityThreshold");
    bool has_value = value_get(threshold, "value").doc;
    if (has_value && *evictor->priority_class)
        value_error(threshold, "priorityThreshold takes a value or a name, not both");
    if ((has_value || *evictor->priority_class) &&
        !(evictor->protections & PROTECT_SYSTEM_CRITICAL)) {
        value_warning(threshold, "priorityThreshold has no effect while SystemCriticalPods are not "
                                 "protected");
        evictor->priority_class = "";
    }
    if (evictor->protected_storage_classes.count && !(evictor->protections & PROTECT_WITH_PVC))
        value_warning(
            value_get(value_get(args, "podProtections"), "config"),
            "protectedStorageClasses has no effect unless extraEnabled lists PodsWithPVC");
}
