/* Which of kube-scheduler's plugins a profile runs, and with what weight. */
#include "respread/spelling.h"
#include "scheduler_file.h"

#define PREEMPTION "DefaultPreemption"

/* Plugins that are neither a filter nor a score that respread works out. */
static const char *const bystanders[] = {PREEMPTION,          "PrioritySort",
                                         "SchedulingGates",   "DefaultBinder",
                                         "EBSLimits",         "GCEPDLimits",
                                         "AzureDiskLimits",   "CinderLimits",
                                         "GangScheduling",    "TopologyPlacementGenerator",
                                         "PodGroupPodsCount", "DeferredPodScheduling"};
/* Plugins whose filter, or whose score, fails without what the step before it has worked out. */
static const char *const need_pre_filter[] = {"NodePorts",          "NodeResourcesFit",
                                              "VolumeRestrictions", "VolumeBinding",
                                              "PodTopologySpread",  "InterPodAffinity"};
static const char *const need_pre_score[] = {"TaintToleration", "PodTopologySpread",
                                             "InterPodAffinity"};

#define LISTS(array, text) texts_have((struct texts){array, COUNT_OF(array)}, text)

struct plugin {
    const char *name;
    int64_t weight;
};

struct point {
    struct LIST(struct plugin) enabled;
    struct LIST(struct plugin) disabled;
};

struct points {
    struct point multi_point;
    struct point pre_filter;
    struct point filter;
    struct point post_filter;
    struct point pre_score;
    struct point score;
    struct point other;
};

static struct spelling nearest_plugin(const char *name)
{
    struct spelling spelling = {.typed = name};
    for (enum filter filter = FILTER_NONE + 1; filter < FILTER_COUNT; filter++)
        spelling_offer(&spelling, filter_name(filter));
    for (enum score score = 0; score < SCORE_COUNT; score++)
        spelling_offer(&spelling, score_name(score));
    for (size_t i = 0; i < COUNT_OF(bystanders); i++)
        spelling_offer(&spelling, bystanders[i]);
    return spelling;
}

bool scheduler_plugin_is_known(const char *name)
{
    return name && text_eq(nearest_plugin(name).meant, name);
}

static const struct key plugin_keys[] = {
    {"name", read_text, offsetof(struct plugin, name), .required = true},
    {"weight", read_int, offsetof(struct plugin, weight), RANGE(0, INT32_MAX)},
    {0},
};

#define PLUGINS(member)                                                                            \
    read_list, offsetof(struct point, member), ITEMS(struct plugin, read_map), .keys = plugin_keys
#define POINT(member) read_map, offsetof(struct points, member), .keys = point_keys

static const struct key point_keys[] = {
    {"enabled", PLUGINS(enabled)},
    {"disabled", PLUGINS(disabled)},
    {0},
};

static const struct key points_keys[] = {
    {"multiPoint", POINT(multi_point)},
    {"preEnqueue", POINT(other)},
    {"queueSort", POINT(other)},
    {"preFilter", POINT(pre_filter)},
    {"filter", POINT(filter)},
    {"postFilter", POINT(post_filter)},
    {"preScore", POINT(pre_score)},
    {"score", POINT(score)},
    {"reserve", POINT(other)},
    {"permit", POINT(other)},
    {"preBind", POINT(other)},
    {"bind", POINT(other)},
    {"postBind", POINT(other)},
    {"placementGenerate", POINT(other)},
    {"placementScore", POINT(other)},
    {"podGroupPostFilter", POINT(other)},
    {0},
};

/* The plugin's weight after one point has had its say; 0 is off. Naming a plugin drops its default
 * weight: without a weight of its own it gets 1. */
static int64_t apply(const struct point *point, const char *name, int64_t weight)
{
    EACH (plugin, point->enabled)
        if (text_eq(plugin->name, name))
            return MAX(plugin->weight, 1);
    EACH (plugin, point->disabled)
        if (text_eq(plugin->name, name) || text_eq(plugin->name, "*"))
            return 0;
    return weight;
}

static int64_t weight_at(const struct points *points, const struct point *point, const char *name,
                         int64_t default_weight)
{
    return apply(point, name, apply(&points->multi_point, name, default_weight));
}

static void check_names(struct value list, bool enabled, struct scheduler_profile *profile)
{
    for (size_t i = 0; i < value_count(list); i++) {
        struct value name = value_get(value_item(list, i), "name");
        const char *text = value_text(name);
        if (!*text || scheduler_plugin_is_known(text) || (!enabled && text_eq(text, "*")))
            continue;
        const char *meant = nearest_plugin(text).meant;
        value_warning(name, "unknown plugin \"%.80s\"%s%s%s%s", text,
                      enabled ? ", so this profile's moves are no better than likely" : "",
                      meant ? "; did you mean " : "", meant ? meant : "", meant ? "?" : "");
        profile->inexact |= enabled;
    }
}

static void warn_of_half(struct value plugins, const char *name, const char *missing,
                         struct scheduler_profile *profile)
{
    value_warning(plugins,
                  "%s runs without its %s, so this profile's moves are no better than likely", name,
                  missing);
    profile->inexact = true;
}

void read_scheduler_plugins(struct value value, void *field)
{
    struct scheduler_profile *profile = field;
    struct points points = {0};
    read_known_keys(value, points_keys, &points);
    for (const struct key *key = points_keys; key->name; key++) {
        check_names(value_get(value_get(value, key->name), "enabled"), true, profile);
        check_names(value_get(value_get(value, key->name), "disabled"), false, profile);
    }

    for (enum filter filter = FILTER_NONE + 1; filter < FILTER_COUNT; filter++) {
        const char *name = filter_name(filter);
        profile->filters[filter] = weight_at(&points, &points.filter, name, 1);
        if (profile->filters[filter] && LISTS(need_pre_filter, name) &&
            !weight_at(&points, &points.pre_filter, name, 1))
            warn_of_half(value, name, "preFilter", profile);
    }
    for (enum score score = 0; score < SCORE_COUNT; score++) {
        const char *name = score_name(score);
        profile->weights[score] = weight_at(&points, &points.score, name, profile->weights[score]);
        if (profile->weights[score] && LISTS(need_pre_score, name) &&
            !weight_at(&points, &points.pre_score, name, 1))
            warn_of_half(value, name, "preScore", profile);
    }
    profile->preempts = weight_at(&points, &points.post_filter, PREEMPTION, 1);
}
