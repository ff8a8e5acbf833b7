#include "applied.h"

#include "stage.h"

/* The store must stand still while the sched is read, so its changes are gathered first. */
struct changes {
    struct sched *sched;
    struct pool *pool;
    const struct what_if *what_if;
    struct arena arena;
    struct VEC(const struct meta *) deleted;
    struct VEC(const void *) put; /* after the deletions */
};

#define DRAFT(changes, object) arena_copy(&(changes)->arena, object, sizeof *(object))
#define PUT(changes, draft)                                                                        \
    VEC_PUSH(&(changes)->arena, &(changes)->put,                                                   \
             pool_intern((changes)->pool, draft, sizeof *(draft)))
#define TEXT(changes, ...) pool_text((changes)->pool, arena_printf(&(changes)->arena, __VA_ARGS__))

static struct owner_references controlled_by(struct changes *changes, const struct meta *owner)
{
    struct owner_reference *reference = ARENA_NEW(&changes->arena, struct owner_reference);
    reference->api_version = pool_text(changes->pool, kind_info(owner->kind)->api_version);
    reference->kind = pool_text(changes->pool, kind_info(owner->kind)->name);
    reference->name = owner->name;
    reference->uid = owner->uid;
    reference->controller = true;
    return (struct owner_references){pool_array(changes->pool, reference, 1, sizeof *reference), 1};
}

/* Gives the owner that the workload's pods name. Its earlier revisions go. */
static const struct owner *put_owners(struct changes *changes, const struct incoming *incoming)
{
    const struct owner *manifest = incoming->owner;
    struct owner *maker = DRAFT(changes, sched_owner(incoming_pod(changes->sched, incoming, 0)));
    maker->replicas = incoming->replicas;
    maker->meta.annotations = manifest->meta.annotations;
    maker->template_annotations = manifest->template_annotations;
    if (manifest->meta.kind == KIND_DEPLOYMENT) {
        struct owner *deployment = DRAFT(changes, manifest);
        deployment->replicas = incoming->replicas;
        PUT(changes, deployment);
        if (!incoming->model)
            maker->meta.name = TEXT(changes, "%s-simulated", manifest->meta.name);
        maker->meta.owners = controlled_by(changes, &deployment->meta);
    }
    if (incoming->workload)
        EACH_POINTER (owner, incoming->workload->owners)
            VEC_PUSH(&changes->arena, &changes->deleted, &owner->meta);
    PUT(changes, maker);
    return maker;
}

static struct labels one_label(struct changes *changes, const char *key, const char *value)
{
    struct label label = {pool_text(changes->pool, key), pool_text(changes->pool, value)};
    return labels_merge(changes->pool, (struct labels){0}, (struct labels){&label, 1});
}

/* The claim as the cluster or the manifests have it, or its template; or NULL. */
static const struct claim *find_claim(const struct changes *changes,
                                      const struct incoming *incoming,
                                      const struct pod_volume *volume)
{
    const char *namespace = incoming->manifest->namespace;
    const struct claim *found =
        store_find(changes->what_if->store, KIND_CLAIM, namespace, volume->claim_name);
    EACH_POINTER (object, changes->what_if->manifests.objects)
        if (!found && object->kind == KIND_CLAIM && text_eq(object->namespace, namespace) &&
            text_eq(object->name, volume->claim_name))
            found = (const struct claim *)object;
    if (incoming->owner)
        EACH (template, incoming->owner->claim_templates)
            if (!found && text_eq(template->meta.name, volume->name))
                found = template;
    return found;
}

/* A new volume that one node mounts is taken to be a disk in that node's zone. */
static const char *put_volume(struct changes *changes, const struct claim *claim,
                              const struct node *node)
{
    const char *none = pool_text(changes->pool, "");
    const char *zone = labels_get(node->meta.labels, LABEL_ZONE);
    bool shared = texts_have(claim->spec.access_modes, "ReadWriteMany") ||
                  texts_have(claim->spec.access_modes, "ReadOnlyMany");
    struct volume volume = {
        .meta = {KIND_VOLUME, none,
                 TEXT(changes, "new-%s-%s", claim->meta.namespace, claim->meta.name), .uid = none},
        .access_modes = claim->spec.access_modes,
        .claim_namespace = claim->meta.namespace,
        .claim_name = claim->meta.name,
        .phase = pool_text(changes->pool, "Bound"),
    };
    if (zone && !shared)
        volume.meta.labels = one_label(changes, LABEL_ZONE, zone);
    PUT(changes, &volume);
    return volume.meta.name;
}

static void bind_claims(struct changes *changes, const struct incoming *incoming,
                        const struct pod *pod, const struct node *node)
{
    EACH (volume, pod->spec->volumes) {
        const struct claim *written =
            text_empty(volume->claim_name) ? NULL : find_claim(changes, incoming, volume);
        if (!written || claim_is_bound(written))
            continue;
        struct claim *claim = DRAFT(changes, written);
        claim->meta.kind = KIND_CLAIM;
        claim->meta.namespace = pod->meta.namespace;
        claim->meta.name = volume->claim_name;
        claim->meta.annotations = one_label(changes, ANNOTATION_BIND_COMPLETED, "yes");
        claim->phase = pool_text(changes->pool, "Bound");
        if (text_empty(claim->spec.volume_name))
            claim->spec.volume_name = put_volume(changes, claim, node);
        PUT(changes, claim);
    }
}

static void put_pod(struct changes *changes, const struct incoming *incoming, size_t index,
                    const struct owner *maker)
{
    const struct placement *placement = &incoming->result->placements.items[index];
    const struct pod_info *model =
        placement->node ? incoming->seated[index] : incoming_pod(changes->sched, incoming, index);
    struct pod *pod = DRAFT(changes, model->pod);
    pod->meta.name = pool_text(changes->pool, placement->pod);
    pod->meta.created_ms = changes->what_if->now_ms;
    if (maker) {
        pod->meta.owners = controlled_by(changes, &maker->meta);
        pod->meta.annotations = maker->template_annotations;
    }
    pod->node_name = placement->node ? placement->node->meta.name : pool_text(changes->pool, "");
    if (placement->node) {
        struct condition ready = {pool_text(changes->pool, "Ready"),
                                  pool_text(changes->pool, "True"), pool_text(changes->pool, ""),
                                  changes->what_if->now_ms};
        pod->phase = PHASE_RUNNING;
        pod->conditions =
            (struct conditions){pool_array(changes->pool, &ready, 1, sizeof ready), 1};
        bind_claims(changes, incoming, pod, placement->node);
    }
    PUT(changes, pod);
}

static void add_workload(struct changes *changes, const struct incoming *incoming)
{
    if (incoming->workload)
        EACH_POINTER (pod, incoming->workload->pods)
            if (!pod->simulated && pod->presence != PRESENCE_LIVE)
                VEC_PUSH(&changes->arena, &changes->deleted, &pod->pod->meta);
    const struct owner *maker = incoming->owner ? put_owners(changes, incoming) : NULL;
    EACH (placement, incoming->result->placements) {
        EACH_POINTER (victim, placement->victims)
            VEC_PUSH(&changes->arena, &changes->deleted, &victim->meta);
        if (placement->fate != FATE_RUNNING && placement->fate != FATE_NOT_CREATED)
            put_pod(changes, incoming, (size_t)(placement - incoming->result->placements.items),
                    maker);
    }
}

void applied_write(struct sched *sched, struct incomings workloads, const struct what_if *what_if)
{
    struct changes changes = {sched, store_pool(what_if->store), .what_if = what_if};
    EACH (incoming, workloads)
        add_workload(&changes, incoming);
    /* Staging has left a budget that exists as it was, for the sake of its status. */
    EACH_POINTER (object, what_if->manifests.objects)
        if (object->kind == KIND_BUDGET)
            VEC_PUSH(&changes.arena, &changes.put, object);
    EACH_POINTER (object, changes.deleted)
        store_delete(what_if->store, object->kind, object->namespace, object->name);
    EACH_POINTER (object, changes.put)
        store_put(what_if->store, object);
    arena_free(&changes.arena);
}
