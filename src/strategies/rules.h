/* What strategies share. Adding one is a file that defines it, and a row in table.c. */
#ifndef STRATEGIES_RULES_H
#define STRATEGIES_RULES_H

#include "respread/bitset.h"
#include "respread/strategy.h"

extern const struct strategy topology_spread_strategy, node_taints_strategy, node_affinity_strategy,
    pod_terms_strategy, duplicates_strategy, low_utilization_strategy, high_utilization_strategy,
    too_many_restarts_strategy, pod_lifetime_strategy, failed_pods_strategy, pending_pods_strategy;

/* Copies the problem into the rule's list. */
void rule_report(struct rule *rule, struct problem problem);
/* Whether it is that time yet. If not, the pod is looked at again then. */
bool rule_has_come(const struct rule *rule, const struct pod_info *pod, int64_t then_ms);
/* The rule's namespace, label and owner filters alone, whichever policy governs the pod. */
bool rule_admits(const struct rule *rule, const struct pod_info *pod);
/* Whether the pod is live on a node that the rule sees. */
static inline bool rule_sees(const struct rule *rule, const struct pod_info *pod)
{
    return pod->presence == PRESENCE_LIVE && bitset_has(rule->nodes, pod->node);
}

/* Whether the node is not Ready. The scheduler still counts its pods, but they are no reason to
 * move a healthy one. */
static inline bool rule_finds_lost(const struct rule *rule, int node)
{
    return !bitset_has(rule->nodes, node) && !node_is_ready(sched_node(rule->sched, node));
}

/* A rule that each pod keeps or breaks by itself. Its problems are one per workload. */
struct pod_rule {
    enum rank rank;
    const char *title;
    bool (*is_broken_by)(struct rule *rule, const struct pod_info *pod);
    /* How, for a pod that breaks it; it follows the pod's name. */
    void (*describe)(struct rule *rule, const struct pod_info *pod, struct buffer *out);
    /* Optional: whether a pod of this spec can break it at all. It spares a look at each replica.
     */
    bool (*concerns)(const struct pod_spec *spec);
};

void pod_rule_find(struct rule *rule, const struct pod_rule *pod_rule);
void pod_rule_offenders(const struct problem *problem, struct pod_infos *out);

#endif
