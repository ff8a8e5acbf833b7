/* The args of kube-scheduler's plugins. */
#include "scheduler_file.h"

#define AT(member) .field = offsetof(struct scheduler_profile, member)

static void read_resource(struct value value, void *field)
{
    static const struct key keys[] = {
        {"name", read_text, offsetof(struct resource_weight, name), .required = true},
        {"weight", read_int, offsetof(struct resource_weight, weight), RANGE(0, 100)},
        {0},
    };
    struct resource_weight *resource = field;
    read_keys(value, keys, resource);
    resource->weight = MAX(resource->weight, 1);
}

/* An empty list leaves the default: cpu and memory. */
static void read_resources(struct value value, void *field)
{
    if (value.doc->type != DOC_LIST || value_count(value))
        read_list(value, field);
}

/* In the order of enum fit_strategy. */
static const char *const fit_strategies[] = {"LeastAllocated", "MostAllocated",
                                             "RequestedToCapacityRatio", NULL};

const char *fit_strategy_name(enum fit_strategy strategy)
{
    return fit_strategies[strategy];
}

static const struct key ratio_point_keys[] = {
    {"utilization", read_int, offsetof(struct ratio_point, utilization), RANGE(0, 100)},
    {"score", read_int, offsetof(struct ratio_point, score), RANGE(0, 10)},
    {0},
};
static const struct key ratio_keys[] = {
    {"shape", read_list, AT(ratio_shape), ITEMS(struct ratio_point, read_map),
     .keys = ratio_point_keys},
    {0},
};

static void read_scoring(struct value value, void *field)
{
    static const struct key keys[] = {
        {"type", read_enum, AT(fit_strategy), .choices = fit_strategies, .required = true},
        {"resources", read_resources, AT(fit_resources),
         ITEMS(struct resource_weight, read_resource)},
        {"requestedToCapacityRatio", read_map, .keys = ratio_keys},
        {0},
    };
    struct scheduler_profile *profile = field;
    read_keys(value, keys, profile);
    struct value shape = value_get(value_get(value, "requestedToCapacityRatio"), "shape");
    if (profile->fit_strategy == FIT_CAPACITY_RATIO && !profile->ratio_shape.count)
        value_error(shape, "type RequestedToCapacityRatio needs requestedToCapacityRatio.shape");
    const struct ratio_point *points = profile->ratio_shape.items;
    for (size_t i = 1; i < profile->ratio_shape.count; i++)
        if (points[i].utilization <= points[i - 1].utilization)
            value_error(shape, "the points of shape must rise in utilization");
}

static const struct key fit_keys[] = {
    {"scoringStrategy", .read = read_scoring},
    {"ignoredResources", read_list, AT(ignored_resources), TEXTS},
    {"ignoredResourceGroups", read_list, AT(ignored_resource_groups), TEXTS},
    TYPE_KEYS,
    {0},
};

static const struct key balance_keys[] = {
    {"resources", read_resources, AT(balance_resources),
     ITEMS(struct resource_weight, read_resource)},
    TYPE_KEYS,
    {0},
};

static void read_defaulting(struct value value, void *field)
{
    static const char *const types[] = {"System", "List", NULL};
    *(bool *)field = value_choice(value, types) == 0;
}

static void read_default_constraints(struct value value, void *field)
{
    struct scheduler_profile *profile = field;
    read_list(value, &profile->default_constraints);
    if (profile->system_defaults && profile->default_constraints.count)
        value_error(value, "defaultConstraints needs defaultingType: List");
}

static const struct key spread_keys[] = {
    {"defaultingType", read_defaulting, AT(system_defaults)},
    {"defaultConstraints", read_default_constraints,
     ITEMS(struct spread_constraint, read_spread_constraint)},
    TYPE_KEYS,
    {0},
};

static void read_node_selector(struct value value, void *field)
{
    static const struct key keys[] = {
        {"nodeSelectorTerms", read_list, offsetof(struct node_selector, terms),
         ITEMS(struct node_term, read_node_term), .required = true},
        {0},
    };
    struct node_selector *selector = ARENA_NEW(value.reader->arena, struct node_selector);
    read_keys(value, keys, selector);
    *(const struct node_selector **)field = selector;
}

static const struct key preference_keys[] = {
    {"weight", read_int, offsetof(struct preferred_node_term, weight), RANGE(1, 100),
     .required = true},
    {"preference", read_node_term, .field = offsetof(struct preferred_node_term, preference)},
    {0},
};
static const struct key added_affinity_keys[] = {
    {"requiredDuringSchedulingIgnoredDuringExecution", read_node_selector, AT(added_affinity)},
    {"preferredDuringSchedulingIgnoredDuringExecution", read_list, AT(added_preferences),
     ITEMS(struct preferred_node_term, read_map), .keys = preference_keys},
    {0},
};
static const struct key node_affinity_keys[] = {
    {"addedAffinity", read_map, .keys = added_affinity_keys},
    TYPE_KEYS,
    {0},
};

static const struct key pod_affinity_keys[] = {
    {"hardPodAffinityWeight", read_int, AT(hard_pod_affinity_weight), RANGE(0, 100)},
    {"ignorePreferredTermsOfExistingPods", read_bool, AT(ignore_preferred_terms_of_existing_pods)},
    TYPE_KEYS,
    {0},
};

/* The core scores by storage capacity only with the default shape. */
static void read_volume_shape(struct value value, void *field)
{
    struct scheduler_profile *profile = field;
    if (!value_count(value))
        return;
    value_warning(value, "respread does not follow this shape, so this profile's moves are "
                         "no better than likely");
    profile->inexact = true;
}

static const struct key volume_binding_keys[] = {
    {.name = "bindTimeoutSeconds"},
    {"shape", .read = read_volume_shape},
    TYPE_KEYS,
    {0},
};

/* The args of other plugins have no bearing on where a pod lands. */
static const struct key plugins[] = {
    {"NodeResourcesFit", .keys = fit_keys},
    {"NodeResourcesBalancedAllocation", .keys = balance_keys},
    {"PodTopologySpread", .keys = spread_keys},
    {"NodeAffinity", .keys = node_affinity_keys},
    {"InterPodAffinity", .keys = pod_affinity_keys},
    {"VolumeBinding", .keys = volume_binding_keys},
    {0},
};

void read_scheduler_args(struct value value, void *field)
{
    static const struct key keys[] = {{"name", .required = true}, {.name = "args"}, {0}};
    bool seen[COUNT_OF(plugins)] = {0};
    if (!value_is(value, DOC_LIST))
        return;
    for (size_t i = 0; i < value_count(value); i++) {
        struct value entry = value_item(value, i);
        read_known_keys(entry, keys, field);
        struct value name = value_get(entry, "name");
        struct value args = value_get(entry, "args");
        const struct key *plugin = keys_find(plugins, value_text(name));
        if (*value_text(name) && !scheduler_plugin_is_known(value_text(name))) {
            value_warning(name, "the args of unknown plugin \"%.80s\" are ignored",
                          value_text(name));
        } else if (plugin && seen[plugin - plugins]) {
            value_error(name, "%s is configured twice", plugin->name);
        } else if (plugin && args.doc) {
            seen[plugin - plugins] = true;
            args.name = arena_printf(&value.reader->documents, "%s's args", plugin->name);
            read_known_keys(args, plugin->keys, field);
        }
    }
}
