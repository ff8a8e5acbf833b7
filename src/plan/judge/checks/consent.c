#include "consent.h"

static struct hold belongs_to_node(const struct view *view, const struct pod_info *pod)
{
    (void)view;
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

void consent_ask(const struct view *view, unsigned consents, const struct pod_info *pod,
                 struct collector *found)
{
    static const struct {
        struct hold (*check)(const struct view *view, const struct pod_info *pod);
        enum consent lifted_by; /* or 0 */
    } checks[] = {
        {belongs_to_node, 0},          {has_lost_its_node, 0},
        {has_no_owner, CONSENT_FORCE}, {is_running_job, CONSENT_FORCE},
        {asks_to_stay, CONSENT_FORCE}, {has_empty_dir, CONSENT_EMPTY_DIR},
    };
    /* A finished pod has nothing left to lose. */
    if (pod_is_finished(pod->pod))
        consents |= CONSENT_FORCE | CONSENT_EMPTY_DIR;
    for (size_t i = 0; collector_wants_more(found) && i < COUNT_OF(checks); i++)
        if (!(consents & checks[i].lifted_by))
            collector_add(found, checks[i].check(view, pod));
}
