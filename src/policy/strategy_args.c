/* The args of each strategy: their keys, their defaults, and what must hold between them. */
#include "policy_file.h"
#include "selector_syntax.h"

#define AT(member) .field = offsetof(struct strategy_config, member)
#define DEFAULT_FAILED_POD_LIFETIME_SECONDS 3600

void read_namespace_name(struct value value, void *field)
{
    read_text(value, field);
    if (value.doc && value.doc->type == DOC_SCALAR && !namespace_name_is_valid(value.doc->text))
        value_warning(value, "no namespace can be named \"%.80s\"; names are matched exactly",
                      value.doc->text);
}

static void read_filter(struct value value, value_reader *read_name, struct name_filter *filter)
{
    const struct key keys[] = {
        {"include", read_list, offsetof(struct name_filter, include), ITEMS(char *, read_name)},
        {"exclude", read_list, offsetof(struct name_filter, exclude), ITEMS(char *, read_name)},
        {0},
    };
    if (value.doc->type != DOC_MAP)
        value_refuse(value, "a map such as {include: [a, b]} or {exclude: [a, b]}");
    else
        read_keys(value, keys, filter);
    if (filter->include.count && filter->exclude.count)
        value_error(value, "%s takes include or exclude, not both", value.name);
}

void read_namespaces(struct value value, void *field)
{
    read_filter(value, read_namespace_name, field);
}

static void read_owner_kinds(struct value value, void *field)
{
    read_filter(value, read_text, field);
}

static void read_constraints(struct value value, void *field)
{
    static const char *const choices[] = {"DoNotSchedule", "ScheduleAnyway", NULL};
    struct spread_args *args = field;
    if (!value_is(value, DOC_LIST))
        return;
    args->hard = !value_count(value);
    for (size_t i = 0; i < value_count(value); i++)
        *(value_choice(value_item(value, i), choices) == 1 ? &args->soft : &args->hard) = true;
}

static void read_negated(struct value value, void *field)
{
    bool on = true;
    read_bool(value, &on);
    *(bool *)field = !on;
}

static void read_affinity_types(struct value value, void *field)
{
    static const char *const types[] = {"requiredDuringSchedulingIgnoredDuringExecution",
                                        "preferredDuringSchedulingIgnoredDuringExecution", NULL};
    struct node_affinity_args *args = field;
    if (!value_is(value, DOC_LIST))
        return;
    for (size_t i = 0; i < value_count(value); i++) {
        struct value item = value_item(value, i);
        const char *type;
        read_text(item, &type);
        args->required |= text_eq(type, types[0]);
        args->preferred |= text_eq(type, types[1]);
        if (*type && !text_eq(type, types[0]) && !text_eq(type, types[1]))
            value_warning(item, "unknown nodeAffinityType \"%.80s\" is ignored%s", type,
                          value_hint(item, type, types));
    }
}

static void read_taint(struct value value, void *field)
{
    read_text(value, field);
    if (strpbrk(value_text(value), ":*"))
        value_warning(value,
                      "\"%.80s\" matches no taint; write key or key=value, without an effect",
                      value_text(value));
}

/* YAML tools rewrite an unquoted True as true. */
static void read_condition_status(struct value value, void *field)
{
    bool on;
    read_text(value, field);
    if (value.doc->type == DOC_SCALAR && !value.doc->quoted && doc_to_bool(value.doc, &on))
        *(const char **)field = on ? "True" : "False";
}

static void read_condition(struct value value, void *field)
{
    static const struct key keys[] = {
        {"type", read_text, .field = offsetof(struct condition_filter, type)},
        {"status", read_condition_status, .field = offsetof(struct condition_filter, status)},
        {"reason", read_text, .field = offsetof(struct condition_filter, reason)},
        {"minTimeSinceLastTransitionSeconds", read_int,
         offsetof(struct condition_filter, min_age_seconds), RANGE(0, UINT32_MAX)},
        {0},
    };
    struct condition_filter *filter = field;
    *filter = (struct condition_filter){"", "", "", UNSET};
    size_t errors = value.reader->errors;
    read_keys(value, keys, filter);
    if (errors == value.reader->errors && !*filter->type && !*filter->status && !*filter->reason &&
        filter->min_age_seconds == UNSET)
        value_error(value, "%s needs type, status, reason or minTimeSinceLastTransitionSeconds",
                    value.name);
}

static const char *const lifetime_states[] = {"Pending",
                                              "Running",
                                              "Succeeded",
                                              "Failed",
                                              "Unknown",
                                              "Completed",
                                              "ContainerCannotRun",
                                              "ContainerCreating",
                                              "CrashLoopBackOff",
                                              "CreateContainerConfigError",
                                              "CreateContainerError",
                                              "DeadlineExceeded",
                                              "ErrImagePull",
                                              "Error",
                                              "Evicted",
                                              "ImagePullBackOff",
                                              "InvalidImageName",
                                              "NodeAffinity",
                                              "NodeLost",
                                              "OOMKilled",
                                              "PodInitializing",
                                              "Shutdown",
                                              "StartError",
                                              "UnexpectedAdmissionError",
                                              NULL};
static const char *const restart_states[] = {"Running", "CrashLoopBackOff", NULL};

// clang-format off
#define NAMESPACES {"namespaces", read_namespaces, AT(namespaces)}
#define LABEL_SELECTOR {"labelSelector", read_label_selector, AT(label_selector)}
#define EXCLUDE_OWNER_KINDS {"excludeOwnerKinds", read_list, AT(owner_kinds.exclude), TEXTS}
#define EXIT_CODES {"exitCodes", read_list, AT(restart.exit_codes), ITEMS(int64_t, read_int), \
                    RANGE(INT32_MIN, INT32_MAX)}
#define INIT_CONTAINERS {"includingInitContainers", read_bool, AT(restart.include_init_containers)}

static const struct key spread_keys[] = {
    {"constraints", read_constraints, AT(spread)},
    {"topologyBalanceNodeFit", read_negated, AT(spread.node_fit_declined)},
    NAMESPACES, LABEL_SELECTOR, TYPE_KEYS, {0},
};

static const struct key taints_keys[] = {
    {"includePreferNoSchedule", read_bool, AT(taints.include_prefer_no_schedule)},
    {"excludedTaints", read_list, AT(taints.taints.exclude), ITEMS(const char *, read_taint)},
    {"includedTaints", read_list, AT(taints.taints.include), ITEMS(const char *, read_taint)},
    NAMESPACES, LABEL_SELECTOR, TYPE_KEYS, {0},
};

static const struct key node_affinity_keys[] = {
    {"nodeAffinityType", read_affinity_types, AT(node_affinity), .required = true},
    NAMESPACES, LABEL_SELECTOR, TYPE_KEYS, {0},
};

static const struct key anti_affinity_keys[] = {NAMESPACES, LABEL_SELECTOR, TYPE_KEYS, {0}};

static const struct key duplicates_keys[] = {EXCLUDE_OWNER_KINDS, NAMESPACES, TYPE_KEYS, {0}};

static const struct key restarts_keys[] = {
    {"podRestartThreshold", read_int, AT(restart.restart_threshold), RANGE(1, INT32_MAX),
     .required = true},
    {"states", read_list, AT(restart.states), TEXTS, .choices = restart_states},
    INIT_CONTAINERS, NAMESPACES, LABEL_SELECTOR, TYPE_KEYS, {0},
};

static const struct key lifetime_keys[] = {
    {"maxPodLifeTimeSeconds", read_int, AT(restart.age_seconds), RANGE(0, UINT32_MAX)},
    {"states", read_list, AT(restart.states), TEXTS, .choices = lifetime_states},
    {"conditions", read_list, AT(restart.conditions), ITEMS(struct condition_filter, read_condition)},
    {"ownerKinds", read_owner_kinds, AT(owner_kinds)},
    {"includingEphemeralContainers", read_bool, AT(restart.include_ephemeral_containers)},
    EXIT_CODES, INIT_CONTAINERS, NAMESPACES, LABEL_SELECTOR, TYPE_KEYS, {0},
};

static const struct key failed_keys[] = {
    {"minPodLifetimeSeconds", read_int, AT(restart.age_seconds), RANGE(0, UINT32_MAX)},
    {"reasons", read_list, AT(restart.states), TEXTS},
    EXIT_CODES, EXCLUDE_OWNER_KINDS, INIT_CONTAINERS, NAMESPACES, LABEL_SELECTOR, TYPE_KEYS, {0},
};
// clang-format on

static bool check_taints(struct value args, const struct policy *policy,
                         struct strategy_config *config)
{
    (void)policy;
    struct value included = value_get(args, "includedTaints");
    if (config->taints.taints.include.count && config->taints.taints.exclude.count)
        value_error(included, "write includedTaints or excludedTaints, not both");
    if (included.doc && included.doc->type == DOC_LIST && !value_count(included))
        value_warning(included,
                      "under descheduler an empty includedTaints matches no taint, so "
                      "nothing is evicted; respread reads it as unset, and takes any taint");
    return true;
}

static bool check_lifetime(struct value args, const struct policy *policy,
                           struct strategy_config *config)
{
    (void)policy;
    (void)config;
    if (!value_get(args, "maxPodLifeTimeSeconds").doc && !value_count(value_get(args, "states")) &&
        !value_count(value_get(args, "conditions")) && !value_count(value_get(args, "exitCodes")))
        value_error(args,
                    "PodLifeTime needs maxPodLifeTimeSeconds, states, conditions or exitCodes");
    return true;
}

static const struct {
    const struct key *keys;
    bool balances;
    struct strategy_config defaults;
    bool (*check)(struct value args, const struct policy *policy, struct strategy_config *config);
} strategies[STRATEGY_COUNT] = {
    [STRATEGY_TOPOLOGY_SPREAD] = {spread_keys, .balances = true, .defaults.spread.hard = true},
    [STRATEGY_NODE_TAINTS] = {taints_keys, .check = check_taints},
    [STRATEGY_NODE_AFFINITY] = {.keys = node_affinity_keys},
    [STRATEGY_ANTI_AFFINITY] = {.keys = anti_affinity_keys},
    [STRATEGY_DUPLICATES] = {duplicates_keys, .balances = true},
    [STRATEGY_LOW_UTILIZATION] = {low_utilization_keys, .balances = true,
                                  .defaults.utilization = {.node_limit = NO_LIMIT, .query = ""},
                                  .check = utilization_check},
    [STRATEGY_HIGH_UTILIZATION] = {high_utilization_keys, .balances = true,
                                   .defaults.utilization = {.node_limit = NO_LIMIT, .query = ""},
                                   .check = utilization_check},
    [STRATEGY_TOO_MANY_RESTARTS] = {restarts_keys, .defaults.restart.age_seconds = UNSET},
    [STRATEGY_POD_LIFETIME] = {lifetime_keys, .defaults.restart.age_seconds = UNSET,
                               .check = check_lifetime},
    [STRATEGY_FAILED_PODS] = {failed_keys,
                              .defaults.restart.age_seconds = DEFAULT_FAILED_POD_LIFETIME_SECONDS},
};

const struct key *strategy_keys(enum strategy_id id)
{
    return strategies[id].keys;
}

bool strategy_balances(enum strategy_id id)
{
    return strategies[id].balances;
}

bool strategy_read(struct value args, enum strategy_id id, const struct policy *policy,
                   struct strategy_config *config)
{
    *config = strategies[id].defaults;
    config->id = id;
    read_known_keys(args, strategies[id].keys, config);
    return !strategies[id].check || strategies[id].check(args, policy, config);
}
