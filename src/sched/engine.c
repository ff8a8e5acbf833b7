/* Runs the filters and scores of a pod's profile, as kube-scheduler's scheduling cycle does. */
#include "plugins.h"

static const struct {
    filter_fn *run;
    why_fn *why;
} filters[FILTER_COUNT] = {
    [FILTER_UNSCHEDULABLE] = {unschedulable_filter, unschedulable_why},
    [FILTER_NODE_NAME] = {node_name_filter, node_name_why},
    [FILTER_TAINTS] = {taints_filter, taints_why},
    [FILTER_NODE_AFFINITY] = {node_affinity_filter, node_affinity_why},
    [FILTER_PORTS] = {ports_filter, ports_why},
    [FILTER_RESOURCES] = {resources_filter, resources_why},
    [FILTER_VOLUME_RESTRICTIONS] = {volume_restrictions_filter, volume_restrictions_why},
    [FILTER_VOLUME_LIMITS] = {volume_limits_filter, volume_limits_why},
    [FILTER_VOLUME_BINDING] = {volume_binding_filter, volume_binding_why},
    [FILTER_VOLUME_ZONE] = {volume_zone_filter, volume_zone_why},
    [FILTER_SPREAD] = {spread_filter, spread_why},
    [FILTER_POD_AFFINITY] = {pod_affinity_filter, pod_affinity_why},
    [FILTER_DEVICES] = {devices_filter, devices_why},
    [FILTER_DECLARED_FEATURES] = {declared_features_filter, declared_features_why},
};

static score_fn *const scores[SCORE_COUNT] = {
    [SCORE_TAINTS] = taints_score,       [SCORE_NODE_AFFINITY] = node_affinity_score,
    [SCORE_RESOURCES] = resources_score, [SCORE_BALANCE] = balance_score,
    [SCORE_SPREAD] = spread_score,       [SCORE_POD_AFFINITY] = pod_affinity_score,
    [SCORE_IMAGES] = images_score,       [SCORE_VOLUMES] = volume_binding_score,
};

static enum filter first_failure(struct sched *sched, const struct pod_info *info, int node,
                                 unsigned skipped)
{
    struct nodes one = {&node, 1};
    for (enum filter filter = FILTER_NONE + 1; filter < FILTER_COUNT; filter++) {
        if (!info->shape->profile->filters[filter] || skipped & 1U << filter)
            continue;
        filters[filter].run(sched, info, &one);
        if (!one.count)
            return filter;
    }
    return FILTER_NONE;
}

void engine_keep_passing(struct sched *sched, const struct pod_info *info, struct nodes *nodes,
                         unsigned skipped)
{
    for (enum filter filter = FILTER_NONE + 1; filter < FILTER_COUNT && nodes->count; filter++)
        if (info->shape->profile->filters[filter] && !(skipped & 1U << filter))
            filters[filter].run(sched, info, nodes);
}

static bool outranks(const struct pod_info *nominee, const struct pod_info *info)
{
    return nominee != info && nominee->presence == PRESENCE_ABSENT &&
           pod_priority(nominee->pod->spec) >= pod_priority(info->pod->spec);
}

/* Places the pods that wait for this node and go before `info`. False if there are none. */
static bool seat_nominees(struct sched *sched, const struct pod_info *info, int node)
{
    bool any = false;
    EACH_POINTER (nominee, sched->nominated) {
        if (nominee->pod->nominated_node == sched->node_infos[node].node->meta.name &&
            outranks(nominee, info)) {
            pod_info_suppose(sched, nominee, node, PRESENCE_LIVE);
            any = true;
        }
    }
    return any;
}

static enum filter failure_beside_nominees(struct sched *sched, const struct pod_info *info,
                                           int node, unsigned skipped)
{
    size_t checkpoint = sched_checkpoint(sched);
    enum filter failed =
        seat_nominees(sched, info, node) ? first_failure(sched, info, node, skipped) : FILTER_NONE;
    sched_undo(sched, checkpoint);
    return failed;
}

enum filter sched_check(struct sched *sched, const struct pod_info *info, int node,
                        unsigned skipped)
{
    enum filter failed = first_failure(sched, info, node, skipped);
    return failed ? failed : failure_beside_nominees(sched, info, node, skipped);
}

void sched_why(struct sched *sched, const struct pod_info *info, int node, enum filter filter,
               struct buffer *out)
{
    if (filter == FILTER_NONE)
        return;
    size_t checkpoint = sched_checkpoint(sched);
    bool passes_alone = first_failure(sched, info, node, ~(1U << filter)) == FILTER_NONE;
    bool by_nominees = passes_alone && seat_nominees(sched, info, node);
    filters[filter].why(sched, info, node, out);
    buffer_add_text(out, by_nominees ? ", once the pods nominated for it arrive" : "");
    sched_undo(sched, checkpoint);
}

static void drop_nominated(struct sched *sched, const struct pod_info *info, struct nodes *nodes,
                           enum filter *verdicts)
{
    EACH_POINTER (nominee, sched->nominated) {
        int wanted = sched_node_index(sched, nominee->pod->nominated_node);
        if (!nodes->count || !outranks(nominee, info))
            continue;
        enum filter failed = failure_beside_nominees(sched, info, wanted, 0);
        if (!failed)
            continue;
        KEEP_IF(nodes, node, node != wanted);
        if (verdicts && !verdicts[wanted])
            verdicts[wanted] = failed;
    }
}

/* `wanted` is a mask of 1 << filter. */
static void run_filters(struct sched *sched, const struct pod_info *info, unsigned wanted,
                        struct nodes *nodes)
{
    for (enum filter filter = FILTER_NONE + 1; filter < FILTER_COUNT && nodes->count; filter++)
        if (wanted & 1U << filter && info->shape->profile->filters[filter])
            filters[filter].run(sched, info, nodes);
}

/* The filters for room go last, since they cost the most for each node and drop the fewest. */
static void keep_feasible(struct sched *sched, const struct pod_info *info, struct nodes *nodes,
                          filter_fn *by_resources, uint64_t *crowded)
{
    run_filters(sched, info, ~FILTERS_FOR_ROOM, nodes);
    struct nodes before = {sched->before_filter, crowded ? nodes->count : 0};
    memcpy(before.items, nodes->items, before.count * sizeof *before.items);
    if (info->shape->profile->filters[FILTER_RESOURCES])
        by_resources(sched, info, nodes);
    run_filters(sched, info, FILTERS_FOR_ROOM & ~(1U << FILTER_RESOURCES), nodes);
    drop_nominated(sched, info, nodes, NULL);
    for (size_t i = 0, kept = 0; before.count > nodes->count && i < before.count; i++) {
        if (kept < nodes->count && nodes->items[kept] == before.items[i])
            kept++;
        else
            bitset_add(crowded, before.items[i]);
    }
}

static struct nodes every_node(struct sched *sched)
{
    memcpy(sched->feasible, sched->order.items, sched->order.count * sizeof *sched->feasible);
    return (struct nodes){sched->feasible, sched->order.count};
}

struct nodes sched_feasible(struct sched *sched, const struct pod_info *info, uint64_t *crowded)
{
    struct nodes nodes = every_node(sched);
    keep_feasible(sched, info, &nodes, resources_keep_fitting, crowded);
    return nodes;
}

struct nodes sched_filter(struct sched *sched, const struct pod_info *info, enum filter *verdicts)
{
    if (!verdicts)
        return sched_feasible(sched, info, NULL);
    struct nodes nodes = every_node(sched);
    memset(verdicts, 0, nodes.count * sizeof *verdicts);
    for (enum filter filter = FILTER_NONE + 1; filter < FILTER_COUNT; filter++) {
        struct nodes before = {sched->before_filter, nodes.count};
        memcpy(before.items, nodes.items, before.count * sizeof *before.items);
        run_filters(sched, info, 1U << filter, &nodes);
        if (nodes.count == before.count)
            continue;
        EACH (node, before)
            verdicts[*node] = filter;
        EACH (node, nodes)
            verdicts[*node] = FILTER_NONE;
    }
    drop_nominated(sched, info, &nodes, verdicts);
    return nodes;
}

static void score_by(struct sched *sched, const struct pod_info *info, const int64_t *weights,
                     struct nodes nodes, int64_t *totals, int64_t (*parts)[SCORE_COUNT])
{
    if (!nodes.count)
        return;
    memset(totals, 0, nodes.count * sizeof *totals);
    if (parts)
        memset(parts, 0, nodes.count * sizeof *parts);
    bool zeroed = false;
    for (enum score score = 0; score < SCORE_COUNT; score++) {
        int64_t weight = weights[score], *raw = sched->raw_scores;
        if (!weight)
            continue;
        if (!zeroed)
            memset(raw, 0, nodes.count * sizeof *raw);
        zeroed = !scores[score](sched, info, nodes, raw);
        if (zeroed)
            continue;
        for (size_t i = 0; i < nodes.count; i++)
            totals[i] += weight * raw[i];
        for (size_t i = 0; parts && i < nodes.count; i++)
            parts[i][score] = weight * raw[i];
    }
}

void sched_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                 int64_t *totals, int64_t (*parts)[SCORE_COUNT])
{
    score_by(sched, info, info->shape->profile->weights, nodes, totals, parts);
}

void sched_score_preferences(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                             int64_t *totals)
{
    const int64_t *usual = scheduler_default_profile()->weights;
    const int64_t weights[SCORE_COUNT] = {[SCORE_TAINTS] =
                                              sched->any_soft_taint ? usual[SCORE_TAINTS] : 0,
                                          [SCORE_NODE_AFFINITY] = usual[SCORE_NODE_AFFINITY],
                                          [SCORE_SPREAD] = usual[SCORE_SPREAD],
                                          [SCORE_POD_AFFINITY] = usual[SCORE_POD_AFFINITY]};
    score_by(sched, info, weights, nodes, totals, NULL);
}

size_t sched_sample_size(const struct sched *sched, const struct pod_info *info)
{
    enum {
        FEWEST_NODES = 100,
        LEAST_PERCENT = 5
    };
    int64_t nodes = sched->node_count, percent = info->shape->profile->percentage_of_nodes;
    if (!percent)
        percent = MAX(LEAST_PERCENT, 50 - nodes / 125);
    return (size_t)MIN(nodes, MAX(FEWEST_NODES, nodes * percent / 100));
}

void sched_limit_search(struct sched *sched, size_t sample, int candidates)
{
    sched->most_sampled = sample;
    sched->most_candidates = candidates;
}

/* Walks the order from where the last search stopped, until enough nodes are found. */
static struct nodes next_sample(struct sched *sched, const struct pod_info *info)
{
    size_t wanted = sched_sample_size(sched, info), total = sched->order.count, walked = 0;
    if (sched->most_sampled)
        wanted = MIN(wanted, sched->most_sampled);
    struct nodes found = {sched->feasible, 0};
    while (found.count < wanted && walked < total) {
        /* Batches grow, since each costs a filter's preparations again. */
        struct nodes batch = {found.items + found.count, MIN(MAX(wanted, walked), total - walked)};
        for (size_t i = 0, at = (sched->position.next_start + walked) % total; i < batch.count;
             i++) {
            batch.items[i] = sched->order.items[at];
            at = at + 1 < total ? at + 1 : 0;
        }
        walked += batch.count;
        keep_feasible(sched, info, &batch, resources_filter, NULL);
        found.count += batch.count;
    }
    if (found.count > wanted) {
        found.count = wanted;
        while (sched->order.items[(sched->position.next_start + walked - 1) % total] !=
               found.items[wanted - 1])
            walked--;
    }
    sched->position.next_start = total ? (sched->position.next_start + walked) % total : 0;
    return found;
}

int sched_pick(struct sched *sched, const struct pod_info *info)
{
    int nominated = sched_node_index(sched, info->pod->nominated_node);
    if (nominated != NO_NODE && sched_check(sched, info, nominated, 0) == FILTER_NONE)
        return nominated;

    struct nodes nodes = next_sample(sched, info);
    int64_t *totals = sched->pick_totals;
    size_t best = 0;
    sched_score(sched, info, nodes, totals, NULL);
    for (size_t i = 1; i < nodes.count; i++)
        if (totals[i] > totals[best] ||
            (totals[i] == totals[best] && nodes.items[i] < nodes.items[best]))
            best = i;
    return nodes.count ? nodes.items[best] : NO_NODE;
}
