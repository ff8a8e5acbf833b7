/* Whose pods are whose, and how many each owner wants. */
#include "core.h"

static struct workload *find_workload(const struct sched *sched, const char *namespace,
                                      const char *kind, const char *name)
{
    return map_get(&sched->workload_names, MAP_KEY(namespace, pool_text(sched->pool, kind), name));
}

static struct workload *workload_for(struct sched *sched, const char *namespace, const char *kind,
                                     const char *name)
{
    kind = pool_text(sched->pool, kind);
    void **slot = map_slot(&sched->workload_names, MAP_KEY(namespace, kind, name));
    if (!*slot) {
        struct workload *workload = *slot = ARENA_NEW(&sched->arena, struct workload);
        struct buffer title = {0};
        buffer_printf(&title, "%s/%s", kind, name);
        /* In the pool, so that a title outlives the view and is the same in the next one. */
        *workload = (struct workload){namespace, kind, name, pool_text(sched->pool, title.bytes),
                                      .desired = 0};
        buffer_free(&title);
        VEC_PUSH(&sched->arena, &sched->workloads, workload);
    }
    return *slot;
}

/* ReplicaSets with one controller, of whatever kind, are one workload. */
static const struct owner_reference *revision_controller(const struct owner *owner)
{
    bool is_revision =
        owner->meta.kind == KIND_REPLICA_SET || owner->meta.kind == KIND_REPLICATION_CONTROLLER;
    return is_revision ? meta_controller(&owner->meta) : NULL;
}

static const struct owner *find_owner(const struct sched *sched, const char *namespace,
                                      const struct owner_reference *reference)
{
    enum kind kind = kind_find(reference->api_version, reference->kind);
    if (kind < KIND_DEPLOYMENT || kind > KIND_JOB)
        return NULL;
    const struct owner *owner = store_find(sched->store, kind, namespace, reference->name);
    bool recreated = owner && !text_empty(owner->meta.uid) && !text_empty(reference->uid) &&
                     !text_eq(owner->meta.uid, reference->uid);
    return recreated ? NULL : owner;
}

/* In a snapshot without ReplicaSets, the pod's hash still tells which Deployment made it. */
static const char *implied_deployment(struct sched *sched, const struct pod *pod,
                                      const struct owner_reference *reference)
{
    const char *hash = labels_get(pod->meta.labels, "pod-template-hash");
    if (text_empty(hash) || store_knows(sched->store, KIND_REPLICA_SET) ||
        !text_eq(reference->kind, "ReplicaSet") || !text_ends(reference->name, hash))
        return NULL;
    size_t length = strlen(reference->name) - strlen(hash);
    return length > 1 ? pool_intern(sched->pool, reference->name, length - 1) : NULL;
}

struct lineage lineage_of(struct sched *sched, const struct pod *pod)
{
    const char *namespace = pod->meta.namespace;
    const struct owner_reference *reference = meta_controller(&pod->meta);
    if (!reference) {
        struct workload *alone = workload_for(sched, namespace, "Pod", pod->meta.name);
        alone->ownerless = true;
        return (struct lineage){NULL, alone};
    }

    void **slot = map_slot(&sched->controllers, MAP_KEY(namespace, reference));
    if (!*slot) {
        struct lineage *lineage = *slot = ARENA_NEW(&sched->arena, struct lineage);
        const char *deployment = implied_deployment(sched, pod, reference);
        lineage->owner = find_owner(sched, namespace, reference);
        if (lineage->owner && revision_controller(lineage->owner))
            reference = revision_controller(lineage->owner);
        lineage->workload =
            workload_for(sched, namespace, deployment ? "Deployment" : reference->kind,
                         deployment ? deployment : reference->name);
    }
    return *(struct lineage *)*slot;
}

bool sched_is_active(const struct pod_info *info)
{
    return !info->simulated && !pod_is_finished(info->pod) && !info->pod->meta.deleted_ms;
}

bool sched_is_service(const struct pod_info *info)
{
    const struct owner_reference *controller = meta_controller(&info->pod->meta);
    return !pod_belongs_to_node(info->pod) && !(controller && text_eq(controller->kind, "Job"));
}

int64_t sched_owner_wants(const struct owner *owner)
{
    if (owner->meta.deleted_ms || owner->suspended)
        return 0;
    if (owner->meta.kind == KIND_JOB && owner->completions != UNSET)
        return MAX(0, MIN(owner->replicas, owner->completions - owner->succeeded));
    return MAX(0, owner->replicas);
}

struct workload *workload_of_owner(struct sched *sched, const struct owner *owner)
{
    const struct owner_reference *above = revision_controller(owner);
    struct workload *workload = workload_for(
        sched, owner->meta.namespace, above ? above->kind : kind_info(owner->meta.kind)->name,
        above ? above->name : owner->meta.name);
    if (!workload->pods.count)
        workload->desired = sched_owner_wants(owner);
    return workload;
}

static void attach_owner(struct sched *sched, const struct owner *owner)
{
    const struct owner_reference *above = revision_controller(owner);
    struct workload *workload = find_workload(
        sched, owner->meta.namespace, above ? above->kind : kind_info(owner->meta.kind)->name,
        above ? above->name : owner->meta.name);
    if (!workload)
        return;
    if (owner->meta.kind == KIND_DEPLOYMENT) {
        workload->deployment = owner;
        return;
    }
    VEC_PUSH(&sched->arena, &workload->owners, owner);
    workload->desired += sched_owner_wants(owner);
}

void workloads_count(struct sched *sched)
{
    for (enum kind kind = KIND_DEPLOYMENT; kind <= KIND_JOB; kind++) {
        struct objects owners = store_list(sched->store, kind);
        EACH (owner, owners)
            attach_owner(sched, *owner);
    }
    EACH_POINTER (workload, sched->workloads) {
        if (workload->deployment)
            workload->desired = sched_owner_wants(workload->deployment);
        else if (!workload->owners.count)
            EACH_POINTER (info, workload->pods)
                workload->desired += !pod_is_finished(info->pod);
    }
}
