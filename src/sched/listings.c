/* The lists that a pod is in. They keep the store's order however the pods came, so that a sched
 * which has caught up cannot be told from a new one. */
#include "core.h"

typedef void edit_fn(struct sched *sched, struct pod_infos *list, struct pod_info *info);

/* Sets `at` to where `info` is or belongs in a VEC, each of whose `item` goes by `by`. */
#define FIND_PLACE(at, vec, item, by, info)                                                        \
    for (size_t end_ = (vec)->count; (at) < end_;) {                                               \
        size_t middle_ = (at) + (end_ - (at)) / 2;                                                 \
        __typeof__(*(vec)->items) item = (vec)->items[middle_];                                    \
        if (meta_compare(&(by)->pod->meta, &(info)->pod->meta) < 0)                                \
            (at) = middle_ + 1;                                                                    \
        else                                                                                       \
            end_ = middle_;                                                                        \
    }

static size_t place_of_pod(const struct pod_infos *list, const struct pod_info *info)
{
    size_t at = 0;
    FIND_PLACE(at, list, other, other, info)
    return at;
}

static size_t place_of_workload(const struct sched *sched, const struct workload *workload)
{
    size_t at = 0;
    FIND_PLACE(at, &sched->workloads, other, other->pods.items[0], workload->pods.items[0])
    return at;
}

static void append(struct sched *sched, struct pod_infos *list, struct pod_info *info)
{
    VEC_PUSH(&sched->arena, list, info);
}

static void insert(struct sched *sched, struct pod_infos *list, struct pod_info *info)
{
    size_t at = place_of_pod(list, info);
    VEC_INSERT(&sched->arena, list, at, info);
}

/* Simulated pods go in the reverse of the order in which they came. */
static void take_out(struct sched *sched, struct pod_infos *list, struct pod_info *info)
{
    (void)sched;
    size_t at = info->simulated ? list->count - 1 : place_of_pod(list, info);
    VEC_REMOVE(list, at);
}

static void edit_users(struct sched *sched, struct map *users, const char *claim,
                       struct pod_info *info, edit_fn *edit)
{
    if (text_empty(claim))
        return;
    void **slot = map_slot(users, MAP_KEY(info->pod->meta.namespace, claim));
    if (!*slot)
        *slot = ARENA_NEW(&sched->arena, struct pod_infos);
    edit(sched, *slot, info);
}

static bool is_nominated(const struct sched *sched, const struct pod *pod)
{
    return text_empty(pod->node_name) && !pod_is_finished(pod) &&
           sched_node_index(sched, pod->nominated_node) != NO_NODE;
}

static void edit_lists(struct sched *sched, struct pod_info *info, edit_fn *edit)
{
    edit(sched, info->simulated ? &sched->simulated : &sched->pods, info);
    edit(sched, &info->shape->group->pods, info);
    edit(sched, &info->workload->pods, info);
    if (!info->simulated && is_nominated(sched, info->pod))
        edit(sched, &sched->nominated, info);
    EACH (volume, info->pod->spec->volumes)
        edit_users(sched, &sched->claim_users, volume->claim_name, info, edit);
    EACH (claim, info->pod->spec->resource_claims)
        edit_users(sched, &sched->device_users, claim->claim_name, info, edit);
    info->workload->version++;
}

/* A workload's place goes by its first pod, and it has none while it is empty. */
static void edit_in_order(struct sched *sched, struct pod_info *info, edit_fn *edit)
{
    struct workload *workload = info->workload;
    if (workload->pods.count) {
        size_t at = place_of_workload(sched, workload);
        VEC_REMOVE(&sched->workloads, at);
    }
    edit_lists(sched, info, edit);
    if (workload->pods.count) {
        size_t at = place_of_workload(sched, workload);
        VEC_INSERT(&sched->arena, &sched->workloads, at, workload);
    }
}

void listings_append(struct sched *sched, struct pod_info *info)
{
    if (!info->workload->pods.count)
        VEC_PUSH(&sched->arena, &sched->workloads, info->workload);
    edit_lists(sched, info, append);
}

void listings_insert(struct sched *sched, struct pod_info *info)
{
    edit_in_order(sched, info, insert);
}

void listings_remove(struct sched *sched, struct pod_info *info)
{
    if (!info->simulated) {
        edit_in_order(sched, info, take_out);
        return;
    }
    edit_lists(sched, info, take_out);
    sched->workloads.count -= !info->workload->pods.count;
}
