/* The args of LowNodeUtilization and HighNodeUtilization. */
#include <strings.h>

#include "policy_file.h"

#define AT(member) .field = offsetof(struct strategy_config, member)
#define PROMETHEUS_RESOURCE "MetricResource"
#define MOST_RESOURCES 100
#define NOT_GIVEN (-1.0)

struct thresholds VEC(struct threshold);

static void read_eviction_modes(struct value value, void *field)
{
    static const char *const modes[] = {"OnlyThresholdingResources", NULL};
    if (value_is(value, DOC_LIST))
        for (size_t i = 0; i < value_count(value); i++)
            *(bool *)field |= value_choice(value_item(value, i), modes) == 0;
}

static void read_metrics_server(struct value value, void *field)
{
    bool on = false;
    read_bool(value, &on);
    if (on)
        *(enum usage_source *)field = USAGE_KUBERNETES_METRICS;
}

static const struct key limit_keys[] = {
    {"node", read_int, AT(utilization.node_limit), RANGE(0, INT64_MAX)},
    {0},
};
static const struct key prometheus_keys[] = {{"query", read_text, AT(utilization.query)}, {0}};
static const struct key metrics_keys[] = {
    {.name = "source"},
    {"prometheus", read_map, .keys = prometheus_keys},
    {"metricsServer", read_metrics_server, AT(utilization.source)},
    {0},
};

/* The rows without a reader depend on one another, so utilization_check reads them. */
const struct key low_utilization_keys[] = {
    {"thresholds", .required = true},
    {"targetThresholds", .required = true},
    {"useDeviationThresholds", read_bool, AT(utilization.use_deviation)},
    {"numberOfNodes", read_int, AT(utilization.number_of_nodes), RANGE(INT32_MIN, INT32_MAX)},
    {"evictableNamespaces", read_namespaces, AT(namespaces)},
    {"evictionLimits", read_map, .keys = limit_keys},
    {"metricsUtilization", read_map, .keys = metrics_keys},
    TYPE_KEYS,
    {0},
};

const struct key high_utilization_keys[] = {
    {"thresholds", .required = true},
    {"numberOfNodes", read_int, AT(utilization.number_of_nodes), RANGE(INT32_MIN, INT32_MAX)},
    {"evictableNamespaces", read_namespaces, AT(namespaces)},
    {"evictionModes", read_eviction_modes, AT(utilization.only_thresholding_resources)},
    TYPE_KEYS,
    {0},
};

/* Any name may be an extended resource, but none differs from a standard one only in case. */
static const char *resource_name(struct value item)
{
    static const char *const standard[] = {
        "cpu", "memory", "pods", "ephemeral-storage", PROMETHEUS_RESOURCE, NULL};
    for (size_t i = 0; standard[i]; i++) {
        if (strcasecmp(standard[i], item.name) != 0)
            continue;
        if (!text_eq(standard[i], item.name))
            value_warning(item, "\"%s\" is read as %s", item.name, standard[i]);
        return standard[i];
    }
    if (!strchr(item.name, '/') && !text_starts(item.name, "hugepages-") &&
        !text_starts(item.name, "attachable-volumes-"))
        value_warning(item, "no node has a resource \"%.80s\", so it counts as 0%% used%s",
                      item.name, value_hint(item, item.name, standard));
    return arena_text(item.reader->arena, item.name);
}

static struct threshold *threshold_for(struct arena *arena, struct thresholds *all,
                                       const char *name)
{
    EACH (threshold, *all)
        if (text_eq(threshold->resource, name))
            return threshold;
    VEC_PUSH(arena, all, (struct threshold){name, NOT_GIVEN, NOT_GIVEN});
    return &all->items[all->count - 1];
}

static void read_percentages(struct value map, bool targets, struct thresholds *all)
{
    if (!map.doc || !value_is(map, DOC_MAP))
        return;
    if (value_count(map) > MOST_RESOURCES) {
        value_error(map, "%s names more than %d resources", map.name, MOST_RESOURCES);
        return;
    }
    for (size_t i = 0; i < value_count(map); i++) {
        struct value item = value_item(map, i);
        struct threshold *threshold = threshold_for(map.reader->arena, all, resource_name(item));
        double percent = 0;
        if (!value_number(item, &percent) || percent < 0 || percent > 100) {
            value_refuse(item, "a number from 0 to 100, without a % sign");
            percent = targets ? 100 : 0;
        }
        *(targets ? &threshold->target_percent : &threshold->low_percent) = percent;
    }
}

static void read_thresholds(struct value args, struct strategy_config *config)
{
    struct thresholds all = {0};
    struct value lows = value_get(args, "thresholds");
    struct value targets = value_get(args, "targetThresholds");
    bool has_targets = config->id == STRATEGY_LOW_UTILIZATION;
    read_percentages(lows, false, &all);
    if (has_targets)
        read_percentages(targets, true, &all);

    EACH (threshold, all) {
        if (!has_targets)
            threshold->target_percent = 100;
        else if (!value_count(lows) || !value_count(targets))
            continue;
        else if (threshold->low_percent < 0 || threshold->target_percent < 0)
            value_error(
                threshold->low_percent < 0 ? lows : targets,
                "thresholds and targetThresholds must name the same resources; add %.80s here",
                threshold->resource);
        else if (threshold->low_percent > threshold->target_percent &&
                 !config->utilization.use_deviation)
            value_error(value_get(targets, threshold->resource),
                        "the target for %.80s, %g, is below its threshold, %g", threshold->resource,
                        threshold->target_percent, threshold->low_percent);
    }
    config->utilization.thresholds.items = all.items;
    config->utilization.thresholds.count = all.count;
}

/* descheduler loads such a policy, and then fails the strategy in every cycle. */
static bool cannot_run(struct value where, const char *why, const char *hint)
{
    value_warning(where, "LowNodeUtilization will do nothing: %s%s", why, hint);
    return false;
}

static bool check_kubernetes_metrics(struct value metrics, const struct policy *policy,
                                     const struct utilization_args *args)
{
    if (value_get(metrics, "prometheus").doc)
        value_error(value_get(metrics, "prometheus"), "prometheus needs source: Prometheus");
    EACH (threshold, args->thresholds)
        if (!text_eq(threshold->resource, "cpu") && !text_eq(threshold->resource, "memory") &&
            !text_eq(threshold->resource, "pods"))
            return cannot_run(metrics, "KubernetesMetrics does not measure ", threshold->resource);
    return policy->kubernetes_metrics ||
           cannot_run(metrics, "the cluster's policy lacks ",
                      "metricsProviders: [{source: KubernetesMetrics}]");
}

static bool check_prometheus(struct value metrics, const struct policy *policy,
                             const struct utilization_args *args)
{
    if (text_empty(args->query))
        value_error(metrics, "source Prometheus needs prometheus: {query: ...}");
    EACH (threshold, args->thresholds)
        if (!text_eq(threshold->resource, PROMETHEUS_RESOURCE))
            value_error(metrics, "with source Prometheus, " PROMETHEUS_RESOURCE
                                 " must be the only key of thresholds and targetThresholds");
    return policy->prometheus_url ||
           cannot_run(metrics, "the cluster's policy lacks ",
                      "metricsProviders: [{source: Prometheus, prometheus: {url: ...}}]");
}

static bool check_source(struct value metrics, const struct policy *policy,
                         struct utilization_args *args)
{
    static const char *const sources[] = {"KubernetesMetrics", "Prometheus", NULL};
    struct value source = value_get(metrics, "source");
    if (source.doc && source.doc->type != DOC_SCALAR) {
        value_refuse(source, "a string");
        return false;
    }
    if (*value_text(source) && args->source != USAGE_REQUESTS)
        value_error(source, "write source or the deprecated metricsServer, not both");
    if (text_eq(value_text(source), sources[0]))
        args->source = USAGE_KUBERNETES_METRICS;
    if (text_eq(value_text(source), sources[1]))
        args->source = USAGE_PROMETHEUS;

    if (args->source == USAGE_REQUESTS)
        return cannot_run(source, "metricsUtilization names no known source",
                          value_hint(source, value_text(source), sources));
    return (args->source == USAGE_PROMETHEUS ? check_prometheus
                                             : check_kubernetes_metrics)(metrics, policy, args);
}

bool utilization_check(struct value args, const struct policy *policy,
                       struct strategy_config *config)
{
    read_thresholds(args, config);
    if (config->namespaces.include.count)
        value_error(value_get(value_get(args, "evictableNamespaces"), "include"),
                    "evictableNamespaces takes only exclude");
    struct value metrics = value_get(args, "metricsUtilization");
    return config->id != STRATEGY_LOW_UTILIZATION || !metrics.doc ||
           check_source(metrics, policy, &config->utilization);
}
