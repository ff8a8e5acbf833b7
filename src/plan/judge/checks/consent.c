#include "consent.h"

static struct hold belongs_to_node(const struct pod_info *pod)
{
    if (!pod_belongs_to_node(pod->pod))
        return NO_HOLD;
    return pod->workload->traits->role == ROLE_AGENT ? HOLD(DAEMON) : HOLD(STATIC);
}

static struct hold has_lost_its_node(const struct view *view, const struct pod_info *pod)
{
    const struct node *node = sched_node(view->sched, pod->node);
    return node_is_ready(node) || pod_is_finished(pod->pod)
               ? NO_HOLD
               : HOLD_WITH(NODE_UNAVAILABLE, .texts = {node->meta.name, "not Ready"});
}

static struct hold has_no_owner(const struct view *view, const struct pod_info *pod)
{
    (void)view;
    return pod->workload->ownerless ? HOLD(UNFORCED_BARE) : NO_HOLD;
}

static struct hold is_running_job(const struct view *view, const struct pod_info *pod)
{
    (void)view;
    return pod->workload->traits->role == ROLE_TASK ? HOLD(UNFORCED_JOB) : NO_HOLD;
}

static struct hold asks_to_stay(const struct view *view, const struct pod_info *pod)
{
    const char *annotation = pod_asks_to_stay(pod->pod, view->now_ms).annotation;
    return annotation ? HOLD_WITH(UNFORCED_ANNOTATED, .texts = {annotation}) : NO_HOLD;
}

static struct hold has_empty_dir(const struct view *view, const struct pod_info *pod)
{
    (void)view;
    EACH (volume, pod->pod->spec->volumes)
        if (volume->empty_dir)
            return HOLD_WITH(LOSES_EMPTY_DIR, .texts = {volume->name});
    return NO_HOLD;
}

static const struct {
    struct hold (*check)(const struct view *view, const struct pod_info *pod);
    enum consent lifted_by;
} harms[] = {
    {has_no_owner, CONSENT_FORCE},
    {is_running_job, CONSENT_FORCE},
    {asks_to_stay, CONSENT_FORCE},
    {has_empty_dir, CONSENT_EMPTY_DIR},
};

/* A finished pod has nothing left to lose. */
static struct hold harm_to(const struct view *view, const struct pod_info *pod, size_t row)
{
    return pod_is_finished(pod->pod) ? NO_HOLD : harms[row].check(view, pod);
}

unsigned consent_needed(const struct view *view, const struct pod_info *pod)
{
    unsigned needed = 0;
    for (size_t i = 0; i < COUNT_OF(harms); i++)
        needed |= harm_to(view, pod, i).cause ? harms[i].lifted_by : 0;
    return needed;
}

/* Whoever applies a plan agrees to what its steps show, a DaemonSet's restart included. */
void consent_ask(const struct view *view, const struct goal *goal, const struct pod_info *pod,
                 struct collector *found)
{
    unsigned consents = goal->consents;
    if (goal->command) {
        EACH (step, goal->command->steps)
            consents |= text_eq(step->name, pod->pod->meta.name) &&
                                text_eq(step->namespace, pod->pod->meta.namespace)
                            ? step->consents
                            : 0;
    } else {
        collector_add(found, belongs_to_node(pod));
    }
    if (goal->aim == AIM_MOVE_ONE && goal->destinations && !goal_needs_landing(goal, pod))
        collector_add(found, HOLD(NOTHING_TO_PLACE));
    collector_add(found, has_lost_its_node(view, pod));
    for (size_t i = 0; collector_wants_more(found) && i < COUNT_OF(harms); i++)
        if (!(consents & harms[i].lifted_by))
            collector_add(found, harm_to(view, pod, i));
}

bool consent_lifts(struct hold hold)
{
    enum hold_reason reason = hold_reason(hold);
    return (reason == HOLD_ROLLOUT && hold.cause != CAUSE_FOREIGN_SURGE) ||
           reason == HOLD_SHARED_CLAIM || reason == HOLD_UNPREDICTABLE ||
           reason == HOLD_NO_REPLACEMENT;
}
