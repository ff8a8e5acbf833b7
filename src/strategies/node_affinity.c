/* RemovePodsViolatingNodeAffinity. For required affinity the measure is the number of pods on the
 * wrong node; for preferred, the weight of the terms that pods' nodes do not match. */
#include <inttypes.h>
#include <stdlib.h>

#include "rules.h"

static bool is_misplaced(struct rule *rule, const struct pod_info *pod, int node)
{
    const struct pod_spec *spec = pod->pod->spec;
    const struct meta *meta = &sched_node(rule->sched, node)->meta;
    return spec->node_affinity &&
           !(labels_contain(meta->labels, spec->node_selector) &&
             node_selector_matches(spec->node_affinity, meta->labels, meta->name));
}

static bool breaks_required(struct rule *rule, const struct pod_info *pod)
{
    return is_misplaced(rule, pod, pod->node);
}

static void describe_required(struct rule *rule, const struct pod_info *pod, struct buffer *out)
{
    buffer_printf(out, "is on %s, which it does not select",
                  sched_node(rule->sched, pod->node)->meta.name);
}

static int64_t weight_at(struct rule *rule, const struct pod_spec *spec, int node)
{
    int64_t weight = 0;
    sched_add_preferences(rule->sched, spec->preferred_nodes, (struct nodes){&node, 1}, &weight);
    return weight;
}

/* The most that any node which the pod selects offers. If that node is full or tainted, the pod's
 * hold says so. */
static int64_t best_weight(struct rule *rule, const struct pod_spec *spec)
{
    const uint64_t *affine = sched_affine_nodes(rule->sched, spec);
    void **slot = map_slot(rule->state, MAP_KEY(spec->preferred_nodes.items, affine));
    if (!*slot) {
        struct nodes all = sched_order(rule->sched);
        int64_t *best = *slot = ARENA_NEW(rule->arena, int64_t),
                *weights = memory_alloc(all.count, sizeof *weights);
        sched_add_preferences(rule->sched, spec->preferred_nodes, all, weights);
        for (size_t i = 0; i < all.count; i++)
            if (bitset_has(affine, all.items[i]) && bitset_has(rule->nodes, all.items[i]))
                *best = MAX(*best, weights[i]);
        free(weights);
    }
    return *(int64_t *)*slot;
}

static bool breaks_preferred(struct rule *rule, const struct pod_info *pod)
{
    const struct pod_spec *spec = pod->pod->spec;
    return spec->preferred_nodes.count &&
           weight_at(rule, spec, pod->node) < best_weight(rule, spec);
}

static void describe_preferred(struct rule *rule, const struct pod_info *pod, struct buffer *out)
{
    buffer_printf(out, "has weight %" PRId64 " on %s, and could have %" PRId64,
                  weight_at(rule, pod->pod->spec, pod->node),
                  sched_node(rule->sched, pod->node)->meta.name, best_weight(rule, pod->pod->spec));
}

static bool requires_nodes(const struct pod_spec *spec)
{
    return spec->node_affinity;
}

static bool prefers_nodes(const struct pod_spec *spec)
{
    return spec->preferred_nodes.count;
}

static void find(struct rule *rule)
{
    static const struct pod_rule required = {RANK_REQUIRED, "required node affinity",
                                             breaks_required, describe_required, requires_nodes};
    static const struct pod_rule preferred = {RANK_PREFERRED, "preferred node affinity",
                                              breaks_preferred, describe_preferred, prefers_nodes};
    struct map *best_weights = rule->state = ARENA_NEW(rule->arena, struct map);
    best_weights->arena = rule->arena;
    if (rule->config->node_affinity.required)
        pod_rule_find(rule, &required);
    if (rule->config->node_affinity.preferred)
        pod_rule_find(rule, &preferred);
}

static void price_preferred(struct rule *rule, const struct quote *quote, int64_t *costs)
{
    struct preferred_node_terms terms = quote->pod->pod->spec->preferred_nodes;
    int64_t total = 0, *weights = memory_alloc(quote->nodes.count, sizeof *weights);
    EACH (term, terms)
        total += term->weight;
    sched_add_preferences(rule->sched, terms, quote->nodes, weights);
    for (size_t i = 0; i < quote->nodes.count; i++)
        costs[i] += total - weights[i];
    free(weights);
}

static void price(struct rule *rule, const struct quote *quote)
{
    const struct node_affinity_args *args = &rule->config->node_affinity;
    const struct pod_spec *spec = quote->pod->pod->spec;
    if (!rule_covers(rule, quote->pod))
        return;
    if (args->required && spec->node_affinity && quote->costs[RANK_REQUIRED]) {
        const uint64_t *affine = sched_affine_nodes(rule->sched, spec);
        for (size_t i = 0; i < quote->nodes.count; i++)
            quote->costs[RANK_REQUIRED][i] += !bitset_has(affine, quote->nodes.items[i]);
    }
    if (args->preferred && spec->preferred_nodes.count && quote->costs[RANK_PREFERRED])
        price_preferred(rule, quote, quote->costs[RANK_PREFERRED]);
}

const struct strategy node_affinity_strategy = {
    .find = find, .offenders = pod_rule_offenders, .price = price};
