/* Settings as they were understood, for people to check against what they meant. */
#include <inttypes.h>

#include "policy_file.h"
#include "respread/clock.h"

struct details {
    struct arena *arena;
    struct VEC(struct label) rows;
    struct buffer value; /* of the row in the making */
};

/* Where to write the next of a row's several values. */
static struct buffer *next_value(struct details *details)
{
    buffer_add_text(&details->value, details->value.length ? ", " : "");
    return &details->value;
}

/* Ends a row, and keeps it if it has a value. */
static void end_row(struct details *details, const char *key)
{
    if (details->value.length)
        VEC_PUSH(details->arena, &details->rows,
                 (struct label){key, buffer_finish(&details->value, details->arena)});
}

static struct labels finish(struct details *details)
{
    buffer_free(&details->value);
    return (struct labels){details->rows.items, details->rows.count};
}

static void add_text(struct details *details, const char *key, const char *text)
{
    buffer_add_text(&details->value, text ? text : "");
    end_row(details, key);
}

static void add_switch(struct details *details, const char *key, bool on)
{
    add_text(details, key, on ? "true" : NULL);
}

static void add_number(struct details *details, const char *key, int64_t number, int64_t unset)
{
    if (number != unset)
        buffer_printf(&details->value, "%" PRId64, number);
    end_row(details, key);
}

static void add_duration(struct details *details, const char *key, int64_t ms)
{
    add_text(details, key, clock_duration(ms).text);
}

static void add_texts(struct details *details, const char *key, struct texts texts)
{
    EACH (text, texts)
        buffer_add_text(next_value(details), *text);
    end_row(details, key);
}

static void add_selector(struct details *details, const char *key, const struct selector *selector)
{
    if (selector && !selector_is_empty(selector))
        selector_describe(selector, &details->value);
    end_row(details, key);
}

static void add_constraints(struct details *details, const char *key, struct spread_constraints all)
{
    EACH (constraint, all)
        buffer_printf(next_value(details), "%s maxSkew %" PRId64 " (%s)", constraint->topology_key,
                      constraint->max_skew,
                      constraint->when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE ? "DoNotSchedule"
                                                                               : "ScheduleAnyway");
    end_row(details, key);
}

struct labels policy_details(const struct policy *policy, struct arena *arena)
{
    struct details details = {.arena = arena};
    add_selector(&details, "nodeSelector", policy->node_selector);
    add_number(&details, "gracePeriodSeconds", policy->grace_seconds, UNSET);
    add_switch(&details, "evictionFailureEventNotification", policy->failure_events);
    if (policy->kubernetes_metrics)
        buffer_add_text(next_value(&details), "KubernetesMetrics");
    if (policy->prometheus_url)
        buffer_add_text(next_value(&details), "Prometheus");
    end_row(&details, "metricsProviders");
    add_texts(&details, "ignoreLocalVolumes", policy->ignore_local_volumes);
    EACH (window, policy->windows)
        window_describe(window, next_value(&details));
    end_row(&details, "windows");
    add_constraints(&details, "assumedConstraints", policy->assumed_constraints);
    add_duration(&details, "minReadyTime", policy->min_ready_ms);
    add_duration(&details, "quietTime", policy->quiet_ms);
    add_text(&details, "preflight", policy->preflight ? "true" : "false");
    if (policy->steering == STEERING_TAINTS)
        add_number(&details, "maxSteeredNodes", policy->max_steered_nodes, UNSET);
    if (policy->room_for_pending)
        add_duration(&details, "minPendingTime", policy->min_pending_ms);
    if (policy->room_for_pending || policy->room_for_cures)
        add_number(&details, "maxMovesForRoom", policy->max_moves_for_room, UNSET);
    add_number(&details, "nodePrices", (int64_t)policy->node_prices.count, 0);
    add_text(&details, "keepRoomForLossOf", policy->keep_room_for_loss_of);
    return finish(&details);
}

struct labels evictor_details(const struct evictor *evictor, struct arena *arena)
{
    struct details details = {.arena = arena};
    for (unsigned bit = 1; bit <= evictor->protections; bit <<= 1)
        if (evictor->protections & bit)
            buffer_add_text(next_value(&details), protection_name((enum protection)bit));
    add_text(&details, "podProtections", evictor->protections ? NULL : "none");
    add_texts(&details, "protectedStorageClasses", evictor->protected_storage_classes);
    add_number(&details, "priorityThreshold", evictor->priority_threshold,
               SYSTEM_CRITICAL_PRIORITY);
    add_text(&details, "priorityThreshold", evictor->priority_class);
    add_number(&details, "minReplicas", evictor->min_replicas, 0);
    add_text(&details, "minPodAge",
             evictor->min_pod_age_ms != UNSET ? clock_duration(evictor->min_pod_age_ms).text
                                              : NULL);
    add_text(&details, "noEvictionPolicy", evictor->no_eviction_mandatory ? "Mandatory" : NULL);
    add_selector(&details, "labelSelector", evictor->label_selector);
    add_selector(&details, "namespaceLabelSelector", evictor->namespace_selector);
    add_switch(&details, "nodeFit", evictor->node_fit);
    add_selector(&details, "nodeSelector", evictor->node_selector);
    return finish(&details);
}

static void add_spread(struct details *details, const struct strategy_config *strategy)
{
    if (strategy->spread.hard)
        buffer_add_text(next_value(details), "DoNotSchedule");
    if (strategy->spread.soft)
        buffer_add_text(next_value(details), "ScheduleAnyway");
    end_row(details, "constraints");
}

static void add_taints(struct details *details, const struct strategy_config *strategy)
{
    add_switch(details, "includePreferNoSchedule", strategy->taints.include_prefer_no_schedule);
    add_texts(details, "includedTaints", strategy->taints.taints.include);
    add_texts(details, "excludedTaints", strategy->taints.taints.exclude);
}

static void add_node_affinity(struct details *details, const struct strategy_config *strategy)
{
    if (strategy->node_affinity.required)
        buffer_add_text(next_value(details), "required");
    if (strategy->node_affinity.preferred)
        buffer_add_text(next_value(details), "preferred");
    add_text(details, "nodeAffinityType", details->value.length ? NULL : "none");
}

static void add_utilization(struct details *details, const struct strategy_config *strategy)
{
    static const char *const sources[] = {[USAGE_REQUESTS] = "requests",
                                          [USAGE_KUBERNETES_METRICS] = "KubernetesMetrics",
                                          [USAGE_PROMETHEUS] = "Prometheus"};
    const struct utilization_args *args = &strategy->utilization;
    EACH (each, args->thresholds)
        buffer_printf(next_value(details), "%s %g%%", each->resource, each->low_percent);
    end_row(details, "thresholds");
    EACH (each, args->thresholds)
        if (strategy->id == STRATEGY_LOW_UTILIZATION)
            buffer_printf(next_value(details), "%s %g%%", each->resource, each->target_percent);
    end_row(details, "targetThresholds");
    add_switch(details, "useDeviationThresholds", args->use_deviation);
    add_number(details, "numberOfNodes", args->number_of_nodes, 0);
    add_number(details, "evictionLimits.node", args->node_limit, NO_LIMIT);
    add_text(details, "evictionModes",
             args->only_thresholding_resources ? "OnlyThresholdingResources" : NULL);
    add_text(details, "source", sources[args->source]);
    add_text(details, "query", args->query);
}

static void add_restart(struct details *details, const struct strategy_config *strategy)
{
    const struct restart_args *args = &strategy->restart;
    bool failed = strategy->id == STRATEGY_FAILED_PODS;
    add_number(details, failed ? "minPodLifetimeSeconds" : "maxPodLifeTimeSeconds",
               args->age_seconds, UNSET);
    add_number(details, "podRestartThreshold", args->restart_threshold, 0);
    add_texts(details, failed ? "reasons" : "states", args->states);
    EACH (each, args->conditions) {
        buffer_printf(next_value(details), "%s=%s", *each->type ? each->type : "*",
                      *each->status ? each->status : "*");
        if (*each->reason)
            buffer_printf(&details->value, " (%s)", each->reason);
        if (each->min_age_seconds != UNSET)
            buffer_printf(&details->value, " for %" PRId64 "s", each->min_age_seconds);
    }
    end_row(details, "conditions");
    EACH (code, args->exit_codes)
        buffer_printf(next_value(details), "%" PRId64, *code);
    end_row(details, "exitCodes");
    add_switch(details, "includingInitContainers", args->include_init_containers);
    add_switch(details, "includingEphemeralContainers", args->include_ephemeral_containers);
}

struct labels strategy_details(const struct strategy_config *strategy, struct arena *arena)
{
    static void (*const add_args[STRATEGY_COUNT])(struct details *,
                                                  const struct strategy_config *) = {
        [STRATEGY_TOPOLOGY_SPREAD] = add_spread,       [STRATEGY_NODE_TAINTS] = add_taints,
        [STRATEGY_NODE_AFFINITY] = add_node_affinity,  [STRATEGY_LOW_UTILIZATION] = add_utilization,
        [STRATEGY_HIGH_UTILIZATION] = add_utilization, [STRATEGY_TOO_MANY_RESTARTS] = add_restart,
        [STRATEGY_POD_LIFETIME] = add_restart,         [STRATEGY_FAILED_PODS] = add_restart,
    };
    struct details details = {.arena = arena};
    if (add_args[strategy->id])
        add_args[strategy->id](&details, strategy);
    add_texts(&details, "namespaces.include", strategy->namespaces.include);
    add_texts(&details, "namespaces.exclude", strategy->namespaces.exclude);
    add_texts(&details, "ownerKinds.include", strategy->owner_kinds.include);
    add_texts(&details, "ownerKinds.exclude", strategy->owner_kinds.exclude);
    add_selector(&details, "labelSelector", strategy->label_selector);
    return finish(&details);
}

static void add_scores(struct details *details, const struct scheduler_profile *profile)
{
    for (enum score score = 0; score < SCORE_COUNT; score++)
        if (profile->weights[score])
            buffer_printf(next_value(details), "%s %" PRId64, score_name(score),
                          profile->weights[score]);
    add_text(details, "scores", details->value.length ? NULL : "none");
    add_text(details, "scoringStrategy", fit_strategy_name(profile->fit_strategy));
    EACH (resource, profile->fit_resources)
        buffer_printf(next_value(details), "%s %" PRId64, resource->name, resource->weight);
    end_row(details, "resources");
}

struct labels scheduler_details(const struct scheduler_profile *profile, struct arena *arena)
{
    struct details details = {.arena = arena};
    for (enum filter filter = FILTER_NONE + 1; filter < FILTER_COUNT; filter++)
        if (!profile->filters[filter])
            buffer_add_text(next_value(&details), filter_name(filter));
    end_row(&details, "disabledFilters");
    if (profile->scores_unknown)
        add_text(&details, "scores", "unknown");
    else
        add_scores(&details, profile);
    add_texts(&details, "ignoredResources", profile->ignored_resources);
    add_texts(&details, "ignoredResourceGroups", profile->ignored_resource_groups);
    add_text(&details, "defaultingType", profile->system_defaults ? "System" : "List");
    add_constraints(&details, "defaultConstraints", profile->default_constraints);
    add_switch(&details, "addedAffinity",
               profile->added_affinity || profile->added_preferences.count);
    add_number(&details, "percentageOfNodesToScore", profile->percentage_of_nodes, 0);
    add_text(&details, "preemption", profile->preempts ? NULL : "off");
    add_text(&details, "certainty", profile->inexact ? "no better than likely" : NULL);
    return finish(&details);
}
