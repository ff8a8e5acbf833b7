/* NodeResourcesFit and NodeResourcesBalancedAllocation. */
#include <math.h>

#include "plugins.h"
#include "respread/node_results.h"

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

void resources_keep_fitting(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    size_t count = (size_t)sched->node_count;
    EACH (need, info->demand->needs) {
        if (is_ignored(info->shape->profile, need->resource->name))
            continue;
        struct node_results *kept =
            sched_results(sched, need, sizeof *need, bitset_words(count) * sizeof(uint64_t));
        struct nodes unknown = sched_take_unknown(sched, kept);
        if (unknown.count == count)
            bitset_clear(kept->of, count);
        else
            EACH (node, unknown)
                bitset_remove(kept->of, *node);
        KEEP_IF(&unknown, node, fits(need, node));
        bitset_add_all(kept->of, unknown.items, unknown.count);
        nodes_keep(sched, nodes, kept->of);
    }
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
    const struct scheduler_profile *fit_profile; /* NULL for the score of balance */
    size_t count;
    struct scored items[MOST_SCORED_RESOURCES];
};

/* NodeResourcesFit counts default requests, and overlooks the incoming pod's pod-level ones. */
static void gather(struct sched *sched, const struct pod_info *info,
                   struct resource_weights resources, bool with_defaults, struct scoreds *out)
{
    out->fit_profile = with_defaults ? info->shape->profile : NULL;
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

static int64_t fit_score(const struct sched *sched, const struct scoreds *resources, int node)
{
    (void)sched;
    const struct scheduler_profile *profile = resources->fit_profile;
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

typedef int64_t node_score_fn(const struct sched *sched, const struct scoreds *resources, int node);

/* These scores go by each node alone, and are the same for all pods that request as much. */
static void score_each(struct sched *sched, const struct scoreds *resources, node_score_fn *score,
                       struct nodes nodes, int64_t *scores)
{
    size_t key_size = offsetof(struct scoreds, items) + resources->count * sizeof *resources->items;
    struct node_results *kept =
        sched_results(sched, resources, key_size, (size_t)sched->node_count * sizeof *scores);
    int64_t *of = kept->of;
    uint64_t *known = kept->known;
    for (size_t i = 0; i < nodes.count; i++) {
        int node = nodes.items[i];
        if (!bitset_has(known, node)) {
            of[node] = score(sched, resources, node);
            bitset_add(known, node);
        }
        scores[i] = of[node];
    }
}

bool resources_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                     int64_t *scores)
{
    struct scoreds resources;
    gather(sched, info, info->shape->profile->fit_resources, true, &resources);
    score_each(sched, &resources, fit_score, nodes, scores);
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

static int64_t balance_of(const struct sched *sched, const struct scoreds *resources, int node)
{
    int64_t with_pod = balance(resources, node, true);
    if (!sched->release.has[TRAIT_BALANCE_OF_CHANGE])
        return with_pod;
    return MAX_SCORE / 2 + (MAX_SCORE / 2 + with_pod - balance(resources, node, false)) / 2;
}

bool balance_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                   int64_t *scores)
{
    struct scoreds resources;
    bool applies = !sched->release.has[TRAIT_BALANCE_SKIPS];
    gather(sched, info, info->shape->profile->balance_resources, false, &resources);
    for (size_t i = 0; i < resources.count; i++)
        applies |= resources.items[i].request > 0;
    if (applies)
        score_each(sched, &resources, balance_of, nodes, scores);
    return applies;
}
