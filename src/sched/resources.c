/* NodeResourcesFit and NodeResourcesBalancedAllocation. */
#include <math.h>

#include "plugins.h"

enum {
    MOST_SCORED_RESOURCES = 32
};

static bool is_ignored(const struct scheduler_profile *profile, const char *resource)
{
    if (!profile->ignored_resources.count && !profile->ignored_resource_groups.count)
        return false;
    const char *slash = strchr(resource, '/');
    if (!slash || strstr(resource, "kubernetes.io/"))
        return false;
    EACH (group, profile->ignored_resource_groups)
        if (strlen(*group) == (size_t)(slash - resource) && text_starts(resource, *group))
            return true;
    return texts_have(profile->ignored_resources, resource);
}

static bool fits(const struct need *need, int node)
{
    return need->resource->requested[node] <= need->resource->allocatable[node] - need->amount;
}

void resources_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    (void)sched;
    EACH (need, info->demand->needs)
        if (!is_ignored(info->shape->profile, need->resource->name))
            KEEP_IF(nodes, node, fits(need, node));
}

void resources_why(struct sched *sched, const struct pod_info *info, int node, struct buffer *out)
{
    (void)sched;
    const char *lead = "not enough ";
    EACH (need, info->demand->needs) {
        const char *name = need->resource->name;
        if (!fits(need, node) && !is_ignored(info->shape->profile, name)) {
            buffer_printf(out, "%s%s", lead, text_eq(name, "pods") ? "pod slots" : name);
            lead = " or ";
        }
    }
}

/* One resource as a score sees it. */
struct scored {
    const int64_t *allocatable;
    const int64_t *requested;
    int64_t request;
    int64_t weight;
};

struct scoreds {
    struct scored items[MOST_SCORED_RESOURCES];
    size_t count;
};

/* NodeResourcesFit counts default requests, and overlooks the incoming pod's pod-level ones. */
static void gather(struct sched *sched, const struct pod_info *info,
                   struct resource_weights resources, bool with_defaults, struct scoreds *out)
{
    out->count = 0;
    EACH (weighed, resources) {
        const struct resource *resource = sched_resource(sched, weighed->name);
        struct scored scored = {resource->allocatable, resource->requested,
                                demand_of(info->demand, resource), weighed->weight};
        if (with_defaults) {
            unsigned view = demand_view(sched) | REQUEST_WITH_DEFAULTS | REQUEST_CONTAINERS_ONLY;
            scored.request =
                resource_units(resource->name, pod_request(info->pod, resource->name, view));
            scored.requested = resource == sched->cpu      ? sched->score_cpu_milli
                               : resource == sched->memory ? sched->score_memory_bytes
                                                           : resource->requested;
        }
        bool always = resource == sched->cpu || resource == sched->memory ||
                      text_eq(resource->name, "ephemeral-storage");
        if ((always || scored.request) && !text_eq(resource->name, "pods") &&
            out->count < MOST_SCORED_RESOURCES)
            out->items[out->count++] = scored;
    }
}

/* The broken line through the profile's points, whose scores run to 10. */
static int64_t shape_score(const struct scheduler_profile *profile, int64_t percent)
{
    const int64_t scale = MAX_SCORE / 10;
    const struct ratio_point *last = NULL;
    EACH (point, profile->ratio_shape) {
        if (percent <= point->utilization && !last)
            return point->score * scale;
        if (percent <= point->utilization)
            return last->score * scale + (point->score - last->score) * scale *
                                             (percent - last->utilization) /
                                             (point->utilization - last->utilization);
        last = point;
    }
    return last ? last->score * scale : 0;
}

static int64_t fit_score(const struct scheduler_profile *profile, const struct scoreds *resources,
                         int node)
{
    enum fit_strategy strategy = profile->fit_strategy;
    int64_t sum = 0, weights = 0;
    for (const struct scored *each = resources->items; each < resources->items + resources->count;
         each++) {
        int64_t allocatable = each->allocatable[node];
        if (!allocatable)
            continue;
        int64_t used =
            MAX(0, MIN(each->requested[node], allocatable - each->request) + each->request);
        int64_t score =
            (strategy == FIT_LEAST_ALLOCATED ? allocatable - used : used) * MAX_SCORE / allocatable;
        if (strategy == FIT_CAPACITY_RATIO && !(score = shape_score(profile, score)))
            continue;
        sum += score * each->weight;
        weights += each->weight;
    }
    if (!weights)
        return 0;
    return strategy == FIT_CAPACITY_RATIO ? (int64_t)round((double)sum / (double)weights)
                                          : sum / weights;
}

bool resources_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                     int64_t *scores)
{
    const struct scheduler_profile *profile = info->shape->profile;
    struct scoreds resources;
    gather(sched, info, profile->fit_resources, true, &resources);
    for (size_t i = 0; i < nodes.count; i++)
        scores[i] = fit_score(profile, &resources, nodes.items[i]);
    return true;
}

static double imbalance(const struct scoreds *resources, int node, bool with_pod)
{
    double shares[MOST_SCORED_RESOURCES], total = 0, squares = 0;
    size_t count = 0;
    for (const struct scored *each = resources->items; each < resources->items + resources->count;
         each++) {
        if (!each->allocatable[node])
            continue;
        double share = (double)quantity_add(each->requested[node], with_pod ? each->request : 0) /
                       (double)each->allocatable[node];
        total += shares[count++] = MIN(share, 1);
    }
    if (count <= 2)
        return count == 2 ? fabs((shares[0] - shares[1]) / 2) : 0;
    double mean = total / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (shares[i] - mean) * (shares[i] - mean);
    return sqrt(squares / (double)count);
}

static int64_t balance(const struct scoreds *resources, int node, bool with_pod)
{
    return (int64_t)((1 - imbalance(resources, node, with_pod)) * MAX_SCORE);
}

bool balance_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                   int64_t *scores)
{
    struct scoreds resources;
    bool applies = !sched->release.has[TRAIT_BALANCE_SKIPS];
    gather(sched, info, info->shape->profile->balance_resources, false, &resources);
    for (size_t i = 0; i < resources.count; i++)
        applies |= resources.items[i].request > 0;
    for (size_t i = 0; applies && i < nodes.count; i++) {
        scores[i] = balance(&resources, nodes.items[i], true);
        if (sched->release.has[TRAIT_BALANCE_OF_CHANGE]) {
            int64_t change = scores[i] - balance(&resources, nodes.items[i], false);
            scores[i] = MAX_SCORE / 2 + (MAX_SCORE / 2 + change) / 2;
        }
    }
    return applies;
}
