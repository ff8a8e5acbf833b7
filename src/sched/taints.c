/* NodeUnschedulable and TaintToleration. */
#include "plugins.h"

void unschedulable_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    static const struct taint cordon = {TAINT_UNSCHEDULABLE, "", EFFECT_NO_SCHEDULE};
    if (sched->any_cordoned && !taint_is_tolerated(&cordon, info->pod->spec->tolerations))
        KEEP_IF(nodes, node, !bitset_has(sched->cordoned, node));
}

void unschedulable_why(struct sched *sched, const struct pod_info *info, int node,
                       struct buffer *out)
{
    (void)sched, (void)info, (void)node;
    buffer_add_text(out, "cordoned");
}

bool tolerates_unreachable(const struct pod_spec *spec)
{
    static const struct taint taints[] = {{TAINT_UNREACHABLE, "", EFFECT_NO_SCHEDULE},
                                          {TAINT_UNREACHABLE, "", EFFECT_NO_EXECUTE}};
    return !taints_repel((struct taints){taints, COUNT_OF(taints)}, spec->tolerations);
}

const uint64_t *sched_tolerated_nodes(struct sched *sched, const struct pod_spec *spec)
{
    void **slot = map_slot(&sched->node_sets, MAP_KEY(spec->tolerations.items));
    if (!*slot) {
        uint64_t *set = *slot = bitset_new(&sched->arena, (size_t)sched->node_count);
        for (int node = 0; node < sched->node_count; node++)
            if (!taints_repel(sched->node_infos[node].node->taints, spec->tolerations))
                bitset_add(set, node);
    }
    return *slot;
}

void taints_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    nodes_keep(sched, nodes, sched_tolerated_nodes(sched, info->pod->spec));
    if (sched->unreachable_count && !tolerates_unreachable(info->pod->spec))
        KEEP_IF(nodes, node, !bitset_has(sched->unreachable, node));
}

void taints_why(struct sched *sched, const struct pod_info *info, int node, struct buffer *out)
{
    const struct taint *taint =
        taints_repel(sched->node_infos[node].node->taints, info->pod->spec->tolerations);
    buffer_add_text(out, taint ? "tainted " : "unreachable");
    if (taint)
        taint_describe(taint, out);
}

void sched_steer(struct sched *sched, const char *installation, const uint64_t *nodes)
{
    sched->installation = installation;
    sched->steered = nodes;
}

static int64_t count_soft_taints(const struct sched *sched, int node,
                                 struct tolerations tolerations)
{
    const struct taint steering = {TAINT_STEERING, sched->installation, EFFECT_PREFER_NO_SCHEDULE};
    int64_t count = sched->steered && bitset_has(sched->steered, node) &&
                    !taint_is_tolerated(&steering, tolerations);
    EACH (taint, sched->node_infos[node].node->taints)
        count += taint->effect == EFFECT_PREFER_NO_SCHEDULE &&
                 !(sched->installation && taint_steers_for(taint, sched->installation)) &&
                 !taint_is_tolerated(taint, tolerations);
    return count;
}

bool taints_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                  int64_t *scores)
{
    if (sched->any_soft_taint || sched->steered) {
        for (size_t i = 0; i < nodes.count; i++)
            scores[i] += count_soft_taints(sched, nodes.items[i], info->pod->spec->tolerations);
        scores_normalize(scores, nodes.count);
    }
    for (size_t i = 0; i < nodes.count; i++)
        scores[i] = MAX_SCORE - scores[i];
    return true;
}
