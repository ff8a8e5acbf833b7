/* Rule 1 of the promise: the policy selects the pod, and no protection covers it. */
#include <inttypes.h>

#include "planner.h"

#define PROTECTED(...) hold_because(planner, HOLD_PROTECTED, __VA_ARGS__)

static const char *annotation(const struct pod_info *pod, const char *key)
{
    return labels_get(pod->pod->meta.annotations, key);
}

/* descheduler's DefaultEvictor */

static struct hold prefers_to_stay(struct planner *planner, const struct evictor *evictor,
                                   const struct pod_info *pod)
{
    if (evictor->no_eviction_mandatory && annotation(pod, ANNOTATION_PREFER_NO_EVICTION))
        return PROTECTED("it is annotated prefer-no-eviction, and noEvictionPolicy is Mandatory");
    return NO_HOLD;
}

static struct hold is_static(struct planner *planner, const struct evictor *evictor,
                             const struct pod_info *pod)
{
    (void)evictor;
    const char *source = annotation(pod, ANNOTATION_CONFIG_SOURCE);
    if (annotation(pod, ANNOTATION_MIRROR) || (source && !text_eq(source, "api")))
        return PROTECTED("it is a static pod, which its kubelet runs");
    return NO_HOLD;
}

/* UNSET if the evictor names a class that does not exist. Two classes always do. */
static int64_t priority_threshold(const struct planner *planner, const struct evictor *evictor)
{
    if (text_empty(evictor->priority_class))
        return evictor->priority_threshold;
    const struct priority_class *class =
        store_find(planner->options.store, KIND_PRIORITY_CLASS, "", evictor->priority_class);
    return class                                                         ? class->value
           : text_eq(evictor->priority_class, "system-cluster-critical") ? SYSTEM_CRITICAL_PRIORITY
           : text_eq(evictor->priority_class, "system-node-critical")
               ? SYSTEM_CRITICAL_PRIORITY + 1000
               : UNSET;
}

bool protections_validate(const struct planner *planner, struct error *error)
{
    const struct policy *policy = &planner->options.policies->cluster;
    EACH (profile, policy->profiles) {
        int64_t threshold = priority_threshold(planner, &profile->evictor);
        if (threshold == UNSET || threshold > SYSTEM_CRITICAL_PRIORITY)
            return error_set(error, ERROR_INPUT,
                             "%s: priorityThreshold names PriorityClass \"%s\", which %s",
                             policy->file, profile->evictor.priority_class,
                             threshold == UNSET ? "the cluster does not have"
                                                : "is above the highest threshold, 2000000000");
    }
    return true;
}

static struct hold is_critical(struct planner *planner, const struct evictor *evictor,
                               const struct pod_info *pod)
{
    int64_t threshold = priority_threshold(planner, evictor), priority = pod->pod->spec->priority;
    if (!(evictor->protections & PROTECT_SYSTEM_CRITICAL))
        return NO_HOLD;
    if (threshold == UNSET)
        return PROTECTED("priorityThreshold names PriorityClass %s, which does not exist",
                         evictor->priority_class);
    if (priority != UNSET && priority >= MIN(threshold, SYSTEM_CRITICAL_PRIORITY))
        return PROTECTED("its priority, %" PRId64 ", is not below the threshold of %" PRId64,
                         priority, threshold);
    return NO_HOLD;
}

static struct hold is_bare(struct planner *planner, const struct evictor *evictor,
                           const struct pod_info *pod)
{
    if (pod->pod->meta.owners.count ||
        (pod->pod->phase == PHASE_FAILED && !(evictor->protections & PROTECT_FAILED_BARE)))
        return NO_HOLD;
    return PROTECTED("it has no owner to replace it");
}

static struct hold has_local_storage(struct planner *planner, const struct evictor *evictor,
                                     const struct pod_info *pod)
{
    EACH (volume, pod->pod->spec->volumes)
        if (evictor->protections & PROTECT_LOCAL_STORAGE &&
            (volume->empty_dir || volume->host_path) &&
            !texts_have(policy_of(planner, pod)->ignore_local_volumes, volume->name))
            return PROTECTED(
                "volume %s is local storage (%s), and PodsWithLocalStorage is in force",
                volume->name, volume->empty_dir ? "emptyDir" : "hostPath");
    return NO_HOLD;
}

static struct hold is_daemon(struct planner *planner, const struct evictor *evictor,
                             const struct pod_info *pod)
{
    EACH (owner, pod->pod->meta.owners)
        if (evictor->protections & PROTECT_DAEMON_SET && text_eq(owner->kind, "DaemonSet"))
            return PROTECTED("it belongs to a DaemonSet");
    return NO_HOLD;
}

static struct hold has_claim(struct planner *planner, const struct evictor *evictor,
                             const struct pod_info *pod)
{
    EACH (volume, pod->pod->spec->volumes) {
        if (!(evictor->protections & PROTECT_WITH_PVC) || text_empty(volume->claim_name))
            continue;
        const struct claim *claim = store_find(planner->options.store, KIND_CLAIM,
                                               pod->pod->meta.namespace, volume->claim_name);
        if (!evictor->protected_storage_classes.count || !claim || text_empty(claim_class(claim)) ||
            texts_have(evictor->protected_storage_classes, claim_class(claim)))
            return PROTECTED("volume %s is a claim, and PodsWithPVC is in force", volume->name);
    }
    return NO_HOLD;
}

static struct hold lacks_budget(struct planner *planner, const struct evictor *evictor,
                                const struct pod_info *pod)
{
    if (evictor->protections & PROTECT_WITHOUT_PDB && !sched_budgets(planner->sched, pod)->count)
        return PROTECTED("no PodDisruptionBudget selects it, and PodsWithoutPDB is in force");
    return NO_HOLD;
}

static struct hold has_resource_claims(struct planner *planner, const struct evictor *evictor,
                                       const struct pod_info *pod)
{
    if (evictor->protections & PROTECT_RESOURCE_CLAIMS && pod->pod->spec->resource_claims.count)
        return PROTECTED("it has resource claims, and PodsWithResourceClaims is in force");
    return NO_HOLD;
}

static struct hold is_not_selected(struct planner *planner, const struct evictor *evictor,
                                   const struct pod_info *pod)
{
    if (evictor->label_selector &&
        !selector_matches(evictor->label_selector, pod->pod->meta.labels))
        return PROTECTED("the DefaultEvictor's labelSelector does not select it");
    return NO_HOLD;
}

static struct hold has_few_replicas(struct planner *planner, const struct evictor *evictor,
                                    const struct pod_info *pod)
{
    struct owner_references owners = pod->pod->meta.owners;
    int64_t replicas = 0;
    if (evictor->min_replicas < 2 || owners.count != 1)
        return NO_HOLD;
    EACH_POINTER (other, pod->workload->pods) {
        EACH (owner, other->pod->meta.owners)
            replicas += !other->simulated && text_eq(owner->uid, owners.items[0].uid) &&
                        text_eq(owner->name, owners.items[0].name);
        if (replicas >= evictor->min_replicas)
            return NO_HOLD;
    }
    return PROTECTED("its owner has %" PRId64 " pod%s, fewer than minReplicas %" PRId64, replicas,
                     text_plural((size_t)replicas), evictor->min_replicas);
}

static struct hold is_young(struct planner *planner, const struct evictor *evictor,
                            const struct pod_info *pod)
{
    int64_t started_ms = pod->pod->started_ms;
    if (evictor->min_pod_age_ms > 0 &&
        (!started_ms || planner->now_ms - started_ms < evictor->min_pod_age_ms))
        return PROTECTED("it is younger than minPodAge %s",
                         clock_duration(evictor->min_pod_age_ms).text);
    return NO_HOLD;
}

static struct hold is_in_other_namespace(struct planner *planner, const struct evictor *evictor,
                                         const struct pod_info *pod)
{
    if (evictor->namespace_selector &&
        !selector_matches(evictor->namespace_selector,
                          sched_namespace_labels(planner->sched, pod->pod->meta.namespace)))
        return PROTECTED(
            "the DefaultEvictor's namespaceLabelSelector does not select its namespace");
    return NO_HOLD;
}

static const struct {
    struct hold (*check)(struct planner *, const struct evictor *, const struct pod_info *);
    bool liftable; /* by descheduler's evict annotation */
} evictor_checks[] = {
    {prefers_to_stay, true},
    {is_static, true},
    {is_critical, true},
    {is_bare, true},
    {has_local_storage, true},
    {is_daemon, true},
    {has_claim, true},
    {lacks_budget, true},
    {has_resource_claims, true},
    {is_not_selected, true},
    {has_few_replicas, true},
    {is_young, true},
    {is_in_other_namespace, false},
};

/* respread's own. `restart` says that a restart strategy is asking. */

static struct hold asks_not_to_be_disrupted(struct planner *planner, const struct pod_info *pod,
                                            bool restart)
{
    (void)restart;
    if (text_eq(annotation(pod, ANNOTATION_DO_NOT_DISRUPT), "true"))
        return PROTECTED("it is annotated " ANNOTATION_DO_NOT_DISRUPT);
    if (text_eq(annotation(pod, ANNOTATION_SAFE_TO_EVICT), "false"))
        return PROTECTED("it is annotated " ANNOTATION_SAFE_TO_EVICT ": \"false\"");
    return NO_HOLD;
}

static struct hold is_on_unavailable_node(struct planner *planner, const struct pod_info *pod,
                                          bool restart)
{
    (void)restart;
    const struct node *node = sched_node(planner->sched, pod->node);
    if (planner->ready_since_ms[pod->node] == INT64_MAX)
        return hold_because(planner, HOLD_NODE_UNAVAILABLE, "its node %s is %s", node->meta.name,
                            node_is_ready(node) ? "being removed" : "not Ready");
    if (!bitset_has(view_nodes_matching(planner, policy_of(planner, pod)->node_selector),
                    pod->node))
        return PROTECTED("the policy's nodeSelector leaves out its node");
    return NO_HOLD;
}

static struct hold has_unknown_owner(struct planner *planner, const struct pod_info *pod,
                                     bool restart)
{
    (void)restart;
    const struct owner_reference *owner = meta_controller(&pod->pod->meta);
    enum kind kind = owner ? kind_find(owner->api_version, owner->kind) : KIND_COUNT;
    if (!owner || (kind >= KIND_REPLICA_SET && kind <= KIND_JOB) ||
        texts_have(policy_of(planner, pod)->trusted_owner_kinds, owner->kind))
        return NO_HOLD;
    return PROTECTED("its owner is a %s of %s, which respread.trustedOwnerKinds does not list",
                     owner->kind, owner->api_version);
}

static struct hold is_rolling_out(struct planner *planner, const struct pod_info *pod, bool restart)
{
    (void)restart;
    if (owners_rolling_out(planner, pod->workload))
        return hold_because(planner, HOLD_ROLLOUT, "%s is in the middle of a rollout",
                            pod->workload->title);
    return NO_HOLD;
}

static struct hold would_cost_its_job(struct planner *planner, const struct pod_info *pod,
                                      bool restart)
{
    if (restart || !text_eq(pod->workload->kind, "Job") ||
        owners_forgive_disruption(sched_owner(pod)))
        return NO_HOLD;
    return PROTECTED("an eviction would count against the Job's backoffLimit");
}

static const struct pod_info *other_live_user(const struct planner *planner,
                                              const struct pod_info *pod, const char *claim)
{
    const struct pod_infos *users =
        sched_claim_users(planner->sched, pod->pod->meta.namespace, claim);
    EACH_POINTER (user, *users)
        if (user != pod && user->presence == PRESENCE_LIVE)
            return user;
    return NULL;
}

static struct hold shares_claim(struct planner *planner, const struct pod_info *pod, bool restart)
{
    (void)restart;
    EACH (volume, pod->pod->spec->volumes) {
        if (text_empty(volume->claim_name) || pod_is_finished(pod->pod) ||
            !other_live_user(planner, pod, volume->claim_name))
            continue;
        const struct claim *claim = store_find(planner->options.store, KIND_CLAIM,
                                               pod->pod->meta.namespace, volume->claim_name);
        if (claim && texts_have(claim->spec.access_modes, "ReadWriteOnce") &&
            !texts_have(claim->spec.access_modes, "ReadWriteMany"))
            return hold_because(planner, HOLD_SHARED_CLAIM,
                                "another pod uses ReadWriteOnce claim %s, so a replacement on "
                                "another node could not attach it",
                                volume->claim_name);
    }
    return NO_HOLD;
}

static struct hold is_unpredictable(struct planner *planner, const struct pod_info *pod,
                                    bool restart)
{
    (void)restart;
    const char *why = pod_is_finished(pod->pod) ? NULL : sched_unpredictable(planner->sched, pod);
    return why ? hold_because(planner, HOLD_UNPREDICTABLE, "%s", why) : NO_HOLD;
}

static struct hold (*const own_checks[])(struct planner *, const struct pod_info *, bool) = {
    asks_not_to_be_disrupted, is_on_unavailable_node, has_unknown_owner, is_rolling_out,
    would_cost_its_job,       shares_claim,           is_unpredictable,
};

struct search {
    struct planner *planner;
    struct pod_verdict *all;
    struct hold first;
};

/* Whether to go on. */
static bool note(struct search *search, struct hold hold)
{
    if (!search->first.reason)
        search->first = hold;
    if (!hold.reason || !search->all)
        return !search->first.reason || search->all;
    EACH_POINTER (known, search->all->protections)
        if (text_eq(known, hold.message))
            return true;
    VEC_PUSH(&search->planner->arena, &search->all->protections, hold.message);
    return true;
}

static bool ask_evictor(struct search *search, const struct evictor *evictor,
                        const struct pod_info *pod)
{
    bool lifted = annotation(pod, ANNOTATION_EVICT);
    for (size_t i = 0; i < COUNT_OF(evictor_checks); i++)
        if (!(lifted && evictor_checks[i].liftable) &&
            !note(search, evictor_checks[i].check(search->planner, evictor, pod)))
            return false;
    return true;
}

static bool ask_profiles(struct search *search, struct profiles profiles,
                         const struct pod_info *pod)
{
    EACH (profile, profiles)
        if (!ask_evictor(search, &profile->evictor, pod))
            return false;
    return true;
}

struct hold protections_check(struct planner *planner, const struct rule *rule,
                              const struct pod_info *pod, struct pod_verdict *all)
{
    const struct policy *policy = policy_of(planner, pod);
    struct search search = {planner, all, NO_HOLD};
    bool go_on = rule ? ask_evictor(&search, &rule->profile->evictor, pod)
                      : ask_profiles(&search, policy->profiles, pod);
    /* A namespace cannot shake off the cluster's protections by bringing its own profiles. */
    if (go_on && policy->own_profiles)
        go_on = ask_profiles(&search, planner->options.policies->cluster.profiles, pod);
    for (size_t i = 0; go_on && i < COUNT_OF(own_checks); i++)
        go_on = note(&search, own_checks[i](planner, pod, rule && rule->strategy->urgency));
    return search.first;
}
