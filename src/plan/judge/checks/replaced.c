#include "replaced.h"

#include "clean_up.h"

enum failure {
    FAILURE_IGNORED,
    FAILURE_COUNTED,
    FAILURE_FATAL /* to the Job, or to the pod's index */
};

static bool is_about_disruption(const struct failure_rule *rule)
{
    EACH (pattern, rule->on_conditions)
        if (text_eq(pattern->type, "DisruptionTarget") &&
            (text_empty(pattern->status) || text_eq(pattern->status, "True")))
            return true;
    return false;
}

/* The worst that a Job's podFailurePolicy may make of an eviction. Rules are tried in order, and
 * one on exit codes may match or not, depending on how the pod dies. */
static enum failure failure_by_eviction(const struct owner *job)
{
    enum failure worst = FAILURE_IGNORED;
    EACH (rule, job->failure_rules) {
        enum failure failure = text_eq(rule->action, "Ignore")  ? FAILURE_IGNORED
                               : text_eq(rule->action, "Count") ? FAILURE_COUNTED
                                                                : FAILURE_FATAL;
        if (is_about_disruption(rule))
            return MAX(worst, failure);
        if (rule->on_exit_codes)
            worst = MAX(worst, failure);
    }
    return MAX(worst, FAILURE_COUNTED);
}

bool job_forgives_disruption(const struct owner *job)
{
    return job && failure_by_eviction(job) == FAILURE_IGNORED;
}

static bool has_outdated_pod(const struct workload *workload, const struct owner *owner)
{
    EACH_POINTER (pod, workload->pods)
        if (!pod->simulated && sched_owner(pod) == owner &&
            owner_revision_of(owner, pod->pod) == REVISION_OUTDATED)
            return true;
    return false;
}

static bool has_two_makers(const struct workload *workload)
{
    const char *maker = NULL;
    EACH_POINTER (owner, workload->owners) {
        if (sched_owner_wants(owner) > 0 && maker)
            return true;
        maker = sched_owner_wants(owner) > 0 ? owner->meta.name : maker;
    }
    EACH_POINTER (pod, workload->pods) {
        const struct owner_reference *owner = meta_controller(&pod->pod->meta);
        if (!owner || pod->simulated || pod->presence != PRESENCE_LIVE)
            continue;
        if (maker && !text_eq(maker, owner->name))
            return true;
        maker = owner->name;
    }
    return false;
}

static bool find_rollout(const struct workload *workload)
{
    if (workload->deployment && owner_is_rolling_out(workload->deployment))
        return true;
    EACH_POINTER (owner, workload->owners)
        if (owner_is_rolling_out(owner) || has_outdated_pod(workload, owner))
            return true;
    /* Members have no revisions, but a LeaderWorkerSet has a StatefulSet for each group. */
    return workload->traits->role != ROLE_MEMBER && has_two_makers(workload);
}

bool workload_is_rolling_out(const struct view *view, const struct workload *workload)
{
    enum {
        UNKNOWN,
        STEADY,
        ROLLING
    };
    int64_t *known = map_counter(&view->cache->rollouts, MAP_KEY(workload));
    if (*known == UNKNOWN)
        *known = find_rollout(workload) ? ROLLING : STEADY;
    return *known == ROLLING;
}

static struct hold check_stateful_set(const struct ledger *ledger, const struct owner *owner,
                                      const struct pod_info *pod)
{
    int64_t place = owner_place_of(owner, pod->pod), ready_before = 0;
    if (place < 0)
        return HOLD(ORDINAL_UNWANTED);
    if (!owner_is_ordered(owner) || pod->workload->ready == owner->replicas)
        return NO_HOLD;
    EACH_POINTER (other, pod->workload->pods)
        ready_before += other->ready && owner_puts_before(owner, other->pod, pod->pod);
    if (ready_before == place)
        return NO_HOLD;
    return hold_passing_if(
        HOLD(EARLIER_NOT_READY),
        ledger_unsettled(ledger, pod->workload->namespace, pod->workload->title) > 0);
}

/* An owner that has more pods than it wants is about to delete some, and makes none. */
static bool has_surplus(const struct owner *owner, const struct workload *workload)
{
    int64_t active = 0;
    if ((int64_t)workload->pods.count <= sched_owner_wants(owner))
        return false;
    EACH_POINTER (pod, workload->pods)
        active += sched_owner(pod) == owner &&
                  (pod->presence == PRESENCE_LIVE ||
                   (!pod->simulated && text_empty(pod->pod->node_name) &&
                    !pod->pod->meta.deleted_ms && !pod_is_finished(pod->pod)));
    return active > sched_owner_wants(owner);
}

static struct hold check_job(const struct ledger *ledger, const struct owner *job,
                             const struct pod_info *pod)
{
    if (owner_has_emptied_queue(job))
        return HOLD(WORK_QUEUE_DONE);
    enum failure failure = failure_by_eviction(job);
    if (failure == FAILURE_FATAL)
        return HOLD(FATAL_TO_JOB);
    if (failure == FAILURE_IGNORED)
        return NO_HOLD;
    int64_t failures = quantity_add(job->failed, ledger_evictions_of(ledger, pod->workload));
    if (failures >= job->backoff_limit)
        return HOLD(BACKOFF_LIMIT);
    /* For all that the status says, every failure so far was of this pod's index. */
    if (job->backoff_limit_per_index != UNSET && job->failed >= job->backoff_limit_per_index)
        return HOLD(BACKOFF_LIMIT_PER_INDEX);
    return NO_HOLD;
}

static struct hold check_live_owner(const struct store *store, const struct ledger *ledger,
                                    const struct owner *owner, const struct pod_info *pod)
{
    const struct owner_kind *kind = owner_kind(owner);
    const struct owner *deployment = pod->workload->deployment;
    if (owner->meta.deleted_ms || (deployment && deployment->meta.deleted_ms))
        return HOLD_WITH(WORKLOAD_DELETED, .texts = {pod->workload->title});
    if (!deployment && pod->workload->traits->surges && store_knows(store, KIND_DEPLOYMENT))
        return HOLD_WITH(WORKLOAD_GONE, .texts = {pod->workload->title});
    if (owner_fails_to_create(owner))
        return HOLD_WITH(FAILS_TO_CREATE, .texts = {kind->name, owner->meta.name});
    if (kind->role == ROLE_MEMBER)
        return check_stateful_set(ledger, owner, pod);
    if (kind->role != ROLE_AGENT && has_surplus(owner, pod->workload))
        return HOLD_WITH(SURPLUS, .texts = {kind->name}, .numbers = {sched_owner_wants(owner)});
    return kind->role == ROLE_TASK ? check_job(ledger, owner, pod) : NO_HOLD;
}

struct hold check_owner(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    const struct store *store = view->options->store;
    const struct meta *meta = &intent.pod->pod->meta;
    const struct owner_reference *reference = pod_controller(intent.pod->pod);
    const struct meta *namespace = store_find(store, KIND_NAMESPACE, "", meta->namespace);
    const struct owner *owner = sched_owner(intent.pod);
    if (!reference)
        return HOLD(NO_CONTROLLER);
    if (namespace && namespace->deleted_ms)
        return HOLD(NAMESPACE_DELETED);
    if (owner)
        return check_live_owner(store, ledger, owner, intent.pod);
    if (owner_kind_of(reference)->makes_pods &&
        store_knows(store, kind_find(reference->api_version, reference->kind)))
        return HOLD_WITH(OWNER_GONE, .texts = {reference->kind, reference->name});
    return NO_HOLD;
}

struct hold check_template(const struct view *view, const struct ledger *ledger,
                           struct intent intent)
{
    (void)ledger;
    const struct store *store = view->options->store;
    const struct pod_info *replacement = sched_replacement(view->sched, intent.pod);
    const struct pod_spec *spec = replacement->pod->spec;
    if (!text_empty(spec->priority_class) && store_knows(store, KIND_PRIORITY_CLASS) &&
        !text_starts(spec->priority_class, "system-") &&
        !store_find(store, KIND_PRIORITY_CLASS, "", spec->priority_class))
        return HOLD_WITH(PRIORITY_CLASS_GONE, .texts = {spec->priority_class});
    if (is_clean_up(intent.goal, intent.pod)) /* wherever the next lands, none is lost */
        return NO_HOLD;
    if (!text_eq(spec->runtime_class, intent.pod->pod->spec->runtime_class))
        return HOLD_WITH(NEW_RUNTIME_CLASS, .texts = {spec->runtime_class});
    if (pod_foreign_gate(spec))
        return HOLD_WITH(GATED, .texts = {pod_foreign_gate(spec)});
    const char *why = sched_unpredictable(view->sched, replacement);
    return why ? HOLD_WITH(UNPREDICTABLE, .texts = {why}) : NO_HOLD;
}
