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

struct known_lineage {
    struct lineage lineage;
    uint64_t owners_version;
};

struct lineage lineage_of(struct sched *sched, const struct pod *pod)
{
    const char *namespace = pod->meta.namespace;
    const struct owner_reference *reference = pod_controller(pod);
    if (!reference) {
        struct workload *alone = workload_for(sched, namespace, "Pod", pod->meta.name);
        alone->ownerless = true;
        return (struct lineage){NULL, alone};
    }

    void **slot = map_slot(&sched->controllers, MAP_KEY(namespace, reference));
    struct known_lineage *known = *slot;
    if (known && known->owners_version == sched->owners_version)
        return known->lineage;
    known = *slot = known ? known : ARENA_NEW(&sched->arena, struct known_lineage);
    const char *deployment = implied_deployment(sched, pod, reference);
    const struct owner *owner = find_owner(sched, namespace, reference);
    if (owner && revision_controller(owner))
        reference = revision_controller(owner);
    known->owners_version = sched->owners_version;
    known->lineage = (struct lineage){
        owner, workload_for(sched, namespace, deployment ? "Deployment" : reference->kind,
                            deployment ? deployment : reference->name)};
    return known->lineage;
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

/* The kind and name of the workload that the owner is part of. */
static struct owner_reference top_of(const struct owner *owner)
{
    const struct owner_reference *above = revision_controller(owner);
    return above ? *above
                 : (struct owner_reference){.kind = kind_info(owner->meta.kind)->name,
                                            .name = owner->meta.name};
}

struct workload *workload_of_owner(struct sched *sched, const struct owner *owner)
{
    struct owner_reference top = top_of(owner);
    struct workload *workload = workload_for(sched, owner->meta.namespace, top.kind, top.name);
    if (!workload->pods.count)
        workload->desired = sched_owner_wants(owner);
    return workload;
}

struct owned workloads_owned_by(const struct sched *sched, const struct owner *owner)
{
    const struct meta *meta = &owner->meta;
    const struct owner_reference *above = revision_controller(owner);
    return (struct owned){
        find_workload(sched, meta->namespace, kind_info(meta->kind)->name, meta->name),
        above ? find_workload(sched, meta->namespace, above->kind, above->name) : NULL};
}

static void attach_owner(struct sched *sched, struct workload *workload, const struct owner *owner)
{
    if (owner->meta.kind == KIND_DEPLOYMENT)
        workload->deployment = owner;
    else
        VEC_PUSH(&sched->arena, &workload->owners, owner);
}

static void count_desired(struct workload *workload)
{
    workload->desired = 0;
    if (workload->deployment)
        workload->desired = sched_owner_wants(workload->deployment);
    else if (workload->owners.count)
        EACH_POINTER (owner, workload->owners)
            workload->desired += sched_owner_wants(owner);
    else
        EACH_POINTER (info, workload->pods)
            workload->desired += !pod_is_finished(info->pod);
}

void workloads_count(struct sched *sched)
{
    for (enum kind kind = KIND_DEPLOYMENT; kind <= KIND_JOB; kind++) {
        struct objects owners = store_list(sched->store, kind);
        EACH (object, owners) {
            const struct owner *owner = *object;
            struct owner_reference top = top_of(owner);
            struct workload *workload =
                find_workload(sched, owner->meta.namespace, top.kind, top.name);
            if (workload)
                attach_owner(sched, workload, owner);
        }
    }
    EACH_POINTER (workload, sched->workloads)
        count_desired(workload);
}

static void find_owners(struct sched *sched, struct workload *workload)
{
    workload->deployment = NULL;
    workload->owners.count = 0;
    for (enum kind kind = KIND_DEPLOYMENT; workload->pods.count && kind <= KIND_JOB; kind++) {
        struct objects owners = store_list_in(sched->store, kind, workload->namespace);
        EACH (owner, owners) {
            struct owner_reference top = top_of(*owner);
            if (top.name == workload->name && text_eq(top.kind, workload->kind))
                attach_owner(sched, workload, *owner);
        }
    }
}

/* A pod can control others, which then share its workload. */
void workload_recount(struct sched *sched, struct workload *workload, bool owners_too)
{
    if (owners_too || !workload->pods.count)
        find_owners(sched, workload);
    count_desired(workload);
    if (!workload->ownerless)
        return;
    workload->ownerless = false;
    EACH_POINTER (info, workload->pods)
        workload->ownerless |= !pod_controller(info->pod);
}
