/* Whose pods are whose, and how many each owner wants. */
#include "core.h"

static struct workload *find_workload(const struct sched *sched, const char *namespace,
                                      const char *kind, const char *name)
{
    return map_get(&sched->workload_names, MAP_KEY(namespace, pool_text(sched->pool, kind), name));
}

static struct workload *workload_for(struct sched *sched, const char *namespace,
                                     struct owner_reference top)
{
    const char *kind = pool_text(sched->pool, top.kind), *name = top.name;
    void **slot = map_slot(&sched->workload_names, MAP_KEY(namespace, kind, name));
    if (!*slot) {
        struct workload *workload = *slot = ARENA_NEW(&sched->arena, struct workload);
        struct buffer title = {0};
        buffer_printf(&title, "%s/%s", kind, name);
        /* In the pool, so that a title outlives the view and is the same in the next one. */
        *workload = (struct workload){namespace, kind, name, pool_text(sched->pool, title.bytes),
                                      .traits = owner_kind_of(&top)};
        buffer_free(&title);
    }
    return *slot;
}

static const struct owner *find_owner(const struct sched *sched, const char *namespace,
                                      const struct owner_reference *reference)
{
    enum kind kind = kind_find(reference->api_version, reference->kind);
    if (!kind_is_owner(kind))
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

/* For a pod whose controller is not in the store, or did not make it. */
static struct owner_reference top_by_pod(struct sched *sched, const struct pod *pod,
                                         const struct owner_reference *reference)
{
    const char *deployment = implied_deployment(sched, pod, reference);
    struct owner_reference groups = labels_group_owner(pod->meta.labels);
    if (deployment)
        return (struct owner_reference){.kind = "Deployment", .name = deployment};
    if (pod_direct_deployment(pod))
        return (struct owner_reference){.kind = "Workers", .name = reference->name};
    return groups.name ? groups : *reference;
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
        struct workload *alone = workload_for(
            sched, namespace, (struct owner_reference){.kind = "Pod", .name = pod->meta.name});
        alone->ownerless = true;
        return (struct lineage){NULL, alone};
    }

    void **slot = map_slot(&sched->controllers, MAP_KEY(namespace, reference));
    struct known_lineage *known = *slot;
    if (known && known->owners_version == sched->owners_version)
        return known->lineage;
    known = *slot = known ? known : ARENA_NEW(&sched->arena, struct known_lineage);
    const struct owner *owner =
        owner_kind_of(reference)->makes_pods ? find_owner(sched, namespace, reference) : NULL;
    struct owner_reference top = owner ? owner_top(owner) : top_by_pod(sched, pod, reference);
    known->owners_version = sched->owners_version;
    known->lineage = (struct lineage){owner, workload_for(sched, namespace, top)};
    return known->lineage;
}

bool sched_is_active(const struct pod_info *info)
{
    return !info->simulated && !pod_is_finished(info->pod) && !info->pod->meta.deleted_ms;
}

bool sched_is_service(const struct pod_info *info)
{
    return !pod_belongs_to_node(info->pod) && info->workload->traits->role != ROLE_TASK;
}

bool sched_has_state(const struct pod_info *info)
{
    EACH (volume, info->pod->spec->volumes)
        if (!text_empty(volume->claim_name) || volume->ephemeral)
            return true;
    return info->workload->traits->role == ROLE_MEMBER;
}

const struct owner *sched_deployment_of(const struct sched *sched, const struct pod_info *info)
{
    const struct owner_reference *direct = pod_direct_deployment(info->pod);
    return direct ? find_owner(sched, info->workload->namespace, direct)
                  : info->workload->deployment;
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
    struct workload *workload = workload_for(sched, owner->meta.namespace, owner_top(owner));
    if (!workload->pods.count)
        workload->desired = sched_owner_wants(owner);
    return workload;
}

struct owned workloads_owned_by(const struct sched *sched, const struct owner *owner)
{
    const struct meta *meta = &owner->meta;
    struct owner_reference top = owner_top(owner);
    struct workload *own = find_workload(sched, meta->namespace, kind_info(meta->kind)->name,
                                         meta->name),
                    *above = find_workload(sched, meta->namespace, top.kind, top.name);
    return (struct owned){own, above == own ? NULL : above};
}

static void attach_owner(struct sched *sched, struct workload *workload, const struct owner *owner)
{
    if (!owner_kind(owner)->makes_pods)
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
            struct owner_reference top = owner_top(owner);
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
            struct owner_reference top = owner_top(*owner);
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
