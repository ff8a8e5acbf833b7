#include "allowed.h"

#include "clean_up.h"
#include "consent.h"
#include "evictor.h"
#include "replaced.h"
#include "surge.h"
#include "tenant.h"

struct hold check_newcomer(const struct view *view, const struct ledger *ledger,
                           struct intent intent)
{
    (void)view;
    if (ledger_is_new(ledger, intent.pod))
        return HOLD(MADE_IN_CYCLE);
    return text_empty(intent.pod->pod->node_name) ? HOLD(BEING_SCHEDULED) : NO_HOLD;
}

struct hold check_departure(const struct view *view, const struct ledger *ledger,
                            struct intent intent)
{
    (void)view;
    if (intent.goal->necessity != NECESSITY_ORDER)
        return NO_HOLD;
    if (intent.pod->presence == PRESENCE_TERMINATING)
        return HOLD(SHUTTING_DOWN);
    if (!labels_get(intent.pod->pod->meta.labels, LABEL_RELEASED))
        return NO_HOLD;
    struct hold own = ledger_refusal(ledger, intent.pod);
    return own.cause == CAUSE_STAYS_RELEASED ? own : HOLD(SURGED_BY_ANOTHER);
}

struct hold check_node_count(const struct view *view, const struct ledger *ledger,
                             struct intent intent)
{
    (void)ledger;
    if (is_clean_up(intent.goal, intent.pod))
        return NO_HOLD;
    int first = bitset_next(intent.goal->seen, 0, (size_t)view->nodes->count);
    return first < 0 || bitset_next(intent.goal->seen, first + 1, (size_t)view->nodes->count) < 0
               ? HOLD(FEW_NODES)
               : NO_HOLD;
}

/* What respread's own protections are asked. */
struct subject {
    const struct view *view;
    const struct policy *policy;
    const struct pod_info *pod;
    bool restart; /* a restart strategy is asking */
    bool clean_up;
};

static struct hold asks_not_to_be_disrupted(const struct subject *subject)
{
    struct stay_request request = pod_asks_to_stay(subject->pod->pod, subject->view->now_ms);
    if (request.until_ms)
        return HOLD_WITH(ANNOTATED_FOR_A_TIME, .texts = {request.annotation, request.value},
                         .numbers = {request.until_ms});
    return request.annotation ? HOLD_WITH(ANNOTATED, .texts = {request.annotation, request.value})
                              : NO_HOLD;
}

/* A StatefulSet replaces a pod only once its kubelet has said that it is gone. */
static bool can_go_without_kubelet(const struct subject *subject)
{
    return subject->clean_up && (pod_is_finished(subject->pod->pod) ||
                                 subject->pod->workload->traits->role != ROLE_MEMBER);
}

static struct hold is_on_unavailable_node(const struct subject *subject)
{
    const struct view *view = subject->view;
    int index = subject->pod->node;
    const struct node *node = sched_node(view->sched, index);
    if (view->ready_since_ms[index] == INT64_MAX && !can_go_without_kubelet(subject) &&
        !surge_outruns_removal(view, subject->pod))
        return HOLD_WITH(
            NODE_UNAVAILABLE,
            .texts = {node->meta.name, node_is_ready(node) ? "being removed" : "not Ready"});
    if (!bitset_has(view_nodes_matching(view, subject->policy->node_selector), index))
        return HOLD(NODE_NOT_SELECTED);
    return NO_HOLD;
}

static struct hold has_unknown_owner(const struct subject *subject)
{
    const struct owner_reference *owner = pod_controller(subject->pod->pod);
    if (!owner || owner_kind_of(owner)->makes_pods ||
        texts_have(subject->policy->trusted_owner_kinds, owner->kind))
        return NO_HOLD;
    return HOLD_WITH(UNKNOWN_OWNER, .texts = {owner->kind, owner->api_version});
}

static struct hold restarts_its_group(const struct subject *subject)
{
    if (pod_is_in_group(subject->pod->pod))
        return HOLD_WITH(RESTARTS_GROUP, .texts = {subject->pod->workload->title});
    return NO_HOLD;
}

static struct hold is_rolling_out(const struct subject *subject)
{
    const struct workload *workload = subject->pod->workload;
    if (workload_is_rolling_out(subject->view, workload))
        return HOLD_WITH(ROLLOUT, .texts = {workload->title});
    return NO_HOLD;
}

static struct hold would_cost_its_job(const struct subject *subject)
{
    if (subject->restart || subject->pod->workload->traits->role != ROLE_TASK ||
        job_forgives_disruption(sched_owner(subject->pod)))
        return NO_HOLD;
    return HOLD(COSTS_JOB);
}

static bool has_other_live_user(const struct sched *sched, const struct pod_info *pod,
                                const char *claim)
{
    EACH_POINTER (user, *sched_claim_users(sched, pod->pod->meta.namespace, claim))
        if (user != pod && user->presence == PRESENCE_LIVE)
            return true;
    return false;
}

static struct hold shares_claim(const struct subject *subject)
{
    const struct pod *pod = subject->pod->pod;
    EACH (volume, pod->spec->volumes) {
        if (text_empty(volume->claim_name) || pod_is_finished(pod) ||
            !has_other_live_user(subject->view->sched, subject->pod, volume->claim_name))
            continue;
        const struct claim *claim = store_find(subject->view->options->store, KIND_CLAIM,
                                               pod->meta.namespace, volume->claim_name);
        if (claim && texts_have(claim->spec.access_modes, "ReadWriteOnce") &&
            !texts_have(claim->spec.access_modes, "ReadWriteMany"))
            return HOLD_WITH(SHARED_CLAIM, .texts = {volume->claim_name});
    }
    return NO_HOLD;
}

static struct hold is_unpredictable(const struct subject *subject)
{
    const char *why = pod_is_finished(subject->pod->pod)
                          ? NULL
                          : sched_unpredictable(subject->view->sched, subject->pod);
    return why ? HOLD_WITH(UNPREDICTABLE, .texts = {why}) : NO_HOLD;
}

/* Whom a protection binds besides the rules; they combine. */
enum binds {
    BINDS_RULES = 0,
    BINDS_CLEAN_UP = 1,
    BINDS_ORDERS = 2,
};

static const struct {
    struct hold (*check)(const struct subject *subject);
    unsigned binds;
} own_protections[] = {
    {asks_not_to_be_disrupted, BINDS_CLEAN_UP},
    {is_on_unavailable_node, BINDS_CLEAN_UP},
    {has_unknown_owner, BINDS_RULES},
    {restarts_its_group, BINDS_ORDERS},
    {is_rolling_out, BINDS_ORDERS},
    {would_cost_its_job, BINDS_RULES},
    {shares_claim, BINDS_ORDERS},
    {is_unpredictable, BINDS_ORDERS},
};

static void ask_evictors(const struct view *view, const struct policy *policy,
                         const struct goal *goal, const struct pod_info *pod,
                         struct collector *found)
{
    struct profiles asked =
        goal && goal->profile ? (struct profiles){goal->profile, 1} : policy->profiles;
    EACH (profile, asked)
        evictor_ask(view, policy, &profile->evictor, pod, found);
    /* A namespace cannot shake off the cluster's protections by bringing its own profiles. */
    if (policy->own_profiles)
        EACH (profile, view_cluster_policy(view)->profiles)
            evictor_ask(view, policy, &profile->evictor, pod, found);
}

struct hold protections_find(const struct view *view, const struct policy *policy,
                             const struct goal *goal, const struct pod_info *pod, struct holds *all)
{
    struct collector found = {.all = all};
    const struct subject subject = {view, policy, pod, goal && goal->necessity == NECESSITY_RESTART,
                                    is_clean_up(goal, pod)};
    unsigned asker = subject.clean_up ? BINDS_CLEAN_UP : BINDS_RULES;
    if (goal && goal->necessity == NECESSITY_ORDER) {
        asker = BINDS_ORDERS;
        consent_ask(view, goal, pod, &found);
    } else if (goal && !goal->profile && !policy->profiles.count) {
        consent_ask(view, goal, pod, &found); /* no DefaultEvictor is there to protect it */
    } else {
        ask_evictors(view, policy, goal, pod, &found);
    }
    if (asker != BINDS_ORDERS)
        tenant_ask(view, policy, goal, pod, &found);
    for (size_t i = 0; collector_wants_more(&found) && i < COUNT_OF(own_protections); i++)
        if ((own_protections[i].binds & asker) == asker)
            collector_add(&found, own_protections[i].check(&subject));
    return found.first;
}

struct hold check_protections(const struct view *view, const struct ledger *ledger,
                              struct intent intent)
{
    (void)ledger;
    return protections_find(view, view_policy(view, intent.pod), intent.goal, intent.pod, NULL);
}
