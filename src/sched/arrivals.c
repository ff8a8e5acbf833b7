/* The pods that will come before the scheduler: those that are Pending, and those that their owners
 * have yet to create. One that cannot come is left out, so that it takes no room and counts in no
 * skew. Jobs and DaemonSets owe none, since their status does not say what they will do next. */
#include "arrivals.h"

#include <inttypes.h>
#include <stdlib.h>

#include "creation.h"
#include "mounts.h"

enum {
    /* An owner that is this far behind is being kept from creating pods, not just slow. */
    MOST_OWED = 200,
    /* A controller or a scheduler that has not acted in this time is not about to. */
    PATIENCE_MS = 60 * 1000
};

struct gathering {
    struct sched *sched;
    struct pod_infos expected;
    int64_t now_ms;
    struct creations creations;
    struct pod_infos found;
};

/* An object written by hand has no age. */
static bool is_overdue(const struct gathering *gathering, const struct meta *meta)
{
    return meta->created_ms && meta->created_ms < gathering->now_ms - PATIENCE_MS;
}

static bool is_expected(const struct gathering *gathering, const struct pod_info *pod)
{
    EACH_POINTER (other, gathering->expected)
        if (other == pod)
            return true;
    return false;
}

/* As its owner counts: pods on nodes that are gone still do, until they are collected. */
static bool counts_for_owner(const struct gathering *gathering, const struct pod_info *pod)
{
    if (pod->presence != PRESENCE_ABSENT)
        return pod->presence == PRESENCE_LIVE;
    return pod->simulated ? is_expected(gathering, pod) : sched_is_active(pod);
}

/* An ephemeral volume's claim is made just after its pod. */
static bool lacks_claim(const struct gathering *gathering, const struct pod_info *pod)
{
    const struct store *store = gathering->sched->store;
    bool overdue =
        !pod->simulated && is_overdue(gathering, &pod->pod->meta) && store_knows(store, KIND_CLAIM);
    struct mounts mounts = {0};
    bool lacks = false;
    mounts_resolve(gathering->sched, pod, &mounts);
    EACH (mount, mounts)
        lacks |=
            !mount->claim || (mount->ephemeral && overdue &&
                              !store_find(store, KIND_CLAIM, mount->namespace, mount->claim_name));
    free(mounts.items);
    return lacks;
}

static void add(struct gathering *gathering, struct pod_info *pod)
{
    if (!pod_foreign_gate(pod->pod->spec) && !lacks_claim(gathering, pod))
        VEC_PUSH(&gathering->sched->arena, &gathering->found, pod);
}

/* A scheduler that has tried a pod says so in a condition, or by nominating a node. */
static bool is_ignored(const struct gathering *gathering, const struct pod *pod)
{
    return is_overdue(gathering, &pod->meta) && text_empty(pod->nominated_node) &&
           !conditions_find(pod->conditions, "PodScheduled");
}

static void add_pending(struct gathering *gathering, const struct workload *workload)
{
    EACH_POINTER (pod, workload->pods)
        if (pod->presence == PRESENCE_ABSENT && text_empty(pod->pod->node_name) &&
            sched_is_active(pod) && !is_expected(gathering, pod) &&
            !is_ignored(gathering, pod->pod) &&
            !creation_namespace_is_deleted(gathering->sched, workload->namespace))
            add(gathering, pod);
}

/* False if the API server would refuse it, and so the owner's next ones too. */
static bool create(struct gathering *gathering, struct pod_info *pod)
{
    if (creations_admit(&gathering->creations, pod))
        return false;
    add(gathering, pod);
    return true;
}

/* The pod that has a StatefulSet's number, or last had it; or NULL. */
static const struct pod_info *find_member(const struct gathering *gathering,
                                          const struct owner *owner, int64_t ordinal)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s-%" PRId64, owner->meta.name, ordinal);
    const struct pod_info *pod =
        sched_find_pod(gathering->sched, owner->meta.namespace, name.bytes);
    EACH_POINTER (other, gathering->expected)
        if (other->pod->meta.namespace == owner->meta.namespace &&
            text_eq(other->pod->meta.name, name.bytes))
            pod = other;
    buffer_free(&name);
    return pod;
}

/* A StatefulSet has no ReplicaFailure condition. But its controller fills a gap the moment it sees
 * one, and only then records the generation, so a gap that is still there is a refusal. */
static bool has_tried(const struct gathering *gathering, const struct owner *owner)
{
    return owner->observed_generation && owner->observed_generation >= owner->meta.generation &&
           is_overdue(gathering, &owner->meta);
}

static void add_owed_members(struct gathering *gathering, const struct owner *owner, int64_t owed)
{
    for (int64_t i = 0; owed > 0 && i < owner->replicas; i++) {
        int64_t ordinal = owner->first_ordinal + i;
        const struct pod_info *member = find_member(gathering, owner, ordinal);
        if (!member || !counts_for_owner(gathering, member)) {
            owed--;
            if (member && member->presence == PRESENCE_TERMINATING)
                creations_release(&gathering->creations, member->pod);
            if ((member || !has_tried(gathering, owner)) &&
                !create(gathering, sched_instantiate(gathering->sched, owner, ordinal)))
                return;
        }
        if (owner_is_ordered(owner) && !(member && member->ready))
            return;
    }
}

/* One more like it, which is nobody's replacement. */
static struct pod_info *another(struct sched *sched, const struct pod_info *sibling)
{
    void **slot = map_slot(&sched->replacements, MAP_KEY(sibling)), *replacement = *slot;
    *slot = NULL;
    struct pod_info *pod = sched_replacement(sched, sibling);
    *slot = replacement;
    return pod;
}

static void add_owed(struct gathering *gathering, const struct owner *owner, struct pod_infos pods)
{
    int64_t owed = sched_owner_wants(owner);
    const struct pod_info *sibling = NULL;
    EACH_POINTER (pod, pods) {
        if (sched_owner(pod) == owner) {
            owed -= counts_for_owner(gathering, pod);
            sibling = pod;
        }
    }
    owed = owner_fails_to_create(owner) ? 0 : MIN(owed, MOST_OWED);
    if (owner_kind(owner)->role == ROLE_MEMBER) {
        add_owed_members(gathering, owner, owed);
        return;
    }
    for (int64_t i = 0; i < owed; i++)
        if (!create(gathering, sibling ? another(gathering->sched, sibling)
                                       : sched_instantiate(gathering->sched, owner, i)))
            return;
}

/* An owner that has no pod at all belongs to no workload yet. */
static void add_owed_by_new_owners(struct gathering *gathering, struct arena *scratch)
{
    struct map attached = {.arena = scratch};
    EACH_POINTER (workload, gathering->sched->workloads)
        EACH_POINTER (owner, workload->owners)
            *map_slot(&attached, MAP_KEY(owner)) = workload;
    for (enum kind kind = KIND_REPLICA_SET; kind <= KIND_STATEFUL_SET; kind++) {
        struct objects owners = store_list(gathering->sched->store, kind);
        EACH (object, owners) {
            const struct owner *owner = *object;
            if (owner->template_spec && !map_get(&attached, MAP_KEY(owner)))
                add_owed(gathering, owner, (struct pod_infos){0});
        }
    }
}

struct pod_infos arrivals_gather(struct sched *sched, struct pod_infos expected, int64_t now_ms)
{
    struct arena scratch = {0};
    struct gathering gathering = {sched, expected, now_ms,
                                  .creations = creations_new(sched, &scratch)};
    EACH_POINTER (workload, sched->workloads) {
        if (workload->ready == workload->desired &&
            workload->ready == (int64_t)workload->pods.count)
            continue;
        add_pending(&gathering, workload);
        EACH_POINTER (owner, workload->owners)
            if (owner_kind(owner)->scale == SCALE_PRESENT)
                add_owed(&gathering, owner, workload->pods);
    }
    add_owed_by_new_owners(&gathering, &scratch);
    arena_free(&scratch);
    return gathering.found;
}
