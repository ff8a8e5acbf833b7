#include "attempt.h"

#include <stdlib.h>

static int by_address(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t) * (const char *const *)left,
              b = (uintptr_t) * (const char *const *)right;
    return (a > b) - (a < b);
}

struct uids uids_of(const struct workload *workload, const char *but, struct arena *arena)
{
    struct uids uids = {0};
    VEC_RESERVE(arena, &uids, workload->pods.count);
    EACH_POINTER (pod, workload->pods)
        if (!pod->simulated && pod->pod->meta.uid != but)
            VEC_PUSH(arena, &uids, pod->pod->meta.uid);
    VEC_SORT(&uids, by_address);
    return uids;
}

void uids_add(struct uids *uids, const char *uid, struct arena *arena)
{
    VEC_PUSH(arena, uids, uid);
    VEC_SORT(uids, by_address);
}

bool uids_have(struct uids uids, const char *uid)
{
    return uids.count && bsearch(&uid, uids.items, uids.count, sizeof *uids.items, by_address);
}

struct attempt attempt_new(struct intent intent, const struct node_names *nodes)
{
    struct pod_info *pod = intent.pod;
    return (struct attempt){.pod = pod->pod,
                            .namespace = pod->workload->namespace,
                            .workload = pod->workload->title,
                            .origin = intent.goal->origin,
                            .empties_node = intent.goal->aim == AIM_EMPTY_NODE,
                            .for_drain = intent.goal->for_drain,
                            .waived = goal_waives(intent.goal, intent.method, intent.aside),
                            .method = intent.method,
                            .goes_dark =
                                intent.method == METHOD_EVICT && is_last_ready_replica(pod),
                            .aside = intent.aside,
                            .nodes = nodes,
                            .source = pod->node,
                            .cpu_milli = pod->demand->score_cpu_milli,
                            .memory_bytes = pod->demand->score_memory_bytes,
                            .predicted = intent_needs_landing(intent),
                            .prediction.node = NO_NODE,
                            .old = pod,
                            .leaving = pod->presence == PRESENCE_LIVE};
}

void attempt_free(struct attempt *attempt)
{
    arena_free(&attempt->arena);
}

void attempts_free(struct attempts *attempts)
{
    EACH (attempt, *attempts)
        attempt_free(attempt);
    free(attempts->items);
    *attempts = (struct attempts){0};
}

void attempts_name_served(struct attempts *attempts, const struct pod_info *awaited)
{
    const struct pod *served = attempts->items[attempts->count - 1].serves =
        awaited ? awaited->pod : NULL;
    for (size_t i = attempts->count; i-- > 0;) {
        struct attempt *attempt = &attempts->items[i];
        served = attempt->aside ? served : attempt->pod;
        attempt->makes_room_for = attempt->aside ? served : NULL;
    }
}

struct step attempt_step(const struct attempt *attempt, struct arena *arena)
{
    const struct prediction *prediction = &attempt->prediction;
    struct step step = {
        .namespace = attempt->namespace,
        .name = attempt->pod->meta.name,
        .uid = attempt->pod->meta.uid,
        .method = attempt->method,
        .goes_dark = attempt->goes_dark,
        .for_autoscaler = prediction->for_autoscaler,
        .aside = attempt->aside,
        .expected_node = prediction->node == NO_NODE ? NULL : attempt->nodes->of[prediction->node],
    };
    step.steered_to = prediction->nominated ? step.expected_node : NULL;
    if (arena && step.expected_node)
        step.may_land = (struct node_set){
            attempt->nodes, bitset_copy(arena, prediction->good, (size_t)attempt->nodes->count)};
    return step;
}

void attempt_try(const struct view *view, const struct attempt *attempt)
{
    if (attempt->prediction.node != NO_NODE)
        sched_set(view->sched, attempt->replacement, attempt->prediction.node, PRESENCE_LIVE);
    sched_set(view->sched, attempt->old, NO_NODE, PRESENCE_ABSENT);
}
