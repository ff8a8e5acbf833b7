/* LowNodeUtilization: while some nodes are underused, relieves those that are over the target. The
 * measure is how far all nodes are over it. */
#include <inttypes.h>
#include <stdlib.h>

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

static bool has_resources_for(const struct rule *rule, int node, const struct pod_info *pod)
{
    const struct gauges *gauges = rule->state;
    for (size_t i = 0; i < threshold_count(rule); i++)
        if (!gauges->of[node]->scale[i] && gauges_pod_usage(rule, pod, i) > 0)
            return false;
    return true;
}

/* An idle node that a pod may never use, such as the control plane's, is no reason to move it. */
static bool suits_an_underused_node(const struct rule *rule, const struct pod_info *pod)
{
    const uint64_t *tolerated = sched_tolerated_nodes(rule->sched, pod->pod->spec);
    EACH (node, ((const struct gauges *)rule->state)->underused)
        if (bitset_has(tolerated, *node) && has_resources_for(rule, *node, pod))
            return true;
    return false;
}

static bool would_relieve(const struct rule *rule, const struct pod_info *pod)
{
    bool relieves = false;
    for (size_t i = 0; pod->presence == PRESENCE_LIVE && i < threshold_count(rule); i++) {
        int64_t usage = gauges_pod_usage(rule, pod, i);
        if (usage < 0)
            return false;
        relieves |= usage > 0 && is_over(rule, pod->node, i);
    }
    return relieves;
}

/* Why no node may be relieved in this cycle. */
static const char *why_idle(const struct rule *rule)
{
    const struct gauges *gauges = rule->state;
    size_t underused = 0;
    for (int node = 0; node < sched_node_count(rule->sched); node++)
        underused += gauges->of[node] && gauges->of[node]->underused;
    if (!underused)
        return ", but no uncordoned node is underused: at or below all of the thresholds";
    return arena_printf(
        rule->arena,
        ", but only %zu node%s underused, and numberOfNodes asks for more than %" PRId64, underused,
        underused == 1 ? " is" : "s are", rule->config->utilization.number_of_nodes);
}

/* What keeps the node's pods from being offenders, and so from having a hold to explain it. A
 * DaemonSet's pods tolerate much, and go nowhere. */
static const char *why_passed_over(const struct rule *rule, int node)
{
    size_t relieving = 0, covered = 0, unsuited = 0;
    EACH_POINTER (pod, *sched_pods_on(rule->sched, node)) {
        if (pod->workload->traits->role == ROLE_AGENT || !would_relieve(rule, pod))
            continue;
        relieving++;
        if (rule_covers(rule, pod)) {
            covered++;
            unsuited += !suits_an_underused_node(rule, pod);
        }
    }
    if (!relieving)
        return ", but no pod that could move is known to add to that";
    if (!covered)
        return ", but the pods that add to that are in namespaces which the strategy leaves out";
    if (!unsuited)
        return "";
    return arena_printf(rule->arena,
                        ", but for %zu of its pods every underused node has a taint that is not "
                        "tolerated, or lacks a resource",
                        unsuited);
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

static bool is_still_over(const struct rule *rule, int node)
{
    const struct gauge *gauge = ((const struct gauges *)rule->state)->of[node];
    for (size_t i = 0; gauge && gauge->overused && i < threshold_count(rule); i++)
        if (is_over(rule, node, i))
            return true;
    return false;
}

static void find(struct rule *rule)
{
    const struct gauges *gauges = gauges_read(rule);
    const char *idle = gauges->active ? NULL : why_idle(rule);
    for (int node = 0; node < sched_node_count(rule->sched); node++) {
        if (!is_still_over(rule, node))
            continue;
        const char *detail =
            arena_printf(rule->arena, "over its target at %s%s", gauges_summary(rule, node),
                         idle ? idle : why_passed_over(rule, node));
        rule_report(rule, (struct problem){.rank = RANK_UTILIZATION,
                                           .node = node,
                                           .title = "targetThresholds",
                                           .detail = detail,
                                           .urgency = gauges->of[node]->fullness,
                                           .cap = cap_for(&rule->config->utilization),
                                           .depends_on_load = rule->config->utilization.source !=
                                                              USAGE_PROMETHEUS});
    }
}

static void offenders(const struct problem *problem, struct pod_infos *out)
{
    const struct rule *rule = problem->rule;
    if (!((const struct gauges *)rule->state)->active)
        return;
    EACH_POINTER (pod, *sched_pods_on(rule->sched, problem->node))
        if (would_relieve(rule, pod) && suits_an_underused_node(rule, pod))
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

/* A namespace's targets bind only its own pods. */
static bool binds(const struct rule *rule, const struct pod_info *pod)
{
    return !rule->warning && (!rule->policy->namespace || rule_covers(rule, pod));
}

static void price(struct rule *rule, const struct quote *quote)
{
    const struct gauges *gauges = rule->state;
    int64_t *costs = quote->costs[RANK_UTILIZATION];
    if (!costs || !binds(rule, quote->pod))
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

/* The same nodes are full for all pods that use as much. Measured figures follow the moves. */
static struct node_results *kept_full_nodes(struct rule *rule, const struct pod_info *pod)
{
    size_t count = 2 + threshold_count(rule);
    uint64_t *key = memory_alloc(count, sizeof *key);
    key[0] = (uintptr_t)rule;
    key[1] = rule->config->utilization.source == USAGE_REQUESTS ? 0 : rule->relocations->count;
    for (size_t i = 2; i < count; i++)
        key[i] = (uint64_t)gauges_pod_usage(rule, pod, i - 2);
    struct node_results *kept =
        sched_results(rule->sched, key, count * sizeof *key,
                      bitset_words((size_t)sched_node_count(rule->sched)) * sizeof(uint64_t));
    free(key);
    return kept;
}

static void drop_full(struct rule *rule, const struct pod_info *pod, uint64_t *nodes)
{
    if (!binds(rule, pod))
        return;
    struct node_results *kept = kept_full_nodes(rule, pod);
    struct quote quote = {.pod = pod, .nodes = sched_take_unknown(rule->sched, kept)};
    int64_t *costs = quote.costs[RANK_UTILIZATION] = memory_alloc(quote.nodes.count, sizeof *costs);
    price(rule, &quote);
    for (size_t i = 0; i < quote.nodes.count; i++)
        (costs[i] ? bitset_add : bitset_remove)(kept->of, quote.nodes.items[i]);
    bitset_subtract(nodes, kept->of, (size_t)sched_node_count(rule->sched));
    free(costs);
}

const struct strategy low_utilization_strategy = {
    .find = find, .offenders = offenders, .price = price, .drop_full = drop_full};
