/* The scheduler's queue: in which order the pods that wait for a node get one. */
#include "respread/queue.h"

#include "arrivals.h"

struct queue {
    struct sched *sched;
    int64_t now_ms;
    struct pod_infos unschedulable;
    struct map contended; /* resource to what the placed pods might take instead, by node */
};

struct queue *queue_new(struct sched *sched, int64_t now_ms)
{
    struct queue *queue = ARENA_NEW(&sched->arena, struct queue);
    *queue = (struct queue){.sched = sched, .now_ms = now_ms, .contended.arena = &sched->arena};
    return queue;
}

/* A Job waits for the old pod under podReplacementPolicy Failed, which a podFailurePolicy implies.
 * A pod without a grace period may be gone before its owner has seen it go. */
unsigned queue_replacement_moments(const struct pod_info *pod, int64_t grace_seconds)
{
    unsigned moments = owner_kind_of(pod_controller(pod->pod))->moments;
    const struct owner *owner = sched_owner(pod);
    if (grace_seconds == UNSET)
        grace_seconds = pod->pod->spec->grace_seconds;
    if (owner && (text_eq(owner->replacement_policy, "Failed") || owner->failure_rules.count))
        return REPLACED_AFTER;
    if (!moments)
        return REPLACED_BESIDE | REPLACED_AFTER;
    return grace_seconds ? moments : moments | REPLACED_AFTER;
}

void sched_set_starting(struct sched *sched, struct pod_info *pod, int node)
{
    sched_set(sched, pod, node, PRESENCE_LIVE);
    sched_set_ready(sched, pod, false);
}

bool sched_schedule(struct sched *sched, struct pod_info *pod)
{
    int node = sched_pick(sched, pod);
    if (node != NO_NODE)
        sched_set_starting(sched, pod, node);
    return node != NO_NODE;
}

int queue_order(const struct pod_info *a, const struct pod_info *b)
{
    if (pod_priority(a->pod->spec) != pod_priority(b->pod->spec))
        return pod_priority(a->pod->spec) > pod_priority(b->pod->spec) ? -1 : 1;
    if (a->simulated != b->simulated)
        return a->simulated - b->simulated;
    if (!a->simulated && a->pod->meta.created_ms != b->pod->meta.created_ms)
        return a->pod->meta.created_ms < b->pod->meta.created_ms ? -1 : 1;
    return meta_compare(&a->pod->meta, &b->pod->meta);
}

static int by_queue_order(const void *left, const void *right)
{
    return queue_order(*(struct pod_info *const *)left, *(struct pod_info *const *)right);
}

/* The pod was placed on `chosen`, but may go to any node that ties with it. Where the scheduler
 * samples, those are too many for one pod to matter. */
static void note_ties(struct queue *queue, const struct pod_info *pod, int chosen)
{
    struct sched *sched = queue->sched;
    if (sched_sample_size(sched, pod) < (size_t)sched->node_count)
        return;
    struct nodes nodes = sched_filter(sched, pod, NULL);
    int64_t *totals = sched->pick_totals, best = INT64_MIN;
    sched_score(sched, pod, nodes, totals, NULL);
    for (size_t i = 0; i < nodes.count; i++)
        best = MAX(best, totals[i]);
    EACH (need, pod->demand->needs) {
        void **slot = map_slot(&queue->contended, MAP_KEY(need->resource));
        int64_t *amounts = *slot =
            *slot ? *slot : ARENA_ARRAY(&sched->arena, int64_t, (size_t)sched->node_count);
        for (size_t i = 0; i < nodes.count; i++)
            if (totals[i] == best && nodes.items[i] != chosen)
                amounts[nodes.items[i]] = quantity_add(amounts[nodes.items[i]], need->amount);
    }
}

void queue_keep_spared(const struct queue *queue, const struct pod_info *pod, struct nodes *nodes)
{
    EACH (need, pod->demand->needs) {
        const struct resource *resource = need->resource;
        const int64_t *amounts = map_get(&queue->contended, MAP_KEY(resource));
        if (amounts)
            KEEP_IF(nodes, node,
                    !amounts[node] || amounts[node] <= resource->allocatable[node] -
                                                           resource->requested[node] -
                                                           need->amount);
    }
}

struct pod_infos queue_gather(const struct queue *queue, struct pod_infos expected)
{
    struct pod_infos waiting = arrivals_gather(queue->sched, expected, queue->now_ms);
    VEC_SORT(&waiting, by_queue_order);
    return waiting;
}

void queue_place_all(struct queue *queue, struct pod_infos expected)
{
    struct sched *sched = queue->sched;
    struct pod_infos waiting = queue_gather(queue, expected);
    const struct shape *failed = NULL;
    EACH_POINTER (pod, waiting) {
        bool hopeless = pod->shape == failed && text_empty(pod->pod->nominated_node);
        int node = hopeless ? NO_NODE : sched_pick(sched, pod);
        if (node != NO_NODE) {
            note_ties(queue, pod, node);
            sched_set_starting(sched, pod, node);
            continue;
        }
        failed = pod->shape;
        VEC_PUSH(&sched->arena, &queue->unschedulable, pod);
    }
}

const struct pod_infos *queue_unschedulable(const struct queue *queue)
{
    return &queue->unschedulable;
}

void queue_retry(const struct queue *queue, const struct pod_info *departed, int node,
                 int64_t least_priority)
{
    const struct shape *failed = NULL;
    EACH_POINTER (pod, queue->unschedulable) {
        if (pod->presence != PRESENCE_ABSENT || pod->shape == failed ||
            pod_priority(pod->pod->spec) < least_priority)
            continue;
        bool may_fit = sched_heeds(queue->sched, pod, departed) ||
                       (departed->presence == PRESENCE_ABSENT &&
                        sched_check(queue->sched, pod, node, 0) == FILTER_NONE);
        if (!may_fit || !sched_schedule(queue->sched, pod))
            failed = pod->shape;
    }
}
