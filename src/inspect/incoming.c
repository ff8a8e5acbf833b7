#include "incoming.h"

#include <inttypes.h>

#include "respread/sched_index.h"
#include "stage.h"

bool incoming_is_stateful(const struct incoming *incoming)
{
    return incoming->manifest->kind == KIND_STATEFUL_SET;
}

static struct workload *find_workload(struct sched *sched, const struct meta *manifest)
{
    EACH_POINTER (workload, *sched_workloads(sched))
        if (text_eq(workload->name, manifest->name) &&
            text_eq(workload->namespace, manifest->namespace) &&
            text_eq(workload->kind, stage_kind_name(manifest)))
            return workload;
    return NULL;
}

/* A cluster's Rollouts are not read, but each ReplicaSet has the template, with one more label. */
static const struct owner *current_revision(struct pool *pool, const struct owner *rollout,
                                            const struct workload *workload)
{
    EACH_POINTER (revision, workload->owners) {
        struct owner labelled = *rollout;
        EACH (label, revision->template_labels)
            if (text_eq(label->key, "rollouts-pod-template-hash"))
                labelled.template_labels =
                    labels_merge(pool, rollout->template_labels, (struct labels){label, 1});
        if (revision->replicas && stage_same_template(pool, &labelled, revision))
            return revision;
    }
    return NULL;
}

/* The owner in the cluster that already makes the manifest's pods, or NULL. */
static const struct owner *current_owner(struct sched *sched, const struct owner *manifest,
                                         const struct workload *workload)
{
    struct store *store = sched_store(sched);
    const struct meta *meta = &manifest->meta;
    if (stage_is_rollout(meta))
        return current_revision(store_pool(store), manifest, workload);
    const struct owner *applied = store_find(store, meta->kind, meta->namespace, meta->name);
    if (!applied || !stage_same_template(store_pool(store), manifest, applied))
        return NULL;
    if (meta->kind != KIND_DEPLOYMENT)
        return applied;
    const struct owner *newest = NULL;
    EACH_POINTER (revision, workload->owners)
        if (revision->replicas && (!newest || revision->meta.created_ms > newest->meta.created_ms))
            newest = revision;
    return newest;
}

static const char *ordinal_name(const struct incoming *incoming, size_t index, struct arena *arena)
{
    return arena_printf(arena, "%s-%" PRId64, incoming->manifest->name,
                        incoming->owner->first_ordinal + (int64_t)index);
}

static bool has_ordinal_in_range(const struct incoming *incoming, const struct pod_info *pod)
{
    const char *dash = strrchr(pod->pod->meta.name, '-');
    int64_t ordinal = 0, first = incoming->owner->first_ordinal;
    return dash && text_to_int(dash + 1, &ordinal) && ordinal >= first &&
           ordinal - first < incoming->replicas;
}

struct surplus {
    struct pod_info *pod;
    int64_t keys[4]; /* the lowest go first */
};

static int compare_surplus(const void *left, const void *right)
{
    const struct surplus *a = left, *b = right;
    for (size_t i = 0; i < COUNT_OF(a->keys); i++)
        if (a->keys[i] != b->keys[i])
            return a->keys[i] < b->keys[i] ? -1 : 1;
    return text_compare(b->pod->pod->meta.name, a->pod->pod->meta.name);
}

/* A ReplicaSet deletes first the pods that are not Ready, then those that cost least, those on the
 * node with the most of them, and the youngest. It pays no heed to topology spread. */
static void scale_down(struct sched *sched, struct incoming *incoming, struct arena *arena)
{
    struct pod_infos *kept = &incoming->kept;
    int *on_node = ARENA_ARRAY(arena, int, (size_t)sched_node_count(sched));
    EACH_POINTER (pod, *kept)
        on_node[pod->node]++;
    struct VEC(struct surplus) ranked = {0};
    EACH_POINTER (pod, *kept) {
        const struct meta *meta = &pod->pod->meta;
        const char *written = labels_get(meta->annotations, ANNOTATION_DELETION_COST);
        int64_t cost = 0;
        if (!written || !text_to_int(written, &cost))
            cost = 0;
        VEC_PUSH(arena, &ranked,
                 (struct surplus){pod, {pod->ready, cost, -on_node[pod->node], -meta->created_ms}});
    }
    VEC_SORT(&ranked, compare_surplus);
    EACH (surplus, ranked)
        if (surplus - ranked.items < (int64_t)kept->count - incoming->replicas)
            sched_set(sched, surplus->pod, NO_NODE, PRESENCE_ABSENT);
}

static void take_over(struct sched *sched, struct incoming *incoming, struct workload *workload,
                      struct arena *arena)
{
    const struct owner *current =
        incoming->owner ? current_owner(sched, incoming->owner, workload) : NULL;
    size_t running = 0, staying = 0;
    EACH_POINTER (pod, workload->pods) {
        bool is_current = current && sched_owner(pod) == current;
        incoming->model = is_current ? pod : incoming->model;
        running += pod->presence == PRESENCE_LIVE;
        if (pod->presence == PRESENCE_LIVE && is_current &&
            (!incoming_is_stateful(incoming) || has_ordinal_in_range(incoming, pod)))
            VEC_PUSH(arena, &incoming->kept, pod);
        else if (pod->presence != PRESENCE_ABSENT)
            sched_set(sched, pod, NO_NODE, PRESENCE_ABSENT);
    }
    if ((int64_t)incoming->kept.count > incoming->replicas)
        scale_down(sched, incoming, arena);
    EACH_POINTER (pod, incoming->kept)
        staying += pod->presence == PRESENCE_LIVE;
    if (!running)
        return;
    const char *note =
        current ? arena_printf(arena,
                               "nothing that the scheduler reads has changed in its template; %zu "
                               "of %zu pods stay",
                               staying, running)
                : arena_printf(arena,
                               "it replaces the %zu running now, all at once; a rolling update "
                               "places new pods beside old ones, and can end otherwise",
                               running);
    VEC_PUSH(arena, &incoming->result->notes, note);
}

/* An autoscaler brings the count into its range at once, unless that is 0. */
static int64_t within_autoscalers(const struct store *store, const struct meta *manifest,
                                  int64_t replicas)
{
    struct objects autoscalers = store_list_in(store, KIND_AUTOSCALER, manifest->namespace);
    EACH (object, autoscalers) {
        const struct autoscaler *autoscaler = *object;
        if (!replicas || !autoscaler_targets(autoscaler, stage_kind_name(manifest), manifest->name))
            continue;
        replicas =
            autoscaler->max_replicas == UNSET ? replicas : MIN(replicas, autoscaler->max_replicas);
        replicas =
            autoscaler->min_replicas == UNSET ? replicas : MAX(replicas, autoscaler->min_replicas);
    }
    return replicas;
}

/* kubectl apply leaves the count alone if the manifest has none. `workload` may be NULL. */
static int64_t replicas_once_applied(struct sched *sched, const struct owner *manifest,
                                     const struct workload *workload)
{
    const struct meta *meta = &manifest->meta;
    const struct owner *live =
        store_find(sched_store(sched), meta->kind, meta->namespace, meta->name);
    struct owner applied = *manifest;
    if (applied.replicas == UNSET)
        applied.replicas = live ? live->replicas : workload ? workload->desired : 1;
    applied.replicas = within_autoscalers(sched_store(sched), meta, applied.replicas);
    return sched_owner_wants(&applied);
}

struct incoming incoming_new(struct sched *sched, const struct meta *manifest, int64_t replicas,
                             struct simulated_workload *result, struct arena *arena)
{
    struct incoming incoming = {.manifest = manifest, .replicas = replicas, .result = result};
    if (manifest->kind != KIND_POD)
        incoming.owner = (const struct owner *)manifest;
    struct workload *workload = find_workload(sched, manifest);
    if (replicas == UNSET)
        incoming.replicas =
            incoming.owner ? replicas_once_applied(sched, incoming.owner, workload) : 1;
    result->namespace = manifest->namespace;
    result->title = arena_printf(arena, "%s/%s", stage_kind_name(manifest), manifest->name);

    if (workload)
        take_over(sched, &incoming, workload, arena);
    const struct pod_info *sample = incoming_pod(sched, &incoming, 0);
    incoming.workload = workload ? workload : find_workload(sched, manifest);
    incoming.priority = pod_priority(sample->pod->spec);
    const char *unpredictable = sched_unpredictable(sched, sample);
    if (unpredictable)
        VEC_PUSH(arena, &result->notes,
                 arena_printf(arena, "this may be wrong: %s", unpredictable));
    return incoming;
}

static void list_running(const struct sched *sched, struct incoming *incoming,
                         const struct pod_info *pod, struct arena *arena)
{
    incoming->seated[incoming->result->placements.count] = pod;
    VEC_PUSH(arena, &incoming->result->placements,
             (struct placement){pod->pod->meta.name, FATE_RUNNING,
                                .node = sched_node(sched, pod->node)});
}

/* A StatefulSet's running pod, which may be one that a drain has replaced; or NULL. */
static const struct pod_info *find_member(const struct incoming *incoming, const char *name)
{
    EACH_POINTER (pod, incoming->kept)
        if (pod->presence == PRESENCE_LIVE && text_eq(pod->pod->meta.name, name))
            return pod;
    return NULL;
}

void incoming_list(struct sched *sched, struct incoming *incoming, struct arena *arena)
{
    const struct meta *manifest = incoming->manifest;
    struct simulated_workload *result = incoming->result;
    bool stateful = incoming_is_stateful(incoming);
    incoming->seated = ARENA_ARRAY(arena, const struct pod_info *, (size_t)incoming->replicas);
    EACH_POINTER (pod, incoming->kept)
        if (!stateful && pod->presence == PRESENCE_LIVE)
            list_running(sched, incoming, pod, arena);
    for (size_t i = result->placements.count; (int64_t)i < incoming->replicas; i++) {
        const char *name = manifest->name;
        if (stateful)
            name = ordinal_name(incoming, i, arena);
        else if (incoming->owner || incoming->replicas > 1)
            name = arena_printf(arena, "%s#%zu", manifest->name, i + 1);
        const struct pod_info *pod = stateful ? find_member(incoming, name) : NULL;
        if (pod)
            list_running(sched, incoming, pod, arena);
        else
            VEC_PUSH(arena, &result->placements, (struct placement){name, .fate = FATE_PENDING});
    }
}

struct pod_info *incoming_pod(struct sched *sched, const struct incoming *incoming, size_t index)
{
    if (!incoming->owner)
        return sched_admit(sched, (const struct pod *)incoming->manifest);
    if (incoming->model && !incoming_is_stateful(incoming))
        return sched_replacement(sched, incoming->model);
    /* The cluster's owner knows the name of its revision, and the manifest does not. */
    const struct owner *owner = incoming->model ? sched_owner(incoming->model) : incoming->owner;
    return sched_instantiate(sched, owner, incoming->owner->first_ordinal + (int64_t)index);
}
