/* Taking in the store's changes one by one. That is done for pods, owners and budgets, which change
 * all the time. The rest is in too many caches to be worth it. */
#include <assert.h>
#include <stdlib.h>

#include "core.h"

/* What the sched notes of resizes and of devices, it cannot take back. */
static bool can_take(const struct sched *sched, const struct store_change *change)
{
    const struct pod *before = (const struct pod *)change->before;
    if (change->kind == KIND_POD)
        return !sched->any_resize_of_several && !(before && before->has_extended_claim);
    if (change->kind == KIND_QUOTA || change->kind == KIND_AUTOSCALER ||
        change->kind == KIND_TENANT_POLICY)
        return true; /* they are read from the store each time */
    return change->kind == KIND_BUDGET || kind_is_owner(change->kind);
}

/* The arena gives nothing back, so what has come and gone piles up in it. */
static bool has_too_much_garbage(struct sched *sched)
{
    enum {
        SPARE_BYTES = 512 * 1024
    };
    if (!sched->most_bytes)
        sched->most_bytes = sched->arena.bytes + sched->arena.bytes / 4 + SPARE_BYTES;
    return sched->arena.bytes > sched->most_bytes;
}

static void drop_assumptions(struct sched *sched)
{
    struct map *maps[] = {&sched->replacements, &sched->new_claims, &sched->volume_takers,
                          &sched->admitted};
    pod_infos_restore(sched);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        *maps[i] = (struct map){.arena = &sched->arena};
    sched->position = (struct position){0};
}

/* Either may be NULL. */
static void swap_pod(struct sched *sched, struct pod_info *old, const struct pod *pod)
{
    if (old) {
        pod_info_remove(sched, old);
        workload_recount(sched, old->workload, false);
    }
    if (pod) {
        struct workload *workload = pod_info_insert(sched, pod)->workload;
        workload_recount(sched, workload, workload->pods.count == 1);
    }
}

/* Of several changes to one pod, the first does the work of all. */
static void take_pod(struct sched *sched, const struct meta *meta)
{
    struct pod_info *old = sched_find_pod(sched, meta->namespace, meta->name);
    const struct pod *pod = store_find(sched->store, KIND_POD, meta->namespace, meta->name);
    if ((old ? old->pod : NULL) != pod)
        swap_pod(sched, old, pod);
}

/* A pod's shape and workload depend on its owner. */
static void trace_again(struct sched *sched, struct workload *workload)
{
    struct pod_infos changed = {0};
    if (!workload)
        return;
    EACH_POINTER (info, workload->pods) {
        struct lineage lineage = lineage_of(sched, info->pod);
        if (lineage.owner != sched_owner(info) || lineage.workload != workload)
            VEC_PUSH(NULL, &changed, info);
    }
    EACH_POINTER (info, changed)
        swap_pod(sched, info, info->pod);
    workload_recount(sched, workload, true);
    free(changed.items);
}

static void take_owner(struct sched *sched, const struct meta *meta)
{
    if (!meta)
        return;
    struct owned owned = workloads_owned_by(sched, (const struct owner *)meta);
    sched->owners_version++;
    trace_again(sched, owned.directly);
    trace_again(sched, owned.through_revision);
}

bool sched_catch_up(struct sched *sched)
{
    struct store_changes changes;
    assert(!sched->checkpoints.count);
    if (!store_changes_since(sched->store, sched->store_version, &changes) ||
        has_too_much_garbage(sched))
        return false;
    EACH (change, changes)
        if (!can_take(sched, change))
            return false;

    drop_assumptions(sched);
    EACH (change, changes) {
        const struct meta *either = change->after ? change->after : change->before;
        if (change->kind == KIND_POD) {
            take_pod(sched, either);
        } else if (change->kind == KIND_BUDGET) {
            selection_forget_budgets(sched, either->namespace);
        } else if (kind_is_owner(change->kind)) {
            take_owner(sched, change->before);
            take_owner(sched, change->after);
        }
    }
    sched->store_version = store_version(sched->store);
    return true;
}
