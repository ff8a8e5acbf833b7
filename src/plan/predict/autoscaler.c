#include "autoscaler.h"

enum {
    MOST_WAITING_PODS = 3
};

static bool lacks_only_room(struct sched *sched, const struct pod_info *pod, int node)
{
    return sched_check(sched, pod, node, 1U << FILTER_RESOURCES) == FILTER_NONE;
}

/* Pending pods that a new node would help are the ones that have called for one. */
static bool lacks_room(const struct view *view, const struct pod_info *pod)
{
    for (int node = 0; node < view->nodes->count; node++)
        if (lacks_only_room(view->sched, pod, node))
            return true;
    return false;
}

static bool has_turn(const struct view *view, const struct ledger *ledger,
                     const struct workload *workload)
{
    int64_t waiting = ledger->autoscaler_moves;
    const struct shape *last = NULL;
    bool last_lacks_room = false;
    if (ledger_unsettled(ledger, workload->namespace, workload->title) ||
        ledger_has_called_autoscaler(ledger, workload))
        return false;
    EACH_POINTER (pod, *queue_unschedulable(view->queue)) {
        if (pod->presence != PRESENCE_ABSENT || pod->workload->ownerless ||
            ledger_is_new(ledger, pod))
            continue;
        if (pod->workload == workload || waiting >= MOST_WAITING_PODS)
            return false;
        last_lacks_room = pod->shape == last ? last_lacks_room : lacks_room(view, pod);
        last = pod->shape;
        waiting += last_lacks_room;
    }
    return waiting < MOST_WAITING_PODS;
}

static bool a_better_node_is_full(const struct trial *trial)
{
    const struct scratch *scratch = &trial->view->scratch;
    struct sched *sched = trial->view->sched;
    struct nodes all = sched_order(sched);
    trial_compare(trial, all);
    sched_filter(sched, trial->replacement, scratch->verdicts);
    EACH (node, all)
        if (bitset_has(scratch->better, *node) && scratch->verdicts[*node] == FILTER_RESOURCES &&
            !trial_objection(trial, *node) && lacks_only_room(sched, trial->replacement, *node))
            return true;
    return false;
}

/* It must not find its way back when the old pod has gone, nor take another pod's place. */
bool autoscaler_may_be_called(const struct trial *trial)
{
    struct sched *sched = trial->view->sched;
    if (trial->released || trial->aside ||
        !view_policy(trial->view, trial->old)->evict_for_autoscaler ||
        trial->problem->rank > RANK_HARD_SPREAD ||
        !has_turn(trial->view, trial->ledger, trial->old->workload) ||
        !a_better_node_is_full(trial) || sched_preempt(sched, trial->replacement).node != NO_NODE)
        return false;
    size_t checkpoint = sched_checkpoint(sched);
    sched_set(sched, trial->old, NO_NODE, PRESENCE_ABSENT);
    bool stays_pending = !sched_filter(sched, trial->replacement, NULL).count &&
                         sched_preempt(sched, trial->replacement).node == NO_NODE;
    sched_undo(sched, checkpoint);
    return stays_pending;
}
