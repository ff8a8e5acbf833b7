#include "brakes.h"

#include "respread/clock.h"

struct hold check_refusals(const struct view *view, const struct ledger *ledger,
                           struct intent intent)
{
    (void)view;
    return ledger_refusal(ledger, intent.pod->pod);
}

static bool is_paused(const struct store *store, const char *namespace)
{
    const struct meta *object = namespace ? store_find(store, KIND_NAMESPACE, "", namespace) : NULL;
    return object && text_eq(labels_get(object->annotations, ANNOTATION_PAUSED), "true");
}

struct hold check_pause(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    (void)ledger;
    const char *namespaces[] = {view->options->own_namespace, intent.pod->pod->meta.namespace};
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (is_paused(view->options->store, namespaces[i]))
            return HOLD_WITH(PAUSED, .texts = {namespaces[i]});
    return view_policy(view, intent.pod)->outside_window ? HOLD(OUTSIDE_WINDOW) : NO_HOLD;
}

struct hold check_outage(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    (void)ledger, (void)intent;
    struct share most = view_cluster_policy(view)->max_not_ready_nodes;
    if (view->not_ready_count <= share_of(most, view->nodes->count))
        return NO_HOLD;
    return HOLD_WITH(OUTAGE, .texts = {most.percent ? "%" : ""},
                     .numbers = {view->not_ready_count, view->nodes->count, most.value});
}

struct hold check_history(const struct view *view, const struct ledger *ledger,
                          struct intent intent)
{
    const struct workload *workload = intent.pod->workload;
    int64_t until_ms;
    enum hold_reason reason =
        history_holds(view->options->history, workload->namespace, workload->title,
                      workload->desired, view->now_ms, &until_ms);
    if (reason == HOLD_KEEPS_DRIFTING)
        return HOLD_WITH(KEEPS_DRIFTING, .numbers = {until_ms});
    if (reason)
        return HOLD_WITH(BACKED_OFF, .numbers = {until_ms});
    return ledger_has_missed(ledger, workload) ? HOLD(MISSED_IN_CYCLE) : NO_HOLD;
}

/* A cycle may end before its replacement's time is up, and so never see it miss. */
struct hold check_overdue_replacement(const struct view *view, const struct ledger *ledger,
                                      struct intent intent)
{
    const struct workload *workload = intent.pod->workload;
    int64_t earliest_ms = view->now_ms - DAY_MS,
            latest_ms = view->now_ms - view_cluster_policy(view)->replacement_timeout_ms;
    if (workload->ready >= workload->desired || ledger_evictions_of(ledger, workload) ||
        !history_moved_since(view->options->history, workload->namespace, workload->title,
                             earliest_ms))
        return NO_HOLD;
    EACH_POINTER (info, workload->pods) {
        const struct pod *pod = info->pod;
        if (!info->simulated && !pod_is_ready(pod) && !pod_is_finished(pod) &&
            !pod->meta.deleted_ms && pod->meta.created_ms >= earliest_ms &&
            pod->meta.created_ms <= latest_ms)
            return HOLD_WITH(OVERDUE_REPLACEMENT, .texts = {pod->meta.name});
    }
    return NO_HOLD;
}
