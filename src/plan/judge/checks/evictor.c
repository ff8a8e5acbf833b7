#include "evictor.h"

struct subject {
    const struct view *view;
    const struct policy *policy;
    const struct evictor *evictor;
    const struct pod_info *info;
    const struct pod *pod;
};

static const char *annotation(const struct subject *subject, const char *key)
{
    return labels_get(subject->pod->meta.annotations, key);
}

static bool in_force(const struct subject *subject, enum protection protection)
{
    return subject->evictor->protections & protection;
}

static struct hold prefers_to_stay(const struct subject *subject)
{
    if (subject->evictor->no_eviction_mandatory &&
        annotation(subject, ANNOTATION_PREFER_NO_EVICTION))
        return HOLD(PREFERS_TO_STAY);
    return NO_HOLD;
}

static struct hold is_static(const struct subject *subject)
{
    const char *source = annotation(subject, ANNOTATION_CONFIG_SOURCE);
    if (annotation(subject, ANNOTATION_MIRROR) || (source && !text_eq(source, "api")))
        return HOLD(STATIC);
    return NO_HOLD;
}

/* UNSET if the evictor names a class that does not exist. Two classes always do. */
static int64_t priority_threshold(const struct store *store, const struct evictor *evictor)
{
    if (text_empty(evictor->priority_class))
        return evictor->priority_threshold;
    const struct priority_class *class =
        store_find(store, KIND_PRIORITY_CLASS, "", evictor->priority_class);
    return class                                                         ? class->value
           : text_eq(evictor->priority_class, "system-cluster-critical") ? SYSTEM_CRITICAL_PRIORITY
           : text_eq(evictor->priority_class, "system-node-critical")
               ? SYSTEM_CRITICAL_PRIORITY + 1000
               : UNSET;
}

bool evictor_validate(const struct store *store, const struct policy *policy, struct error *error)
{
    EACH (profile, policy->profiles) {
        int64_t threshold = priority_threshold(store, &profile->evictor);
        if (threshold == UNSET || threshold > SYSTEM_CRITICAL_PRIORITY)
            return error_set(error, ERROR_INPUT,
                             "%s: priorityThreshold names PriorityClass \"%s\", which %s",
                             policy->file, profile->evictor.priority_class,
                             threshold == UNSET ? "the cluster does not have"
                                                : "is above the highest threshold, 2000000000");
    }
    return true;
}

static struct hold is_critical(const struct subject *subject)
{
    if (!in_force(subject, PROTECT_SYSTEM_CRITICAL))
        return NO_HOLD;
    int64_t threshold = priority_threshold(subject->view->options->store, subject->evictor),
            priority = subject->pod->spec->priority;
    if (threshold == UNSET)
        return HOLD_WITH(NO_THRESHOLD_CLASS, .texts = {subject->evictor->priority_class});
    if (priority != UNSET && priority >= MIN(threshold, SYSTEM_CRITICAL_PRIORITY))
        return HOLD_WITH(CRITICAL, .numbers = {priority, threshold});
    return NO_HOLD;
}

static struct hold is_bare(const struct subject *subject)
{
    bool released = pod_direct_deployment(subject->pod) && !pod_controller(subject->pod);
    if ((subject->pod->meta.owners.count && !released) ||
        (subject->pod->phase == PHASE_FAILED && !in_force(subject, PROTECT_FAILED_BARE)))
        return NO_HOLD;
    return HOLD(BARE);
}

/* `list` is cluster-autoscaler's: names between commas. */
static bool lists_volume(const char *list, const char *name)
{
    for (size_t length; list && *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && text_starts(list, name))
            return true;
    }
    return false;
}

/* Replicas that stand in for each other cannot each hold something that matters. */
static bool is_scratch(const struct subject *subject, const char *volume)
{
    const struct workload *workload = subject->info->workload;
    return (workload->traits->surges && workload->desired > 1) ||
           text_eq(annotation(subject, ANNOTATION_SAFE_TO_EVICT), "true") ||
           lists_volume(annotation(subject, ANNOTATION_SAFE_VOLUMES), volume);
}

static struct hold has_local_storage(const struct subject *subject)
{
    const struct policy *policy = subject->policy;
    EACH (volume, subject->pod->spec->volumes) {
        if (!in_force(subject, PROTECT_LOCAL_STORAGE) ||
            !(volume->empty_dir || volume->host_path) ||
            texts_have(policy->ignore_local_volumes, volume->name) ||
            (policy->scratch_storage && volume->empty_dir && is_scratch(subject, volume->name)))
            continue;
        return HOLD_WITH(LOCAL_STORAGE,
                         .texts = {volume->name, volume->empty_dir ? "emptyDir" : "hostPath"});
    }
    return NO_HOLD;
}

static struct hold is_daemon(const struct subject *subject)
{
    EACH (owner, subject->pod->meta.owners)
        if (in_force(subject, PROTECT_DAEMON_SET) && text_eq(owner->kind, "DaemonSet"))
            return HOLD(DAEMON);
    return NO_HOLD;
}

static struct hold has_claim(const struct subject *subject)
{
    struct texts classes = subject->evictor->protected_storage_classes;
    EACH (volume, subject->pod->spec->volumes) {
        if (!in_force(subject, PROTECT_WITH_PVC) || text_empty(volume->claim_name))
            continue;
        const struct claim *claim = store_find(subject->view->options->store, KIND_CLAIM,
                                               subject->pod->meta.namespace, volume->claim_name);
        /* descheduler goes by the field, and Kubernetes by the beta annotation. Either protects. */
        if (!classes.count || !claim || text_empty(claim->spec.storage_class) ||
            text_empty(claim_class(claim)) || texts_have(classes, claim->spec.storage_class) ||
            texts_have(classes, claim_class(claim)))
            return HOLD_WITH(HAS_CLAIM, .texts = {volume->name});
    }
    return NO_HOLD;
}

static struct hold lacks_budget(const struct subject *subject)
{
    if (in_force(subject, PROTECT_WITHOUT_PDB) &&
        !sched_budgets(subject->view->sched, subject->info)->count)
        return HOLD(NO_BUDGET);
    return NO_HOLD;
}

static struct hold has_resource_claims(const struct subject *subject)
{
    if (in_force(subject, PROTECT_RESOURCE_CLAIMS) && subject->pod->spec->resource_claims.count)
        return HOLD(RESOURCE_CLAIMS);
    return NO_HOLD;
}

static struct hold is_not_selected(const struct subject *subject)
{
    const struct selector *selector = subject->evictor->label_selector;
    if (selector && !selector_matches(selector, subject->pod->meta.labels))
        return HOLD(NOT_SELECTED);
    return NO_HOLD;
}

/* descheduler counts every pod of the owner. One that has failed or is being deleted is no reason
 * to take a Ready replica down. */
static struct hold has_few_replicas(const struct subject *subject)
{
    struct owner_references owners = subject->pod->meta.owners;
    int64_t replicas = 0, least = subject->evictor->min_replicas;
    if (least < 2 || owners.count != 1)
        return NO_HOLD;
    if (subject->info->ready && subject->info->workload->desired < least)
        return HOLD_WITH(FEW_REPLICAS, .numbers = {subject->info->workload->desired, least});
    EACH_POINTER (other, subject->info->workload->pods) {
        EACH (owner, other->pod->meta.owners)
            replicas += !other->simulated && text_eq(owner->uid, owners.items[0].uid) &&
                        text_eq(owner->name, owners.items[0].name);
        if (replicas >= least)
            return NO_HOLD;
    }
    return HOLD_WITH(FEW_REPLICAS, .numbers = {replicas, least});
}

static struct hold is_young(const struct subject *subject)
{
    int64_t started_ms = subject->pod->started_ms, least_ms = subject->evictor->min_pod_age_ms;
    if (least_ms != UNSET && !started_ms)
        return HOLD(NOT_STARTED);
    if (least_ms > 0 && subject->view->now_ms - started_ms < least_ms)
        return HOLD_WITH(YOUNG, .numbers = {least_ms});
    return NO_HOLD;
}

static struct hold is_in_other_namespace(const struct subject *subject)
{
    const struct selector *selector = subject->evictor->namespace_selector;
    if (selector &&
        !selector_matches(
            selector, sched_namespace_labels(subject->view->sched, subject->pod->meta.namespace)))
        return HOLD(OTHER_NAMESPACE);
    return NO_HOLD;
}

static const struct {
    struct hold (*check)(const struct subject *subject);
    bool liftable; /* by descheduler's evict annotation */
} protections[] = {
    {prefers_to_stay, true},
    {is_static, false},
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

void evictor_ask(const struct view *view, const struct policy *policy,
                 const struct evictor *evictor, const struct pod_info *pod, struct collector *found)
{
    const struct subject subject = {view, policy, evictor, pod, pod->pod};
    bool lifted = pod_asks_for_eviction(pod->pod);
    for (size_t i = 0; collector_wants_more(found) && i < COUNT_OF(protections); i++)
        if (!(lifted && protections[i].liftable))
            collector_add(found, protections[i].check(&subject));
}
