/* Rule 2 of the promise: a live owner will create a replacement. */
#include <inttypes.h>

#include "planner.h"

#define NOT_REPLACED(...) hold_because(planner, HOLD_NO_REPLACEMENT, __VA_ARGS__)

static enum kind owner_kind(const struct pod_info *pod)
{
    const struct owner_reference *owner = meta_controller(&pod->pod->meta);
    return owner ? kind_find(owner->api_version, owner->kind) : KIND_COUNT;
}

unsigned owners_timing(const struct planner *planner, const struct pod_info *pod)
{
    int64_t grace_seconds = policy_grace_seconds(planner->options.policies, pod->pod);
    if (grace_seconds == UNSET)
        grace_seconds = pod->pod->spec->grace_seconds;
    enum kind kind = owner_kind(pod);
    if (kind == KIND_STATEFUL_SET || kind == KIND_DAEMON_SET)
        return REPLACED_WHEN_GONE;
    if ((kind == KIND_REPLICA_SET || kind == KIND_REPLICATION_CONTROLLER) && grace_seconds != 0)
        return REPLACED_AT_ONCE;
    return REPLACED_AT_ONCE | REPLACED_WHEN_GONE;
}

enum toll {
    TOLL_IGNORED,
    TOLL_COUNTED,
    TOLL_FATAL /* to the Job, or to the pod's index */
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
static enum toll toll_of_eviction(const struct owner *job)
{
    enum toll worst = TOLL_IGNORED;
    EACH (rule, job->failure_rules) {
        enum toll toll = text_eq(rule->action, "Ignore")  ? TOLL_IGNORED
                         : text_eq(rule->action, "Count") ? TOLL_COUNTED
                                                          : TOLL_FATAL;
        if (is_about_disruption(rule))
            return MAX(worst, toll);
        if (rule->on_exit_codes)
            worst = MAX(worst, toll);
    }
    return MAX(worst, TOLL_COUNTED);
}

bool owners_forgive_disruption(const struct owner *job)
{
    return job && toll_of_eviction(job) == TOLL_IGNORED;
}

/* An object written by hand has no status, and so says nothing either way. */
static bool is_behind(const struct owner *owner)
{
    return owner->observed_generation && owner->observed_generation < owner->meta.generation;
}

static bool has_outdated_pod(const struct workload *workload, const char *revision)
{
    EACH_POINTER (pod, workload->pods) {
        const char *own = labels_get(pod->pod->meta.labels, "controller-revision-hash");
        if (own && !pod->simulated && !text_empty(revision) && !text_eq(own, revision))
            return true;
    }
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
    if (workload->deployment && is_behind(workload->deployment))
        return true;
    EACH_POINTER (owner, workload->owners) {
        if (owner->meta.kind == KIND_STATEFUL_SET &&
            (is_behind(owner) || has_outdated_pod(workload, owner->update_revision)))
            return true;
        if (owner->meta.kind == KIND_DAEMON_SET && owner->observed_generation &&
            (is_behind(owner) || owner->updated_replicas < owner->replicas))
            return true;
    }
    return has_two_makers(workload);
}

bool owners_rolling_out(struct planner *planner, const struct workload *workload)
{
    enum {
        UNKNOWN,
        STEADY,
        ROLLING
    };
    int64_t *known = map_counter(&planner->rollouts, MAP_KEY(workload));
    if (*known == UNKNOWN)
        *known = find_rollout(workload) ? ROLLING : STEADY;
    return *known == ROLLING;
}

static int64_t ordinal_of(const struct pod_info *pod)
{
    const char *dash = strrchr(pod->pod->meta.name, '-');
    int64_t ordinal;
    return dash && text_to_int(dash + 1, &ordinal) ? ordinal : -1;
}

static struct hold check_stateful_set(struct planner *planner, const struct owner *owner,
                                      const struct pod_info *pod)
{
    int64_t ordinal = ordinal_of(pod), ready_before = 0;
    if (ordinal < owner->first_ordinal || ordinal - owner->first_ordinal >= owner->replicas)
        return NOT_REPLACED("its StatefulSet no longer wants a pod of this number");
    if (text_eq(owner->management_policy, "Parallel") || pod->workload->ready == owner->replicas)
        return NO_HOLD;
    EACH_POINTER (other, pod->workload->pods)
        ready_before += other->ready && ordinal_of(other) >= owner->first_ordinal &&
                        ordinal_of(other) < ordinal;
    if (ready_before == ordinal - owner->first_ordinal)
        return NO_HOLD;
    struct hold hold =
        NOT_REPLACED("its StatefulSet would wait for an earlier pod that is not Ready");
    hold.passing = wave_moves_of(planner, pod->workload) > 0;
    return hold;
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

static struct hold check_job(struct planner *planner, const struct owner *job,
                             const struct pod_info *pod)
{
    if (job->completions == UNSET && job->succeeded)
        return NOT_REPLACED(
            "its Job is a work queue that has had a success, and starts no more pods");
    enum toll toll = toll_of_eviction(job);
    if (toll == TOLL_FATAL)
        return NOT_REPLACED("its Job's podFailurePolicy may take an eviction for a final failure");
    if (toll == TOLL_IGNORED)
        return NO_HOLD;
    int64_t failures = quantity_add(job->failed, brakes_evictions_of(planner, pod->workload));
    if (failures >= job->backoff_limit)
        return NOT_REPLACED("one more failure would exhaust its Job's backoffLimit");
    /* For all that the status says, every failure so far was of this pod's index. */
    if (job->backoff_limit_per_index != UNSET && job->failed >= job->backoff_limit_per_index)
        return NOT_REPLACED("one more failure may exhaust its Job's backoffLimitPerIndex");
    return NO_HOLD;
}

/* The one sign of admission that respread cannot foresee, such as a webhook or Pod Security. */
static bool fails_to_create(const struct owner *owner)
{
    const struct condition *failure = conditions_find(owner->conditions, "ReplicaFailure");
    return failure && text_eq(failure->status, "True") && text_eq(failure->reason, "FailedCreate");
}

static struct hold check_owner(struct planner *planner, const struct owner *owner,
                               const struct pod_info *pod)
{
    const char *kind = kind_info(owner->meta.kind)->name;
    const struct owner *deployment = pod->workload->deployment;
    if (owner->meta.deleted_ms || (deployment && deployment->meta.deleted_ms))
        return NOT_REPLACED("%s is being deleted", pod->workload->title);
    if (!deployment && text_eq(pod->workload->kind, "Deployment") &&
        store_knows(planner->options.store, KIND_DEPLOYMENT))
        return NOT_REPLACED("%s no longer exists", pod->workload->title);
    if (fails_to_create(owner))
        return NOT_REPLACED("its %s %s fails to create pods; kubectl describe says why", kind,
                            owner->meta.name);
    if (owner->meta.kind == KIND_STATEFUL_SET)
        return check_stateful_set(planner, owner, pod);
    if (owner->meta.kind != KIND_DAEMON_SET && has_surplus(owner, pod->workload))
        return NOT_REPLACED("its %s has more pods than the %" PRId64 " that it wants", kind,
                            sched_owner_wants(owner));
    return owner->meta.kind == KIND_JOB ? check_job(planner, owner, pod) : NO_HOLD;
}

struct hold owners_check(struct planner *planner, const struct pod_info *pod)
{
    const struct store *store = planner->options.store;
    const struct owner_reference *reference = meta_controller(&pod->pod->meta);
    const struct meta *namespace = store_find(store, KIND_NAMESPACE, "", pod->pod->meta.namespace);
    const struct owner *owner = sched_owner(pod);
    enum kind kind = owner_kind(pod);
    if (!reference)
        return NOT_REPLACED("it has no controller to replace it");
    if (namespace && namespace->deleted_ms)
        return NOT_REPLACED("its namespace is being deleted");
    if (!owner && kind != KIND_COUNT && store_knows(store, kind))
        return NOT_REPLACED("its %s %s no longer exists", reference->kind, reference->name);
    struct hold hold = owner ? check_owner(planner, owner, pod) : NO_HOLD;
    if (hold.reason)
        return hold;

    const struct pod_info *heir = sched_replacement(planner->sched, pod);
    const struct pod_spec *spec = heir->pod->spec;
    if (!text_empty(spec->priority_class) && store_knows(store, KIND_PRIORITY_CLASS) &&
        !text_starts(spec->priority_class, "system-") &&
        !store_find(store, KIND_PRIORITY_CLASS, "", spec->priority_class))
        return NOT_REPLACED("PriorityClass %s no longer exists, so a replacement would be refused",
                            spec->priority_class);
    if (!text_eq(spec->runtime_class, pod->pod->spec->runtime_class))
        return hold_because(
            planner, HOLD_UNPREDICTABLE,
            "a replacement would have RuntimeClass %s, whose overhead and nodes are unknown",
            spec->runtime_class);
    if (spec->scheduling_gates.count)
        return hold_because(planner, HOLD_UNPREDICTABLE,
                            "a replacement would wait behind scheduling gate %s",
                            spec->scheduling_gates.items[0]);
    const char *why = sched_unpredictable(planner->sched, heir);
    return why ? hold_because(planner, HOLD_UNPREDICTABLE, "%s", why) : NO_HOLD;
}
