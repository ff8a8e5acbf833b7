/* HighNodeUtilization: empties underused nodes into the others, so that an autoscaler can remove
 * them. The measure is the number of pods on underused nodes. */
#include <stdlib.h>

#include "gauges.h"

static bool uses_thresholded_resource(const struct rule *rule, const struct pod_info *pod)
{
    EACH (threshold, rule->config->utilization.thresholds)
        EACH (container, pod->pod->spec->containers)
            if (amounts_get(container->requests, threshold->resource) > 0)
                return true;
    return false;
}

/* With those that a namespace has taken out of the rule's hands, since they keep the node too. */
static void offenders(const struct problem *problem, struct pod_infos *out)
{
    const struct rule *rule = problem->rule;
    const struct pod_infos *pods = sched_pods_on(rule->sched, problem->node);
    if (!gauges_still_low(rule, problem->node)) /* moves of a higher rank have filled it */
        return;
    EACH_POINTER (pod, *pods)
        if (pod->presence == PRESENCE_LIVE && !pod_belongs_to_node(pod->pod) &&
            rule_admits(rule, pod) &&
            (!rule->config->utilization.only_thresholding_resources ||
             uses_thresholded_resource(rule, pod)))
            VEC_PUSH(NULL, out, pod);
}

static void find(struct rule *rule)
{
    const struct gauges *gauges = gauges_read(rule);
    struct pod_infos pods = {0};
    for (int node = 0; gauges->active && node < sched_node_count(rule->sched); node++) {
        if (!gauges->of[node] || !gauges->of[node]->underused)
            continue;
        struct problem problem = {.rule = rule,
                                  .rank = RANK_PACKING,
                                  .node = node,
                                  .title = "thresholds",
                                  .urgency = -gauges->of[node]->fullness,
                                  .cure = CURE_EMPTY_NODE,
                                  .depends_on_load = true};
        pods.count = 0;
        offenders(&problem, &pods);
        bool covered = false;
        EACH_POINTER (pod, pods)
            covered |= rule_covers(rule, pod);
        if (!covered)
            continue;
        problem.detail = arena_printf(rule->arena, "underused at %s", gauges_summary(rule, node));
        rule_report(rule, problem);
    }
    free(pods.items);
}

static void price(struct rule *rule, const struct quote *quote)
{
    const struct gauges *gauges = rule->state;
    int64_t *costs = quote->costs[RANK_PACKING];
    if (!costs || !gauges->active || !rule_covers(rule, quote->pod))
        return;
    for (size_t i = 0; i < quote->nodes.count; i++) {
        const struct gauge *gauge = gauges->of[quote->nodes.items[i]];
        costs[i] += gauge ? gauge->underused : !quote->present;
    }
}

const struct strategy high_utilization_strategy = {
    .find = find, .offenders = offenders, .price = price};
