/* HighNodeUtilization: names the nodes that may be emptied, so that an autoscaler can remove them.
 * Which of them are is for the planner to choose. The measure is the number of nodes in use: a node
 * is emptied whole, and no pod goes to an empty one, so the moves come to an end. */
#include <inttypes.h>
#include <stdlib.h>

#include "gauges.h"

/* More than all rules together could gain by one pod's move. */
#define COST_OF_A_NODE INT32_MAX

static bool uses_thresholded_resource(const struct rule *rule, const struct pod_info *pod)
{
    EACH (threshold, rule->config->utilization.thresholds)
        if (pod_request(pod->pod, threshold->resource, 0) > 0)
            return true;
    return false;
}

/* With those that a namespace has taken out of the rule's hands, since they keep the node too. */
static bool is_selected(const struct rule *rule, const struct pod_info *pod)
{
    return pod_keeps_its_node(pod) && rule_admits(rule, pod) &&
           (!rule->config->utilization.only_thresholding_resources ||
            uses_thresholded_resource(rule, pod));
}

static void list_selected(const struct rule *rule, int node, struct pod_infos *out)
{
    EACH_POINTER (pod, *sched_pods_on(rule->sched, node))
        if (is_selected(rule, pod))
            VEC_PUSH(NULL, out, pod);
}

/* Where only some pods must go, a light node that has none of them counts as empty. */
static bool takes_pods(const struct rule *rule, int node)
{
    const struct gauge *gauge = ((const struct gauges *)rule->state)->of[node];
    if (!gauge || gauge->was_empty)
        return false;
    if (!gauge->underused || !rule->config->utilization.only_thresholding_resources)
        return !node_is_empty(rule->sched, node);
    EACH_POINTER (pod, *sched_pods_on(rule->sched, node))
        if (is_selected(rule, pod))
            return true;
    return false;
}

/* Other moves may have filled the node since. */
static void offenders(const struct problem *problem, struct pod_infos *out)
{
    if (problem->cure == CURE_EMPTY_NODE && gauges_still_low(problem->rule, problem->node))
        list_selected(problem->rule, problem->node, out);
}

/* One for each pod, a little more for one that has a priority or state, more again for one that has
 * no sibling to stand in, and most for a leader. */
static double disruption(struct pod_infos pods)
{
    double total = 0;
    EACH_POINTER (pod, pods)
        total += 1 + 0.25 * ((pod_priority(pod->pod->spec) > 0) + sched_has_state(pod)) +
                 (pod->workload->desired == 1 ? 0.5 : pod_is_leader(pod->pod));
    return total;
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
        if (pod_keeps_its_node(pod) && rule_admits(rule, pod))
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
        if (annotation && gauges_still_low(rule, node) && !node_is_empty(rule->sched, node))
            report_left_alone(rule, node,
                              arena_printf(rule->arena,
                                           "it is annotated %s, so it would stay even if empty",
                                           annotation));
    }
}

static void report_light_node(struct rule *rule, int node, const uint64_t *destinations,
                              const char *idle)
{
    struct pod_infos pods = {0};
    list_selected(rule, node, &pods);
    bool covered = false;
    EACH_POINTER (pod, pods)
        covered = covered || rule_covers(rule, pod);
    if (!pods.count && !rule->policy->namespace)
        report_left_alone(rule, node, why_passed_over(rule, node));
    else if (covered && idle)
        report_left_alone(rule, node, idle);
    else if (covered)
        rule_report(rule, (struct problem){.rank = RANK_PACKING,
                                           .node = node,
                                           .title = "thresholds",
                                           .detail = arena_printf(rule->arena, "underused at %s",
                                                                  gauges_summary(rule, node)),
                                           .destinations = destinations,
                                           .urgency = -disruption(pods),
                                           .cure = CURE_EMPTY_NODE,
                                           .depends_on_load = true});
    free(pods.items);
}

static void find(struct rule *rule)
{
    const struct gauges *gauges = gauges_read(rule);
    if (!rule->policy->namespace)
        report_kept_nodes(rule, gauges);
    const char *idle = gauges->active ? NULL : why_idle(rule, gauges);
    int nodes = sched_node_count(rule->sched), in_use = 0;
    uint64_t *destinations = bitset_new(rule->arena, (size_t)nodes);
    for (int node = 0; node < nodes; node++) {
        in_use += gauges->of[node] && !node_is_empty(rule->sched, node);
        if (takes_pods(rule, node))
            bitset_add(destinations, node);
    }
    /* One node is as few as there can be. */
    for (int node = 0; in_use > 1 && node < nodes; node++)
        if (gauges->of[node] && gauges->of[node]->underused && !node_is_empty(rule->sched, node) &&
            gauges_still_low(rule, node))
            report_light_node(rule, node, destinations, idle);
}

/* A pod that is on a light node is worth moving to any other that is in use. */
static void price(struct rule *rule, const struct quote *quote)
{
    const struct gauges *gauges = rule->state;
    int64_t *costs = quote->costs[RANK_PACKING];
    if (!costs || !gauges->active || !rule_covers(rule, quote->pod))
        return;
    for (size_t i = 0; i < quote->nodes.count; i++) {
        int node = quote->nodes.items[i];
        if (quote->present)
            costs[i] += gauges->of[node] && gauges->of[node]->underused;
        else if (!takes_pods(rule, node))
            costs[i] += COST_OF_A_NODE;
    }
}

const struct strategy high_utilization_strategy = {
    .find = find, .offenders = offenders, .price = price};
