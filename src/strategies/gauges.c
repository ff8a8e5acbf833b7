#include "gauges.h"

#include "peers.h"

/* What the rule remembers for the cycle. */
struct memory {
    struct map by_name; /* node to gauge */
    const struct usage *usage;
    size_t relocations_seen;
    bool active;
};

static int64_t sample_of(const struct rule *rule, const struct usage_sample *sample,
                         size_t threshold)
{
    const struct utilization_args *args = &rule->config->utilization;
    if (args->source == USAGE_PROMETHEUS)
        return sample->percent;
    return text_eq(args->thresholds.items[threshold].resource, "cpu") ? sample->cpu_milli
                                                                      : sample->memory_bytes;
}

/* metrics.k8s.io does not count pods. */
static bool is_measured(const struct rule *rule, size_t threshold)
{
    const struct utilization_args *args = &rule->config->utilization;
    return args->source != USAGE_REQUESTS &&
           !text_eq(args->thresholds.items[threshold].resource, "pods");
}

/* The pod's part of a measured figure; -1 if there is none. */
static int64_t measured_part(const struct rule *rule, const struct pod *pod, size_t threshold)
{
    const struct memory *memory = rule->memory;
    if (rule->config->utilization.source == USAGE_PROMETHEUS) {
        const struct gauge *gauge =
            text_empty(pod->node_name) ? NULL : map_get_text(&memory->by_name, pod->node_name);
        return gauge ? gauge->even_part : 0;
    }
    /* A replacement goes by the name of the pod that it replaces, and is taken to use as much. */
    struct buffer key = {0};
    buffer_printf(&key, "%s/%s", pod->meta.namespace, pod->meta.name);
    const struct usage_sample *sample =
        memory->usage ? map_get_text(&memory->usage->pods, key.bytes) : NULL;
    buffer_free(&key);
    return sample ? sample_of(rule, sample, threshold) : -1;
}

/* The figures are from the start of the cycle, so each move since takes its pod's part along. */
static void allow_for_moves(const struct rule *rule)
{
    struct memory *memory = rule->memory;
    while (memory->relocations_seen < rule->relocations->count) {
        struct relocation move = rule->relocations->items[memory->relocations_seen++];
        struct gauge *from = map_get_text(&memory->by_name, move.pod->node_name),
                     *to = move.to ? map_get_text(&memory->by_name, move.to) : NULL;
        for (size_t i = 0;
             !pod_is_finished(move.pod) && i < rule->config->utilization.thresholds.count; i++) {
            int64_t part = MAX(0, measured_part(rule, move.pod, i));
            if (from)
                from->measured[i] -= MIN(part, from->measured[i]);
            if (to)
                to->measured[i] = quantity_add(to->measured[i], part);
        }
    }
}

int64_t gauges_usage(const struct rule *rule, int node, size_t threshold)
{
    const struct gauges *gauges = rule->state;
    if (!is_measured(rule, threshold))
        return gauges->resources[threshold]->live[node];
    allow_for_moves(rule);
    return gauges->of[node]->measured[threshold];
}

int64_t gauges_pod_usage(const struct rule *rule, const struct pod_info *pod, size_t threshold)
{
    const struct gauges *gauges = rule->state;
    return is_measured(rule, threshold) ? measured_part(rule, pod->pod, threshold)
                                        : demand_of(pod->demand, gauges->resources[threshold]);
}

/* Why the rule has no figures to go by, or NULL. */
static const char *find_usage(struct rule *rule, struct memory *memory)
{
    const struct utilization_args *args = &rule->config->utilization;
    if (args->source == USAGE_REQUESTS)
        return NULL;
    EACH (usage, rule->usages)
        if (usage->source == args->source &&
            (args->source != USAGE_PROMETHEUS || text_eq(usage->query, args->query)))
            memory->usage = usage;
    if (!memory->usage)
        return "no measured utilization is at hand";
    if (memory->usage->failure)
        return memory->usage->failure;
    EACH (threshold, args->thresholds) {
        const char *resource = threshold->resource;
        if (args->source == USAGE_KUBERNETES_METRICS && !text_eq(resource, "cpu") &&
            !text_eq(resource, "memory") && !text_eq(resource, "pods"))
            return arena_printf(rule->cycle_arena, "metrics.k8s.io does not measure %s", resource);
    }
    for (int node = 0; node < sched_node_count(rule->sched); node++) {
        const char *name = sched_node(rule->sched, node)->meta.name;
        if (bitset_has(rule->nodes, node) && !map_get_text(&memory->usage->nodes, name))
            return arena_printf(rule->cycle_arena, "no utilization was measured for node %s", name);
    }
    return NULL;
}

static struct gauge *new_gauge(struct rule *rule, int node)
{
    const struct utilization_args *args = &rule->config->utilization;
    const struct gauges *gauges = rule->state;
    struct memory *memory = rule->memory;
    const char *name = sched_node(rule->sched, node)->meta.name;
    const struct usage_sample *sample =
        memory->usage ? map_get_text(&memory->usage->nodes, name) : NULL;
    size_t count = args->thresholds.count;

    struct gauge *gauge = *map_slot_text(&memory->by_name, name) =
        ARENA_NEW(rule->cycle_arena, struct gauge);
    gauge->was_empty = node_is_empty(rule->sched, node);
    gauge->scale = ARENA_ARRAY(rule->cycle_arena, int64_t, count);
    gauge->ceiling = ARENA_ARRAY(rule->cycle_arena, int64_t, count);
    gauge->measured = sample ? ARENA_ARRAY(rule->cycle_arena, int64_t, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        gauge->scale[i] =
            args->source == USAGE_PROMETHEUS ? 100 : gauges->resources[i]->allocatable[node];
        if (sample)
            gauge->measured[i] = sample_of(rule, sample, i);
    }
    if (sample)
        gauge->even_part =
            MAX(1, sample->percent / (int64_t)MAX(1, sched_pods_on(rule->sched, node)->count));
    return gauge;
}

static double percent_of(const struct rule *rule, int node, size_t threshold)
{
    const struct gauges *gauges = rule->state;
    int64_t scale = gauges->of[node]->scale[threshold];
    return scale ? 100 * (double)gauges_usage(rule, node, threshold) / (double)scale : 0;
}

/* What pods that are shutting down still hold. A measurement has them in it already. */
static double percent_leaving(const struct rule *rule, int node, size_t threshold)
{
    const struct resource *resource = ((const struct gauges *)rule->state)->resources[threshold];
    if (is_measured(rule, threshold) || !resource->allocatable[node])
        return 0;
    return 100 * (double)(resource->requested[node] - resource->live[node]) /
           (double)resource->allocatable[node];
}

/* Over the nodes that have the resource: one without GPUs says nothing of how GPUs are used. */
static double mean_percent(const struct rule *rule, const uint64_t *nodes, size_t threshold)
{
    const struct gauges *gauges = rule->state;
    double sum = 0, count = 0;
    EACH_BIT (node, nodes, (size_t)sched_node_count(rule->sched)) {
        if (gauges->of[node]->scale[threshold]) {
            sum += percent_of(rule, node, threshold);
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

/* `means` are all zero unless the thresholds are deviations from them. */
static void judge(struct rule *rule, int node, const double *means)
{
    const struct utilization_args *args = &rule->config->utilization;
    struct gauge *gauge = ((struct gauges *)rule->state)->of[node];
    bool packing = rule->config->id == STRATEGY_HIGH_UTILIZATION;
    gauge->underused = true;
    for (size_t i = 0; i < args->thresholds.count; i++) {
        const struct threshold *threshold = &args->thresholds.items[i];
        double percent = percent_of(rule, node, i);
        double low = args->use_deviation ? MAX(0, means[i] - threshold->low_percent)
                                         : threshold->low_percent;
        double target = packing ? 100 : MIN(100, means[i] + threshold->target_percent);
        gauge->ceiling[i] = (int64_t)(target * (double)gauge->scale[i] / 100);
        gauge->underused &= percent + percent_leaving(rule, node, i) <= low;
        gauge->overused |= percent > target;
        gauge->fullness = MAX(gauge->fullness, percent);
    }
    /* A cordoned node can take nothing, though it can be emptied. One that no autoscaler would
     * remove is not worth emptying, and may as well be filled. */
    const struct node *object = sched_node(rule->sched, node);
    gauge->kept = packing && gauge->underused && node_kept_by(object);
    gauge->underused &= packing ? !gauge->kept : !object->unschedulable;
}

static const double *means_over(const struct rule *rule, const uint64_t *nodes, struct arena *arena)
{
    const struct utilization_args *args = &rule->config->utilization;
    double *means = ARENA_ARRAY(arena, double, args->thresholds.count);
    for (size_t i = 0; i < args->thresholds.count; i++)
        means[i] = mean_percent(rule, nodes, i);
    return means;
}

/* Each node goes by the most numerous pods that can use it. One that none can use is not underused,
 * but may still hold too much. */
static void judge_among_peers(struct rule *rule, struct arena *scratch)
{
    const struct gauges *gauges = rule->state;
    size_t count = (size_t)sched_node_count(rule->sched);
    uint64_t *left = bitset_copy(scratch, rule->nodes, count);
    struct peers_list all = peers_find(rule, scratch);
    EACH_POINTER (peers, all) {
        if (!bitset_overlaps(peers->nodes, left, count))
            continue;
        const double *means = means_over(rule, peers->nodes, scratch);
        EACH_BIT (node, peers->nodes, count)
            if (bitset_has(left, node))
                judge(rule, node, means);
        bitset_subtract(left, peers->nodes, count);
    }
    const double *means = means_over(rule, all.items[0]->nodes, scratch);
    EACH_BIT (node, left, count) {
        judge(rule, node, means);
        gauges->of[node]->underused = false;
    }
}

bool gauges_still_low(const struct rule *rule, int node)
{
    const struct utilization_args *args = &rule->config->utilization;
    for (size_t i = 0; i < args->thresholds.count; i++)
        if (percent_of(rule, node, i) > args->thresholds.items[i].low_percent)
            return false;
    return true;
}

const char *gauges_summary(const struct rule *rule, int node)
{
    const struct utilization_args *args = &rule->config->utilization;
    struct buffer summary = {0};
    for (size_t i = 0; i < args->thresholds.count; i++)
        buffer_printf(&summary, "%s%s %.0f%%", i ? ", " : "", args->thresholds.items[i].resource,
                      percent_of(rule, node, i));
    return buffer_finish(&summary, rule->arena);
}

static bool judge_all(struct rule *rule)
{
    const struct utilization_args *args = &rule->config->utilization;
    struct gauges *gauges = rule->state;
    struct arena scratch = {0};
    size_t count = (size_t)sched_node_count(rule->sched);
    int64_t judged = (int64_t)bitset_count(rule->nodes, count), underused = 0;
    EACH_BIT (node, rule->nodes, count)
        gauges->of[node] = new_gauge(rule, node);
    if (args->use_deviation) {
        judge_among_peers(rule, &scratch);
    } else {
        const double *zeros = ARENA_ARRAY(&scratch, double, args->thresholds.count);
        EACH_BIT (node, rule->nodes, count)
            judge(rule, node, zeros);
    }
    EACH_BIT (node, rule->nodes, count)
        underused += gauges->of[node]->underused;
    arena_free(&scratch);
    /* Where all are underused there is nothing to relieve, and most to pack. */
    return underused > MAX(0, args->number_of_nodes) &&
           (underused < judged || rule->config->id == STRATEGY_HIGH_UTILIZATION);
}

const struct gauges *gauges_read(struct rule *rule)
{
    const struct utilization_args *args = &rule->config->utilization;
    struct gauges *gauges = rule->state = ARENA_NEW(rule->arena, struct gauges);
    gauges->of = ARENA_ARRAY(rule->arena, struct gauge *, (size_t)sched_node_count(rule->sched));
    gauges->resources = ARENA_ARRAY(rule->arena, struct resource *, args->thresholds.count);
    for (size_t i = 0; i < args->thresholds.count; i++)
        gauges->resources[i] = sched_resource(rule->sched, args->thresholds.items[i].resource);

    struct memory *memory = rule->memory;
    if (memory) {
        for (int node = 0; node < sched_node_count(rule->sched); node++)
            gauges->of[node] =
                map_get_text(&memory->by_name, sched_node(rule->sched, node)->meta.name);
    } else {
        memory = rule->memory = ARENA_NEW(rule->cycle_arena, struct memory);
        memory->by_name.arena = rule->cycle_arena;
        rule->warning = find_usage(rule, memory);
        memory->active = !rule->warning && judge_all(rule);
    }
    gauges->active = memory->active;
    for (int node = 0; gauges->active && node < sched_node_count(rule->sched); node++)
        if (gauges->of[node] && gauges->of[node]->underused)
            VEC_PUSH(rule->arena, &gauges->underused, node);
    return gauges;
}
