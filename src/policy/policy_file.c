/* The top level of a DeschedulerPolicy. */
#include "policy_file.h"

#include "respread/clock.h"

#define API_VERSION "descheduler/v1alpha2"
#define AT(member) .field = offsetof(struct policy, member)

static const struct key secret_keys[] = {
    {"namespace", read_text, AT(prometheus_secret_namespace), .required = true},
    {"name", read_text, AT(prometheus_secret_name), .required = true},
    {0},
};
static const struct key token_keys[] = {
    {"secretReference", read_map, .keys = secret_keys, .required = true},
    {0},
};
static const struct key prometheus_keys[] = {
    {"url", read_text, AT(prometheus_url), .required = true},
    {"authToken", read_map, .keys = token_keys},
    {0},
};

static void read_prometheus(struct value provider, struct policy *policy)
{
    struct value prometheus = value_get(provider, "prometheus");
    if (!prometheus.doc) {
        value_error(provider, "source Prometheus needs prometheus: {url: ...}");
        return;
    }
    read_keys(prometheus, prometheus_keys, policy);
    /* A URL may hold a password, so it is not quoted. */
    const char *url = policy->prometheus_url;
    if (!text_empty(url) && !text_starts(url, "https://") && !text_starts(url, "http://"))
        value_error(value_get(prometheus, "url"), "url must begin with https:// or http://");
}

static void read_provider(struct value provider, struct policy *policy)
{
    static const char *const sources[] = {"KubernetesMetrics", "Prometheus", NULL};
    static const struct key keys[] = {{.name = "source"}, {.name = "prometheus"}, {0}};
    read_keys(provider, keys, policy);
    struct value source = value_get(provider, "source");
    const char *name = value_text(source);
    bool kubernetes = text_eq(name, sources[0]);

    if (!kubernetes && !text_eq(name, sources[1]))
        value_warning(source, "unknown metrics source \"%.80s\" is ignored%s", name,
                      value_hint(source, name, sources));
    else if (kubernetes ? policy->kubernetes_metrics : policy->prometheus_url != NULL)
        value_error(source, "source %s is given twice, here or as metricsCollector", name);
    else if (kubernetes)
        policy->kubernetes_metrics = true;
    else
        read_prometheus(provider, policy);
}

/* The cluster's credentials go to its providers, so a namespace must not name one. */
static bool is_clusters(struct value value, const struct policy *policy)
{
    if (policy->namespace)
        value_warning(value, "%s is ignored: only the cluster's policy can set it", value.name);
    return !policy->namespace;
}

static void read_providers(struct value value, void *field)
{
    if (is_clusters(value, field) && value_is(value, DOC_LIST))
        for (size_t i = 0; i < value_count(value); i++)
            read_provider(value_item(value, i), field);
}

static void read_collector(struct value value, void *field)
{
    static const struct key keys[] = {{"enabled", read_bool, AT(kubernetes_metrics)}, {0}};
    if (is_clusters(value, field))
        read_keys(value, keys, field);
}

static void read_extension(struct value value, void *field)
{
    read_known_keys(value, extension_keys, field);
}

#define CAP(member) read_int, AT(member), RANGE(0, INT64_MAX), .restrains = true

/* The providers come before the profiles, which depend on them. */
static const struct key policy_keys[] = {
    TYPE_KEYS,
    {"nodeSelector", read_selector_text, AT(node_selector), .restrains = true},
    {"maxNoOfPodsToEvictTotal", CAP(max_total)},
    {"maxNoOfPodsToEvictPerNode", CAP(max_per_node)},
    {"maxNoOfPodsToEvictPerNamespace", CAP(max_per_namespace)},
    {"gracePeriodSeconds", read_int, AT(grace_seconds), RANGE(0, INT64_MAX)},
    {"evictionFailureEventNotification", read_bool, AT(failure_events)},
    {"metricsCollector", .read = read_collector},
    {"metricsProviders", .read = read_providers},
    {"profiles", .read = read_profiles},
    {"respread", read_extension, .restrains = true},
    {0},
};

static const struct key *find_home(const char *name, const char **home)
{
    static const struct key plugin_keys[] = {{.name = "args"}, {0}};
    static const struct {
        const struct key *keys;
        const char *home;
    } places[] = {
        {policy_keys, "at the top level"},
        {extension_keys, "under respread:"},
        {profile_keys, "in a profile"},
        {plugin_keys, "in an entry of a profile's pluginConfig"},
        {evictor_keys, "in the DefaultEvictor's args"},
    };
    const struct key *key = NULL;
    for (size_t i = 0; !key && i < COUNT_OF(places); i++) {
        key = keys_find(places[i].keys, name);
        *home = places[i].home;
    }
    for (enum strategy_id id = 0; !key && id < STRATEGY_COUNT; id++) {
        key = strategy_keys(id) ? keys_find(strategy_keys(id), name) : NULL;
        *home = "in the args of a strategy that takes it";
    }
    return key;
}

struct draft draft_default(void)
{
    return (struct draft){.policy = {
                              .max_total = NO_LIMIT,
                              .max_per_node = NO_LIMIT,
                              .max_per_namespace = NO_LIMIT,
                              .grace_seconds = UNSET,
                              .max_unavailable = {25, true},
                              .max_in_flight = 10,
                              .max_not_ready_nodes = {20, true},
                              .node_settle_ms = 2 * MINUTE_MS,
                              .replacement_timeout_ms = 5 * MINUTE_MS,
                              .min_ready_ms = 15 * SECOND_MS,
                              .quiet_ms = 5 * MINUTE_MS,
                              .preflight = true,
                              .max_steered_nodes = 10,
                              .min_pending_ms = 2 * MINUTE_MS,
                              .max_moves_for_room = 4,
                          }};
}

struct draft draft_inheriting(const struct policy_set *set, const struct policy *above,
                              const char *namespace)
{
    struct draft draft = {
        .policy = *above,
        .cure_pod_affinity = profiles_enable(above->profiles, STRATEGY_POD_AFFINITY),
        .cure_preferred_pod_affinity =
            profiles_enable(above->profiles, STRATEGY_PREFERRED_POD_AFFINITY),
    };
    draft.policy.namespace = namespace;
    draft.policy.mode = policy_mode(set, namespace);
    draft.policy.own_profiles = false;
    return draft;
}

/* False if the rest cannot be read as a policy of today's format. */
static bool check_format(struct value top)
{
    struct value version = value_get(top, "apiVersion");
    struct value strategies = value_get(top, "strategies");
    if (text_eq(value_text(version), "descheduler/v1alpha1") && !value_get(top, "profiles").doc) {
        legacy_refuse(top, version);
        return false;
    }
    if (value_count(strategies) && !value_count(value_get(top, "profiles"))) {
        legacy_refuse(top, strategies);
        return false;
    }
    if (!version.doc && value_get(top, "deschedulerPolicy").doc) {
        value_error(top, "these are a chart's values; the policy is what stands under "
                         "deschedulerPolicy, after apiVersion: " API_VERSION);
        return false;
    }
    if (!version.doc)
        value_error(top,
                    "a policy begins with apiVersion: " API_VERSION " and kind: DeschedulerPolicy");
    else if (!text_eq(value_text(version), API_VERSION))
        value_refuse(version, API_VERSION);
    else if (!value_get(top, "kind").doc)
        value_warning(top, "kind is missing, and taken to be DeschedulerPolicy");
    return true;
}

static void warn_of_idle_settings(struct value top, const struct policy *policy)
{
    struct value profiles = value_get(top, "profiles");
    struct value extension = value_get(top, "respread");
    if ((!policy->namespace || profiles.doc) && policy->mode != MODE_OFF &&
        !policy->room_for_pending && !policy->assists_drains &&
        !profiles_reach(policy->profiles, NULL))
        value_warning(profiles,
                      "this policy enables no strategy, so nothing will be moved; list one "
                      "under a profile's plugins.balance.enabled or "
                      "plugins.deschedule.enabled");
    if (!policy->namespace && policy->enforce_namespaces.count && policy->mode == MODE_ENFORCE)
        value_warning(value_get(extension, "enforceNamespaces"),
                      "under mode enforce, pods are evicted in every namespace; to keep to these, "
                      "add mode: report");
    if (!policy->namespace && policy->assists_drains && policy->surge == SURGE_NEVER)
        value_warning(value_get(extension, "assistDrains"),
                      "assistDrains moves nothing unless surge is on; add surge: whenNeeded");
    if (value_count(value_get(extension, "assumedConstraints")) &&
        !profiles_enable(policy->profiles, STRATEGY_TOPOLOGY_SPREAD))
        value_warning(value_get(extension, "assumedConstraints"),
                      "assumedConstraints moves nothing unless %s is enabled",
                      strategy_name(STRATEGY_TOPOLOGY_SPREAD));
}

struct value draft_read(struct reader *reader, const char *bytes, size_t length,
                        struct draft *draft)
{
    draft->policy.file = arena_text(reader->arena, reader->file);
    reader->find_home = find_home;
    struct value top = reader_open(reader, bytes, length, "DeschedulerPolicy");
    if (!top.doc || !check_format(top)) {
        top.doc = NULL;
        return top;
    }
    top.name = "the policy";
    size_t errors = reader->errors;
    read_keys(top, policy_keys, draft);
    if (!draft->policy.namespace)
        draft->policy.keeps_last_replica = draft->policy.surge != SURGE_NEVER;

    /* A namespace whose profiles enable nothing asks to be left alone, and inherits no cure. */
    if (draft->policy.own_profiles && !profiles_reach(draft->policy.profiles, NULL)) {
        struct value extension = value_get(top, "respread");
        draft->cure_pod_affinity &= value_get(extension, "curePodAffinity").doc != NULL;
        draft->cure_preferred_pod_affinity &=
            value_get(extension, "curePreferredPodAffinity").doc != NULL;
    }
    profiles_apply_cures(reader->arena, draft);
    if (errors == reader->errors || reader->problems->strict)
        warn_of_idle_settings(top, &draft->policy);
    return top;
}
