/* RemovePodsViolatingNodeTaints. The measure is the number of pods on nodes with such a taint.
 * One that passes by itself counts only if includedTaints names it. */
#include "rules.h"

/* The policy writes key, or key=value. */
static bool is_listed(struct texts list, const struct taint *taint)
{
    size_t length = strlen(taint->key);
    EACH (entry, list) {
        if (!text_starts(*entry, taint->key))
            continue;
        const char *rest = *entry + length;
        if (!*rest ||
            (*rest == '=' && !text_empty(taint->value) && text_eq(rest + 1, taint->value)))
            return true;
    }
    return false;
}

static const struct taint *offending_taint(const struct rule *rule, const struct pod_info *pod,
                                           int node)
{
    const struct taints_args *args = &rule->config->taints;
    EACH (taint, sched_node(rule->sched, node)->taints) {
        bool counts = taint->effect == EFFECT_NO_SCHEDULE ||
                      (taint->effect == EFFECT_PREFER_NO_SCHEDULE &&
                       args->include_prefer_no_schedule && !taint_steers_for(taint, NULL));
        bool wanted = args->taints.include.count ? is_listed(args->taints.include, taint)
                                                 : !taint_is_passing(taint);
        if (counts && wanted && !is_listed(args->taints.exclude, taint) &&
            !taint_is_tolerated(taint, pod->pod->spec->tolerations))
            return taint;
    }
    return NULL;
}

static bool repels(const struct rule *rule, const struct pod_info *pod, int node)
{
    const uint64_t *tainted = rule->state;
    return bitset_has(tainted, node) && offending_taint(rule, pod, node);
}

static bool is_broken_by(struct rule *rule, const struct pod_info *pod)
{
    return repels(rule, pod, pod->node);
}

static void describe(struct rule *rule, const struct pod_info *pod, struct buffer *out)
{
    buffer_add_text(out, "does not tolerate ");
    taint_describe(offending_taint(rule, pod, pod->node), out);
    buffer_printf(out, " on %s", sched_node(rule->sched, pod->node)->meta.name);
}

static bool drains_cordoned_node(const struct problem *problem)
{
    EACH_POINTER (pod, problem->workload->pods)
        if (rule_sees(problem->rule, pod) && is_broken_by(problem->rule, pod) &&
            text_eq(offending_taint(problem->rule, pod, pod->node)->key, TAINT_UNSCHEDULABLE))
            return true;
    return false;
}

static void find(struct rule *rule)
{
    static const struct pod_rule tolerated = {RANK_REQUIRED, "node taints", is_broken_by, describe,
                                              NULL};
    int count = sched_node_count(rule->sched);
    uint64_t *tainted = rule->state = bitset_new(rule->arena, (size_t)count);
    bool any = false;
    for (int node = 0; node < count; node++) {
        if (sched_node(rule->sched, node)->taints.count) {
            bitset_add(tainted, node);
            any = true;
        }
    }
    if (any)
        pod_rule_find(rule, &tolerated);
    EACH_POINTER (problem, rule->problems)
        if (drains_cordoned_node(problem))
            problem->caveat =
                "RemovePodsViolatingNodeTaints empties cordoned nodes, since a cordon is a taint; "
                "to leave them alone, list " TAINT_UNSCHEDULABLE " under excludedTaints";
}

static void price(struct rule *rule, const struct quote *quote)
{
    if (!quote->costs[RANK_REQUIRED] || !rule_covers(rule, quote->pod))
        return;
    for (size_t i = 0; i < quote->nodes.count; i++)
        quote->costs[RANK_REQUIRED][i] += repels(rule, quote->pod, quote->nodes.items[i]);
}

const struct strategy node_taints_strategy = {
    .find = find, .offenders = pod_rule_offenders, .price = price};
