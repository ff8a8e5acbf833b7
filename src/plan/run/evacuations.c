#include "evacuations.h"

/* Whatever the feature gate says, a pod whose eviction this respread asked for is not asked again.
 */
static bool is_evacuating(const struct view *view, const struct pod_info *pod)
{
    const struct meta *meta = &pod->pod->meta;
    if (pod->presence != PRESENCE_LIVE)
        return false;
    return (view_cluster_policy(view)->evictions_in_background &&
            labels_get(meta->annotations, ANNOTATION_REQUEST_EVICT_ONLY) &&
            labels_get(meta->annotations, ANNOTATION_EVICTION_IN_PROGRESS)) ||
           history_noted_until(view->options->history, pod->workload->title, meta, NOTE_EVACUATING,
                               false) > view->now_ms;
}

void evacuations_count(const struct view *view, struct ledger *ledger)
{
    EACH_POINTER (pod, *sched_pods(view->sched)) {
        if (!text_empty(pod->pod->node_name) && is_evacuating(view, pod)) {
            ledger_count_evacuation(ledger, pod->pod);
            ledger_refuse(ledger, pod->pod, HOLD(EVACUATING));
        }
    }
}
