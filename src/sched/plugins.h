/* The filters and scores. Each takes a whole list of nodes, so that what it needs to know of the
 * pod is worked out once and its loop stays tight. */
#ifndef SCHED_PLUGINS_H
#define SCHED_PLUGINS_H

#include "core.h"

#define MAX_SCORE 100

/* Drops the nodes that fail, keeping the order of the rest. */
typedef void filter_fn(struct sched *sched, const struct pod_info *info, struct nodes *nodes);
/* Says why a node failed. */
typedef void why_fn(struct sched *sched, const struct pod_info *info, int node, struct buffer *out);
/* Gives each node 0 to MAX_SCORE, in `scores`, which comes zeroed. False if the plugin skips, and
 * then it leaves them so. */
typedef bool score_fn(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                      int64_t *scores);

filter_fn unschedulable_filter, taints_filter, node_name_filter, node_affinity_filter, ports_filter,
    resources_filter, volume_restrictions_filter, volume_limits_filter, volume_binding_filter,
    volume_zone_filter, spread_filter, pod_affinity_filter, devices_filter,
    declared_features_filter;

why_fn unschedulable_why, taints_why, node_name_why, node_affinity_why, ports_why, resources_why,
    volume_restrictions_why, volume_limits_why, volume_binding_why, volume_zone_why, spread_why,
    pod_affinity_why, devices_why, declared_features_why;

score_fn taints_score, node_affinity_score, resources_score, balance_score, spread_score,
    pod_affinity_score, images_score, volume_binding_score;

/* Scales raw scores so that the highest is MAX_SCORE. */
static inline void scores_normalize(int64_t *raw, size_t count)
{
    int64_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, raw[i]);
    for (size_t i = 0; highest && i < count; i++)
        raw[i] = raw[i] ? MAX_SCORE * raw[i] / highest : 0;
}

/* Whether the pod has a volume whose CSIDriver keeps it off the nodes without that driver. */
bool volume_limits_require_driver(struct sched *sched, const struct pod_info *info);

/* Whether the pod could be placed on a node that has the taints of an unreachable one. */
bool tolerates_unreachable(const struct pod_spec *spec);

/* resources_filter through the cache of results by node, for a question about the whole cluster. */
filter_fn resources_keep_fitting;

#endif
