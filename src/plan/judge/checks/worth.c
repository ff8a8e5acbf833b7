#include "worth.h"

#include <stdlib.h>

#include "allowed.h"

static bool may_go(const struct view *view, const struct goal *goal, const struct pod_info *pod)
{
    return goal_may_take(view, goal, pod) &&
           !protections_find(view, view_policy(view, pod), goal, pod, NULL).cause;
}

/* Takes the node's last Ready replicas off it, under the caller's checkpoint. Returns whether it
 * has a cheaper pod of no higher priority. */
static bool remove_last_replicas(const struct view *view, struct intent intent,
                                 struct pod_infos offenders)
{
    bool cheaper = false;
    EACH_POINTER (pod, offenders) {
        bool last = is_last_ready_replica(pod);
        if ((!last && cheaper) || !may_go(view, intent.goal, pod))
            continue;
        if (last)
            sched_set(view->sched, pod, NO_NODE, PRESENCE_ABSENT);
        else if (pod_priority(pod->pod->spec) <= pod_priority(intent.pod->pod->spec))
            cheaper = true;
    }
    return cheaper;
}

struct hold check_worth(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    (void)ledger;
    const struct goal *goal = intent.goal;
    /* A measured figure does not follow what is only tried on the view. */
    if (!goal->relieves_requests || !is_last_ready_replica(intent.pod))
        return NO_HOLD;
    struct pod_infos offenders = {0};
    size_t checkpoint = sched_checkpoint(view->sched);
    goal_list(view, goal, &offenders);
    bool has_cheaper = remove_last_replicas(view, intent, offenders);
    offenders.count = 0;
    if (has_cheaper)
        goal_list(view, goal, &offenders);
    sched_undo(view->sched, checkpoint);
    free(offenders.items);
    return offenders.count
               ? HOLD_WITH(NOT_WORTH_OUTAGE, .texts = {view_node_name(view, goal->node)})
               : NO_HOLD;
}
