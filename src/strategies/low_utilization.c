/* LowNodeUtilization: while some nodes are underused, relieves those that are over the target. The
 * measure is how far all nodes are over it. */
#include "gauges.h"

static size_t threshold_count(const struct rule *rule)
{
    return rule->config->utilization.thresholds.count;
}

/* In millionths of the node, rounded up. */
static int64_t overage(const struct gauge *gauge, size_t threshold, int64_t usage)
{
    if (usage <= gauge->ceiling[threshold] || !gauge->scale[threshold])
        return 0;
    return 1 + (int64_t)MIN(1e12, 1e6 * (double)(usage - gauge->ceiling[threshold]) /
                                      (double)gauge->scale[threshold]);
}

static bool is_over(const struct rule *rule, int node, size_t threshold)
{
    const struct gauges *gauges = rule->state;
    return overage(gauges->of[node], threshold, gauges_usage(rule, node, threshold)) > 0;
}

/* An idle node that a pod may never use, such as the control plane's, is no reason to move it. */
static bool tolerates_an_underused_node(const struct rule *rule, const struct pod_info *pod)
{
    const uint64_t *tolerated = sched_tolerated_nodes(rule->sched, pod->pod->spec);
    EACH (node, ((const struct gauges *)rule->state)->underused)
        if (bitset_has(tolerated, *node))
            return true;
    return false;
}

/* A DaemonSet's pods tolerate much, and go nowhere. */
static bool has_pod_to_give(const struct rule *rule, int node)
{
    EACH_POINTER (pod, *sched_pods_on(rule->sched, node))
        if (!text_eq(pod->workload->kind, "DaemonSet") && tolerates_an_underused_node(rule, pod))
            return true;
    return false;
}

static struct problem_cap cap_for(const struct utilization_args *args)
{
    struct problem_cap cap = {.one_wave = args->source != USAGE_REQUESTS};
    if (args->node_limit != NO_LIMIT) {
        cap.evictions = args->node_limit;
        cap.why = "its node has reached evictionLimits.node";
    } else if (args->source == USAGE_PROMETHEUS) {
        cap.evictions = 1;
        cap.why = "under a Prometheus query a node gives one pod a cycle, unless "
                  "evictionLimits.node says more";
    }
    return cap;
}

static void find(struct rule *rule)
{
    const struct gauges *gauges = gauges_read(rule);
    for (int node = 0; gauges->active && node < sched_node_count(rule->sched); node++) {
        bool over = false;
        for (size_t i = 0;
             gauges->of[node] && gauges->of[node]->overused && i < threshold_count(rule); i++)
            over |= is_over(rule, node, i);
        if (over && has_pod_to_give(rule, node))
            rule_report(
                rule, (struct problem){.rank = RANK_UTILIZATION,
                                       .node = node,
                                       .title = "targetThresholds",
                                       .detail = arena_printf(rule->arena, "over its target at %s",
                                                              gauges_summary(rule, node)),
                                       .urgency = gauges->of[node]->fullness,
                                       .cap = cap_for(&rule->config->utilization),
                                       .depends_on_load =
                                           rule->config->utilization.source != USAGE_PROMETHEUS});
    }
}

static bool would_relieve(const struct rule *rule, const struct pod_info *pod)
{
    bool relieves = false;
    for (size_t i = 0; i < threshold_count(rule); i++) {
        int64_t usage = gauges_pod_usage(rule, pod, i);
        if (usage < 0)
            return false;
        relieves |= usage > 0 && is_over(rule, pod->node, i);
    }
    return relieves;
}

static void offenders(const struct problem *problem, struct pod_infos *out)
{
    const struct pod_infos *pods = sched_pods_on(problem->rule->sched, problem->node);
    EACH_POINTER (pod, *pods)
        if (pod->presence == PRESENCE_LIVE && would_relieve(problem->rule, pod) &&
            tolerates_an_underused_node(problem->rule, pod))
            VEC_PUSH(NULL, out, pod);
}

/* Nothing tells what a pod would add to a query's figure, so only an underused node will do. */
static int64_t cost_by_query(const struct rule *rule, const struct gauge *gauge, int node,
                             bool present)
{
    if (present)
        return is_over(rule, node, 0);
    return !gauge->underused || gauges_usage(rule, node, 0) >= gauge->ceiling[0];
}

static void price(struct rule *rule, const struct quote *quote)
{
    const struct gauges *gauges = rule->state;
    int64_t *costs = quote->costs[RANK_UTILIZATION];
    /* A namespace's targets bind only its own pods. */
    if (!costs || rule->warning || (rule->policy->namespace && !rule_covers(rule, quote->pod)))
        return;
    for (size_t threshold = 0; threshold < threshold_count(rule); threshold++) {
        int64_t part = MAX(0, gauges_pod_usage(rule, quote->pod, threshold));
        for (size_t i = 0; i < quote->nodes.count; i++) {
            int node = quote->nodes.items[i];
            const struct gauge *gauge = gauges->of[node];
            if (!gauge) {
                costs[i] += !quote->present; /* no one knows how full it is */
            } else if (rule->config->utilization.source == USAGE_PROMETHEUS) {
                costs[i] += cost_by_query(rule, gauge, node, quote->present);
            } else {
                int64_t with =
                    quantity_add(gauges_usage(rule, node, threshold), quote->present ? 0 : part);
                int64_t over = overage(gauge, threshold, with);
                costs[i] +=
                    over && part ? MAX(1, over - overage(gauge, threshold, with - part)) : 0;
            }
        }
    }
}

const struct strategy low_utilization_strategy = {
    .find = find, .offenders = offenders, .price = price};
