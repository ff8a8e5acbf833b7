#include "stuck.h"

#include "evidence.h"
#include "respread/youngest.h"

/* A note on a replacement that was never seen fits any pod created since. It stands for one. */
static void recall_workload(const struct view *view, struct ledger *ledger,
                            const struct workload *workload)
{
    const struct history *history = view->options->history;
    bool unseen = true;
    EACH_POINTER (info, workload->pods) {
        const struct meta *meta = &info->pod->meta;
        if (info->simulated ||
            !history_noted_until(history, workload->title, meta, NOTE_CREATED, unseen))
            continue;
        if (!history_noted_until(history, workload->title, meta, NOTE_CREATED, false)) {
            if (history_has_recovered(info->pod, view->now_ms) || meta->deleted_ms)
                continue;
            unseen = false;
        }
        VEC_PUSH(ledger->arena, &ledger->past_replacements,
                 (struct past_replacement){meta->namespace, meta->name, meta->uid, NULL});
    }
}

void stuck_recall(const struct view *view, struct ledger *ledger)
{
    const struct history *history = view->options->history;
    if (history && history->entries.count)
        EACH_POINTER (workload, *sched_workloads(view->sched))
            recall_workload(view, ledger, workload);
}

/* `move` is NULL for an earlier cycle's. */
static bool has_recovered(const struct view *view, const struct pod *pod, const struct move *move)
{
    if (pod->phase == PHASE_FAILED)
        return evidence_was_made_up_for(view->options->store, pod);
    return (pod_is_ready(pod) && move && !outcome_is_miss(move->outcome)) ||
           history_has_recovered(pod, view->now_ms);
}

static bool is_listed(const struct ledger *ledger, const struct pod *pod)
{
    EACH (stuck, ledger->stuck)
        if (stuck->name == pod->meta.name && stuck->namespace == pod->meta.namespace)
            return true;
    return false;
}

/* `step` is the one that still follows it, or NULL. */
static void look_at(const struct view *view, struct ledger *ledger, struct past_replacement which,
                    const struct attempt *attempt)
{
    const struct move *move = which.move;
    const struct pod *pod =
        evidence_find_pod(view->options->store, which.namespace, which.name, which.uid);
    if (!pod || pod->meta.deleted_ms || has_recovered(view, pod, move) || is_listed(ledger, pod))
        return;
    int64_t age_ms = view->now_ms - (attempt ? attempt->created_ms : pod->meta.created_ms);
    bool failed = evidence_failing(pod) || pod->phase == PHASE_FAILED ||
                  (move && outcome_is_miss(move->outcome)) ||
                  age_ms >= view_cluster_policy(view)->replacement_timeout_ms;
    bool had_started = move && move->outcome == OUTCOME_CRASHED;
    bool awaits_node = move && move->step.for_autoscaler && text_empty(pod->node_name);
    if (failed || (age_ms >= OVERDUE_MS && !awaits_node))
        VEC_PUSH(ledger->arena, &ledger->stuck,
                 (struct stuck){pod->meta.namespace, pod->meta.name,
                                had_started ? "" : pod->node_name, pod->meta.created_ms, failed,
                                attempt != NULL});
}

/* Each of these namespaces has lost a pod, and has created none since. */
static void look_at_namespaces(const struct view *view, struct ledger *ledger)
{
    const struct store *store = view->options->store;
    EACH (known, view->options->history->namespaces) {
        const struct meta *namespace = store_find(store, KIND_NAMESPACE, "", known->name);
        if (namespace && !*known->awaited && known->since_ms + DAY_MS > view->now_ms &&
            youngest_pod_ms(store, known->name) <= known->youngest_ms)
            VEC_PUSH(ledger->arena, &ledger->stuck,
                     (struct stuck){.namespace = namespace->name, .node = "", .failed = true});
    }
}

void stuck_survey(const struct view *view, struct ledger *ledger)
{
    ledger->stuck.count = 0;
    EACH_POINTER (attempt, ledger->in_flight) {
        const struct move *move = attempt->move;
        const struct past_replacement which = {move->namespace, move->replacement,
                                               move->replacement_uid, move};
        if (attempt->phase < ATTEMPT_READY)
            look_at(view, ledger, which, attempt);
    }
    EACH (which, ledger->past_replacements)
        look_at(view, ledger, *which, NULL);
    if (view->options->history)
        look_at_namespaces(view, ledger);
}
