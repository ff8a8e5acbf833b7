/* The pods that will come before the scheduler: those that are Pending, and those that their owners
 * have yet to create. */
#include "arrivals.h"

#include <inttypes.h>

#include "respread/queue.h"

/* An owner that is this far behind is being kept from creating pods, not just slow. */
enum {
    MOST_OWED = 200
};

struct gathering {
    struct sched *sched;
    struct pod_infos expected;
    struct pod_infos *out;
};

unsigned queue_replacement_moments(const struct pod_info *pod, int64_t grace_seconds)
{
    const struct owner_reference *owner = meta_controller(&pod->pod->meta);
    enum kind kind = owner ? kind_find(owner->api_version, owner->kind) : KIND_COUNT;
    if (grace_seconds == UNSET)
        grace_seconds = pod->pod->spec->grace_seconds;
    if (kind == KIND_STATEFUL_SET || kind == KIND_DAEMON_SET)
        return REPLACED_AFTER;
    if ((kind == KIND_REPLICA_SET || kind == KIND_REPLICATION_CONTROLLER) && grace_seconds != 0)
        return REPLACED_BESIDE;
    return REPLACED_BESIDE | REPLACED_AFTER;
}

static bool is_expected(const struct gathering *gathering, const struct pod_info *pod)
{
    EACH_POINTER (other, gathering->expected)
        if (other == pod)
            return true;
    return false;
}

static bool is_unbound(const struct pod_info *pod)
{
    return pod->presence == PRESENCE_ABSENT && text_empty(pod->pod->node_name) &&
           !pod->pod->meta.deleted_ms && !pod_is_finished(pod->pod);
}

/* As its owner counts: pods on nodes that are gone still do, until they are collected. */
static bool is_active(const struct pod_info *pod)
{
    return pod->presence == PRESENCE_LIVE ||
           (pod->presence == PRESENCE_ABSENT && !pod->pod->meta.deleted_ms &&
            !pod_is_finished(pod->pod));
}

static bool has_ordinal(const struct gathering *gathering, const struct owner *owner,
                        int64_t ordinal)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s-%" PRId64, owner->meta.name, ordinal);
    const struct pod_info *pod =
        sched_find_pod(gathering->sched, owner->meta.namespace, name.bytes);
    bool has = pod && is_active(pod);
    EACH_POINTER (other, gathering->expected)
        has |= other->pod->meta.namespace == owner->meta.namespace &&
               text_eq(other->pod->meta.name, name.bytes);
    buffer_free(&name);
    return has;
}

static void add_owed(const struct gathering *gathering, const struct workload *workload,
                     const struct owner *owner)
{
    int64_t owed = sched_owner_wants(owner);
    const struct pod_info *sibling = NULL;
    EACH_POINTER (pod, workload->pods) {
        if (sched_owner(pod) == owner) {
            owed -= is_active(pod);
            sibling = pod;
        }
    }
    owed = MIN(owed, MOST_OWED);
    if (owner->meta.kind == KIND_STATEFUL_SET) {
        for (int64_t i = 0; owed > 0 && i < owner->replicas; i++) {
            if (!has_ordinal(gathering, owner, owner->first_ordinal + i)) {
                VEC_PUSH(NULL, gathering->out,
                         sched_instantiate(gathering->sched, owner, owner->first_ordinal + i));
                owed--;
            }
        }
        return;
    }
    for (; owed > 0; owed--) {
        struct pod_info *pod = sibling ? sched_replacement(gathering->sched, sibling)
                                       : sched_instantiate(gathering->sched, owner, owed);
        VEC_PUSH(NULL, gathering->out, pod);
        sibling = pod;
    }
}

/* An owner that has no pod at all belongs to no workload yet. */
static void add_owed_by_new_owners(const struct gathering *gathering)
{
    struct sched *sched = gathering->sched;
    struct arena scratch = {0};
    struct map attached = {.arena = &scratch};
    EACH_POINTER (workload, sched->workloads)
        EACH_POINTER (owner, workload->owners)
            *map_slot(&attached, MAP_KEY(owner)) = workload;
    for (enum kind kind = KIND_REPLICA_SET; kind <= KIND_STATEFUL_SET; kind++) {
        struct objects owners = store_list(sched->store, kind);
        EACH (object, owners) {
            const struct owner *owner = *object;
            int64_t owed = owner->template_spec && !map_get(&attached, MAP_KEY(owner))
                               ? sched_owner_wants(owner)
                               : 0;
            for (int64_t i = 0; i < MIN(owed, MOST_OWED); i++)
                VEC_PUSH(NULL, gathering->out,
                         sched_instantiate(sched, owner, owner->first_ordinal + i));
        }
    }
    arena_free(&scratch);
}

void arrivals_gather(struct sched *sched, struct pod_infos expected, struct pod_infos *out)
{
    struct gathering gathering = {sched, expected, out};
    EACH_POINTER (workload, sched->workloads) {
        if (workload->ready == workload->desired &&
            workload->ready == (int64_t)workload->pods.count)
            continue;
        EACH_POINTER (pod, workload->pods)
            if (is_unbound(pod) && !pod->pod->spec->scheduling_gates.count &&
                !is_expected(&gathering, pod))
                VEC_PUSH(NULL, out, pod);
        EACH_POINTER (owner, workload->owners)
            if (owner->meta.kind != KIND_DAEMON_SET && owner->meta.kind != KIND_JOB)
                add_owed(&gathering, workload, owner);
    }
    add_owed_by_new_owners(&gathering);
}
