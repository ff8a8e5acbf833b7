/* HighNodeUtilization: empties underused nodes into fuller ones, so that an autoscaler can remove
 * them. The measure is the sum, over the pods on underused nodes, of how light their node is. Each
 * move makes a node fuller than the one that it leaves ever was, so the moves come to an end. */
#include <inttypes.h>
#include <stdlib.h>

#include "gauges.h"

enum {
    GRADES = 1000 * 1000, /* of fullness */
    MOST_PODS = 1 << 16   /* on a node */
};

#define OPEN_WEIGHT ((int64_t)(GRADES + 1) * MOST_PODS)
/* More than any node's. */
#define LIGHTEST (2 * OPEN_WEIGHT)

static bool uses_thresholded_resource(const struct rule *rule, const struct pod_info *pod)
{
    EACH (threshold, rule->config->utilization.thresholds)
        if (pod_request(pod->pod, threshold->resource, 0) > 0)
            return true;
    return false;
}

static bool keeps_its_node(const struct pod_info *pod)
{
    return pod->presence == PRESENCE_LIVE && !pod_belongs_to_node(pod->pod);
}

static bool is_empty(const struct rule *rule, int node)
{
    EACH_POINTER (pod, *sched_pods_on(rule->sched, node))
        if (keeps_its_node(pod))
            return false;
    return true;
}

/* Of two nodes that are equally full, the one with more pods is the heavier. A cordoned node can
 * take nothing, so it is lighter than any that is open. */
static int64_t weight_of(const struct rule *rule, const struct resource *pods, int node)
{
    return (int64_t)(MIN(100, gauges_fullness(rule, node)) / 100 * GRADES) * MOST_PODS +
           MIN(pods->live[node], MOST_PODS - 1) +
           (sched_node(rule->sched, node)->unschedulable ? 0 : OPEN_WEIGHT);
}

/* With those that a namespace has taken out of the rule's hands, since they keep the node too. */
static void list_selected(const struct rule *rule, int node, struct pod_infos *out)
{
    EACH_POINTER (pod, *sched_pods_on(rule->sched, node))
        if (keeps_its_node(pod) && rule_admits(rule, pod) &&
            (!rule->config->utilization.only_thresholding_resources ||
             uses_thresholded_resource(rule, pod)))
            VEC_PUSH(NULL, out, pod);
}

/* Other moves may have filled the node since. */
static void offenders(const struct problem *problem, struct pod_infos *out)
{
    if (problem->cure == CURE_EMPTY_NODE && gauges_still_low(problem->rule, problem->node))
        list_selected(problem->rule, problem->node, out);
}

/* One for each pod, a little more for one that has a priority or state, and more again for one that
 * has no sibling to stand in. */
static double disruption(struct pod_infos pods)
{
    double total = 0;
    EACH_POINTER (pod, pods)
        total += 1 + 0.25 * ((pod_priority(pod->pod->spec) > 0) + sched_has_state(pod) +
                             2 * (pod->workload->desired == 1));
    return total;
}

struct light_node {
    int node;
    int64_t weight;
};
struct light_nodes VEC(struct light_node);

static int heaviest_first(const void *left, const void *right)
{
    const struct light_node *a = left, *b = right;
    return a->weight != b->weight ? (a->weight > b->weight ? -1 : 1) : b->node - a->node;
}

/* The underused nodes that are not empty. */
static struct light_nodes list_light_nodes(struct rule *rule, const struct gauges *gauges)
{
    const struct resource *pods = sched_resource(rule->sched, "pods");
    struct light_nodes light = {0};
    for (int node = 0; node < sched_node_count(rule->sched); node++)
        if (gauges->of[node] && gauges->of[node]->underused && !is_empty(rule, node))
            VEC_PUSH(rule->arena, &light, (struct light_node){node, weight_of(rule, pods, node)});
    VEC_SORT(&light, heaviest_first);
    return light;
}

/* How many of the light nodes must stay for the pods of the rest to have enough of one resource. */
static size_t count_needed(const struct rule *rule, struct light_nodes light,
                           const struct resource *resource)
{
    const struct gauges *gauges = rule->state;
    double lacking = 0;
    for (int node = 0; node < sched_node_count(rule->sched); node++)
        if (gauges->of[node] && !gauges->of[node]->underused &&
            !sched_node(rule->sched, node)->unschedulable)
            lacking -= (double)MAX(0, resource->allocatable[node] - resource->live[node]);
    EACH (each, light)
        lacking += (double)resource->live[each->node];
    size_t needed = 0;
    for (; lacking > 0 && needed < light.count; needed++)
        lacking -= (double)resource->allocatable[light.items[needed].node];
    return needed;
}

/* The light nodes that could all be emptied, to judge by totals. */
static const uint64_t *find_spare_nodes(struct rule *rule, struct light_nodes light)
{
    static const char *const resources[] = {"cpu", "memory", "pods"};
    size_t needed = 0;
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        needed = MAX(needed, count_needed(rule, light, sched_resource(rule->sched, resources[i])));
    uint64_t *spare = bitset_new(rule->arena, (size_t)sched_node_count(rule->sched));
    for (size_t i = needed; i < light.count; i++)
        bitset_add(spare, light.items[i].node);
    return spare;
}

static bool has_busy_node(const struct rule *rule, const struct gauges *gauges)
{
    for (int node = 0; node < sched_node_count(rule->sched); node++)
        if (gauges->of[node] && !gauges->of[node]->underused)
            return true;
    return false;
}

static const char *why_idle(const struct rule *rule, const struct gauges *gauges)
{
    size_t underused = 0;
    for (int node = 0; node < sched_node_count(rule->sched); node++)
        underused += gauges->of[node] && gauges->of[node]->underused;
    return arena_printf(
        rule->arena, "only %zu node%s underused, and numberOfNodes asks for more than %" PRId64,
        underused, underused == 1 ? " is" : "s are", rule->config->utilization.number_of_nodes);
}

/* For a node none of whose pods is selected. */
static const char *why_passed_over(const struct rule *rule, int node)
{
    EACH_POINTER (pod, *sched_pods_on(rule->sched, node))
        if (keeps_its_node(pod) && rule_admits(rule, pod))
            return "under OnlyThresholdingResources a pod must request a resource that has a "
                   "threshold, and none there does";
    return "its pods are in namespaces which the strategy leaves out";
}

/* It has no offenders, and so no hold to explain it. */
static void report_left_alone(struct rule *rule, int node, const char *why)
{
    rule_report(rule,
                (struct problem){.rank = RANK_PACKING,
                                 .node = node,
                                 .title = "thresholds, left alone",
                                 .detail = arena_printf(rule->arena, "underused at %s, but %s",
                                                        gauges_summary(rule, node), why)});
}

static void report_kept_nodes(struct rule *rule, const struct gauges *gauges)
{
    for (int node = 0; node < sched_node_count(rule->sched); node++) {
        const char *annotation = gauges->of[node] && gauges->of[node]->kept
                                     ? node_kept_by(sched_node(rule->sched, node))
                                     : NULL;
        if (annotation && gauges_still_low(rule, node) && !is_empty(rule, node))
            report_left_alone(rule, node,
                              arena_printf(rule->arena,
                                           "it is annotated %s, so it would stay even if empty",
                                           annotation));
    }
}

static void find(struct rule *rule)
{
    const struct gauges *gauges = gauges_read(rule);
    if (!rule->policy->namespace)
        report_kept_nodes(rule, gauges);
    const char *idle = gauges->active ? NULL : why_idle(rule, gauges);
    struct light_nodes light = list_light_nodes(rule, gauges);
    const uint64_t *spare = find_spare_nodes(rule, light);
    struct pod_infos pods = {0};
    /* The fullest node of all has no fuller one to give to. */
    for (size_t i = !has_busy_node(rule, gauges); i < light.count; i++) {
        int node = light.items[i].node;
        struct problem problem = {.rule = rule,
                                  .rank = RANK_PACKING,
                                  .node = node,
                                  .title = "thresholds",
                                  .cure = CURE_EMPTY_NODE,
                                  .last_resorts = spare,
                                  .depends_on_load = true};
        if (!gauges_still_low(rule, node))
            continue;
        pods.count = 0;
        list_selected(rule, node, &pods);
        bool covered = false;
        EACH_POINTER (pod, pods)
            covered |= rule_covers(rule, pod);
        if (!pods.count && !rule->policy->namespace)
            report_left_alone(rule, node, why_passed_over(rule, node));
        else if (covered && idle)
            report_left_alone(rule, node, idle);
        if (!covered || idle)
            continue;
        /* Of nodes that cost the same, the lighter goes first. */
        problem.urgency = -disruption(pods) + 0.1 * (double)i / (double)light.count;
        problem.detail = arena_printf(rule->arena, "underused at %s", gauges_summary(rule, node));
        rule_report(rule, problem);
    }
    free(pods.items);
}

/* A pod weighs one more where it is than on a node that is just as full, so it may go there. */
static void price(struct rule *rule, const struct quote *quote)
{
    const struct gauges *gauges = rule->state;
    int64_t *costs = quote->costs[RANK_PACKING];
    if (!costs || !gauges->active || !rule_covers(rule, quote->pod))
        return;
    const struct resource *pods = sched_resource(rule->sched, "pods");
    for (size_t i = 0; i < quote->nodes.count; i++) {
        int node = quote->nodes.items[i];
        const struct gauge *gauge = gauges->of[node];
        if (gauge && !gauge->underused)
            continue;
        if (quote->present)
            costs[i] += gauge ? LIGHTEST - weight_of(rule, pods, node) + 1 : 0;
        else if (!gauge || is_empty(rule, node))
            costs[i] += LIGHTEST + 1;
        else
            costs[i] += LIGHTEST - weight_of(rule, pods, node);
    }
}

const struct strategy high_utilization_strategy = {
    .find = find, .offenders = offenders, .price = price};
