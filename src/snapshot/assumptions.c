/* Says what follows from what a snapshot lacks, if the objects in it make that matter. */
#include "respread/snapshot.h"

static bool any_pod(const struct store *store, bool (*test)(const struct pod *pod))
{
    struct objects pods = store_list(store, KIND_POD);
    EACH (pod, pods)
        if (test(*pod))
            return true;
    return false;
}

static bool always(const struct store *store, enum kind kind)
{
    (void)store;
    (void)kind;
    return true;
}

static bool has_pods(const struct store *store, enum kind kind)
{
    (void)kind;
    return store_list(store, KIND_POD).count > 0;
}

static bool controls_any(const struct store *store, enum kind kind, enum kind of)
{
    struct objects objects = store_list(store, of);
    EACH (object, objects) {
        const struct owner_reference *owner = meta_controller(*object);
        if (owner && kind_find(owner->api_version, owner->kind) == kind)
            return true;
    }
    return false;
}

static bool is_named_as_owner(const struct store *store, enum kind kind)
{
    return controls_any(store, kind, kind == KIND_DEPLOYMENT ? KIND_REPLICA_SET : KIND_POD);
}

static bool names_a_claim(const struct pod *pod)
{
    EACH (volume, pod->spec->volumes)
        if (*volume->claim_name || volume->ephemeral)
            return true;
    return false;
}

static bool has_claiming_pod(const struct store *store, enum kind kind)
{
    (void)kind;
    return any_pod(store, names_a_claim);
}

static bool names_a_resource_claim(const struct pod *pod)
{
    return pod_names_resource_claim(pod->spec);
}

static bool has_pod_with_devices(const struct store *store, enum kind kind)
{
    (void)kind;
    return any_pod(store, names_a_resource_claim);
}

/* The API server fills in the priority; only a pod that was written by hand lacks it. */
static bool needs_its_class(const struct pod *pod)
{
    return *pod->spec->priority_class && pod->spec->priority == UNSET;
}

static bool has_pod_without_priority(const struct store *store, enum kind kind)
{
    (void)kind;
    return any_pod(store, needs_its_class);
}

/* Volumes matter to bound claims, and what provisions them to the others. */
static bool has_claim_for(const struct store *store, enum kind kind)
{
    struct objects claims = store_list(store, KIND_CLAIM);
    EACH (each, claims) {
        const struct claim *claim = *each;
        if ((*claim->spec.volume_name != '\0') == (kind == KIND_VOLUME))
            return true;
    }
    return false;
}

static bool has_csi_volume(const struct store *store, enum kind kind)
{
    (void)kind;
    struct objects volumes = store_list(store, KIND_VOLUME);
    EACH (volume, volumes)
        if (*((const struct volume *)*volume)->csi_driver)
            return true;
    return false;
}

#define OWNER_ASSUMPTION "each wants the pods it has, with the spec they have"

static const struct assumption {
    enum kind kind;
    bool (*matters)(const struct store *store, enum kind kind);
    const char *assumed; /* rows that follow each other with the same text share a sentence */
} assumptions[] = {
    {KIND_NODE, always, "there are none, so no pod has anywhere to go"},
    {KIND_POD, always, "the cluster is empty"},
    {KIND_REPLICA_SET, is_named_as_owner, OWNER_ASSUMPTION},
    {KIND_REPLICATION_CONTROLLER, is_named_as_owner, OWNER_ASSUMPTION},
    {KIND_STATEFUL_SET, is_named_as_owner, OWNER_ASSUMPTION},
    {KIND_DAEMON_SET, is_named_as_owner, OWNER_ASSUMPTION},
    {KIND_JOB, is_named_as_owner, OWNER_ASSUMPTION},
    {KIND_DEPLOYMENT, is_named_as_owner, "each wants what its ReplicaSets want"},
    {KIND_BUDGET, has_pods, "there are none"},
    {KIND_QUOTA, has_pods, "there are none"},
    {KIND_LIMIT_RANGE, has_pods, "there are none"},
    {KIND_SERVICE, has_pods, "there are none"},
    {KIND_NAMESPACE, has_pods, "none is paused or has labels"},
    {KIND_PRIORITY_CLASS, has_pod_without_priority, "a pod that states no priority has 0"},
    {KIND_CLAIM, has_claiming_pod, "a pod that uses one cannot be placed"},
    {KIND_VOLUME, has_claim_for, "a pod whose claim is bound to one cannot be placed"},
    {KIND_STORAGE_CLASS, has_claim_for, "a pod whose claim is unbound cannot be placed"},
    {KIND_CSI_DRIVER, has_claim_for, "there is room for new volumes"},
    {KIND_CSI_NODE, has_csi_volume, "nodes can attach any number of volumes"},
    {KIND_RESOURCE_CLAIM, has_pod_with_devices, "a pod that names one must stay"},
};

/* The snapshot has no A, B or C; assuming ... */
static const char *describe(struct arena *arena, struct texts names, const char *assumed)
{
    struct buffer text = {0};
    buffer_add_text(&text, "the snapshot has no ");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *between = i + 1 < names.count ? ", " : " or ";
        buffer_printf(&text, "%s%s%s", i ? between : "", name, text_ends(name, "s") ? "es" : "s");
    }
    buffer_printf(&text, "; assuming %s", assumed);
    return buffer_finish(&text, arena);
}

/* As after `kubectl get nodes -l ...`. NULL if every pod's node is there, or no node is. */
static const char *describe_strays(const struct store *store, struct arena *arena)
{
    const struct pod *first = NULL;
    size_t count = 0;
    struct objects pods = store_list(store, KIND_POD);
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (*pod->node_name && !pod_is_finished(pod) &&
            !store_find(store, KIND_NODE, "", pod->node_name) && count++ == 0)
            first = pod;
    }
    if (!first || !store_knows(store, KIND_NODE))
        return NULL;
    return arena_printf(arena,
                        "the snapshot lacks the node of %zu pod%s, such as %s of %s/%s; assuming "
                        "that such pods are down and count in no domain",
                        count, text_plural(count), first->node_name, first->meta.namespace,
                        first->meta.name);
}

struct texts snapshot_assumptions(const struct store *store, struct arena *arena)
{
    struct VEC(const char *) sentences = {0};
    const char *names[COUNT_OF(assumptions)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(assumptions); i++) {
        const struct assumption *row = &assumptions[i];
        if (!store_knows(store, row->kind) && row->matters(store, row->kind))
            names[count++] = kind_info(row->kind)->name;
        if (count && (i + 1 == COUNT_OF(assumptions) || !text_eq(row[1].assumed, row->assumed))) {
            VEC_PUSH(arena, &sentences,
                     describe(arena, (struct texts){names, count}, row->assumed));
            count = 0;
        }
    }
    const char *strays = describe_strays(store, arena);
    if (strays)
        VEC_PUSH(arena, &sentences, strays);
    return (struct texts){sentences.items, sentences.count};
}
