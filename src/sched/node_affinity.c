/* NodeName and NodeAffinity. */
#include "plugins.h"

void node_name_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    if (text_empty(info->pod->node_name))
        return;
    int named = sched_node_index(sched, info->pod->node_name);
    KEEP_IF(nodes, node, node == named);
}

void node_name_why(struct sched *sched, const struct pod_info *info, int node, struct buffer *out)
{
    (void)sched, (void)node;
    buffer_printf(out, "the pod names node %s", info->pod->node_name);
}

static const uint64_t *matching_nodes(struct sched *sched, struct labels required,
                                      const struct node_selector *affinity)
{
    if (!required.count && !affinity)
        return sched->all_nodes;
    void **slot = map_slot(&sched->node_sets, MAP_KEY(required.items, affinity));
    if (!*slot) {
        uint64_t *set = *slot = bitset_new(&sched->arena, (size_t)sched->node_count);
        for (int node = 0; node < sched->node_count; node++) {
            const struct meta *meta = &sched->node_infos[node].node->meta;
            if (labels_contain(meta->labels, required) &&
                node_selector_matches(affinity, meta->labels, meta->name))
                bitset_add(set, node);
        }
    }
    return *slot;
}

const uint64_t *sched_affine_nodes(struct sched *sched, const struct pod_spec *spec)
{
    return matching_nodes(sched, spec->node_selector, spec->node_affinity);
}

void node_affinity_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    nodes_keep(sched, nodes, sched_affine_nodes(sched, info->pod->spec));
    nodes_keep(sched, nodes,
               matching_nodes(sched, (struct labels){0}, info->shape->profile->added_affinity));
}

void node_affinity_why(struct sched *sched, const struct pod_info *info, int node,
                       struct buffer *out)
{
    const struct pod_spec *spec = info->pod->spec;
    EACH (label, spec->node_selector) {
        if (!labels_contain(labels_of(sched, node), (struct labels){label, 1})) {
            buffer_printf(out, "not selected by nodeSelector %s=%s", label->key, label->value);
            return;
        }
    }
    if (bitset_has(sched_affine_nodes(sched, spec), node)) {
        buffer_add_text(out, "not selected by the scheduler profile's addedAffinity");
        return;
    }
    buffer_add_text(out, "not selected by required node affinity");
    if (spec->node_affinity && spec->node_affinity->terms.count == 1 &&
        spec->node_affinity->terms.items[0].match_expressions.count) {
        buffer_add_text(out, " ");
        selector_describe(
            &(struct selector){.match_expressions =
                                   spec->node_affinity->terms.items[0].match_expressions},
            out);
    }
}

static const uint64_t *nodes_of_term(struct sched *sched, const struct node_term *term)
{
    void **slot = map_slot(&sched->node_sets,
                           MAP_KEY(term->match_expressions.items, term->match_fields.items, NULL));
    if (!*slot) {
        uint64_t *set = *slot = bitset_new(&sched->arena, (size_t)sched->node_count);
        for (int node = 0; node < sched->node_count; node++)
            if (node_term_matches(term, labels_of(sched, node),
                                  sched->node_infos[node].node->meta.name))
                bitset_add(set, node);
    }
    return *slot;
}

void sched_add_preferences(struct sched *sched, struct preferred_node_terms terms,
                           struct nodes nodes, int64_t *sums)
{
    EACH (term, terms) {
        const uint64_t *set = nodes_of_term(sched, &term->preference);
        for (size_t i = 0; i < nodes.count; i++)
            sums[i] += bitset_has(set, nodes.items[i]) ? term->weight : 0;
    }
}

bool node_affinity_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                         int64_t *scores)
{
    struct preferred_node_terms own = info->pod->spec->preferred_nodes,
                                added = info->shape->profile->added_preferences;
    if (!own.count && !added.count)
        return false;
    sched_add_preferences(sched, own, nodes, scores);
    sched_add_preferences(sched, added, nodes, scores);
    scores_normalize(scores, nodes.count);
    return true;
}
