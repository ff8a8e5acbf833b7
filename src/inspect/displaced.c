#include "displaced.h"

#include "respread/map.h"

/* Telling why a pod is Pending takes several passes over the nodes. */
#define MOST_EXPLAINED 500

struct summary {
    struct sched *sched;
    struct simulation *simulation;
    struct arena *arena;
    struct map reasons; /* by shape */
    struct map dark;    /* a set of workloads */
};

const char *displacement_name(enum displacement outcome)
{
    static const char *const names[] = {
        [DISPLACED_BLOCKED] = "blocked", [DISPLACED_PENDING] = "pending",
        [DISPLACED_RETURNS] = "returns", [DISPLACED_UNFIT] = "unfit",
        [DISPLACED_UNKNOWN] = "unknown", [DISPLACED_GONE] = "gone",
        [DISPLACED_MOVES] = "moves"};
    return names[outcome];
}

void displaced_lose_removed(struct sched *sched, struct recovery *recovery,
                            const struct map *removed)
{
    EACH_POINTER (pod, *sched_pods(sched)) {
        const struct node *node = pod->presence == PRESENCE_ABSENT && sched_is_active(pod)
                                      ? map_get_text(removed, pod->pod->node_name)
                                      : NULL;
        if (node)
            recovery_lose_with_node(recovery, pod, node);
    }
}

static const char *name_of(const struct summary *summary, const struct pod_info *pod)
{
    return arena_printf(summary->arena, "%s/%s", pod->pod->meta.namespace, pod->pod->meta.name);
}

static const char *why_pending(struct summary *summary, const struct recovery_entry *entry)
{
    if (entry->refusal)
        return entry->refusal;
    void **slot = map_slot(&summary->reasons, MAP_KEY(entry->pod->shape));
    if (!*slot && summary->reasons.count <= MOST_EXPLAINED) {
        struct arena scratch = {0};
        struct prospects prospects = prospects_find(summary->sched, entry->pod, &scratch);
        *slot = (void *)clauses_join(prospects_clauses(&prospects, &scratch), summary->arena);
        arena_free(&scratch);
    }
    return *slot ? *slot : "no node can take it";
}

static struct displaced_pod displaced_pod(const struct summary *summary, const struct pod_info *pod,
                                          enum displacement outcome)
{
    return (struct displaced_pod){name_of(summary, pod), pod->workload->title, pod->pod->node_name,
                                  .outcome = outcome};
}

static void judge_landing(const struct summary *summary, const struct recovery_entry *entry,
                          struct displaced_pod *pod)
{
    struct simulation *simulation = summary->simulation;
    pod->to = sched_node(summary->sched, entry->pod->node)->meta.name;
    pod->outcome = DISPLACED_MOVES;
    if (texts_have((struct texts){simulation->drained.items, simulation->drained.count}, pod->to)) {
        pod->outcome = DISPLACED_RETURNS;
        pod->reason = "it tolerates the cordon, so the drain does not empty that node";
        VEC_PUSH(summary->arena, &simulation->returned, pod->pod);
    } else if (entry->unfit) {
        pod->outcome = DISPLACED_UNFIT;
        pod->reason = entry->unfit;
        VEC_PUSH(summary->arena, &simulation->unfit, pod->pod);
    }
}

static void add_lost(struct summary *summary, const struct recovery_entry *entry)
{
    struct simulation *simulation = summary->simulation;
    const struct workload *workload = entry->old->workload;
    struct displaced_pod pod = displaced_pod(summary, entry->old, DISPLACED_GONE);
    enum recovery_outcome outcome = recovery_outcome(entry);
    if (outcome == RECOVERY_PLACED || outcome == RECOVERY_UNFIT) {
        judge_landing(summary, entry, &pod);
    } else if (outcome == RECOVERY_UNKNOWN) {
        pod.outcome = DISPLACED_UNKNOWN;
        pod.reason = arena_text(summary->arena, entry->doubt);
        VEC_PUSH(summary->arena, &simulation->unknown, pod.pod);
    } else if (outcome == RECOVERY_PENDING) {
        pod.outcome = DISPLACED_PENDING;
        pod.reason = why_pending(summary, entry);
        if (entry->doubt && !entry->refusal)
            pod.reason =
                arena_printf(summary->arena, "%s; this may be wrong: %s", pod.reason, entry->doubt);
        VEC_PUSH(summary->arena, &simulation->stranded, pod.pod);
    } else if (workload->ownerless) {
        pod.reason = "no controller owns it";
        VEC_PUSH(summary->arena, &simulation->gone, pod.pod);
    } else {
        pod.reason = "it can run on no other node";
    }
    if (entry->preemptor) {
        pod.preempted_by = name_of(summary, entry->preemptor->pod);
        VEC_PUSH(summary->arena, &simulation->preempted, pod.pod);
    }
    VEC_PUSH(summary->arena, &simulation->displaced, pod);
    if (entry->was_last_ready && !workload->ownerless &&
        !(*map_counter(&summary->dark, MAP_KEY(workload)))++)
        VEC_PUSH(summary->arena, &simulation->dark,
                 (struct dark_workload){workload->namespace, workload->title});
}

static bool has_empty_dir(const struct pod_info *pod)
{
    EACH (volume, pod->pod->spec->volumes)
        if (volume->empty_dir)
            return true;
    return false;
}

/* What kubectl drain refuses to do unless it is told to. */
static void note_drain_flags(const struct summary *summary)
{
    struct simulation *simulation = summary->simulation;
    struct texts drained = {simulation->drained.items, simulation->drained.count};
    struct names scratch = {0}, ownerless = {0};
    EACH_POINTER (pod, *sched_pods(summary->sched)) {
        bool concerned = sched_is_active(pod) && !pod_belongs_to_node(pod->pod) &&
                         (has_empty_dir(pod) || pod->workload->ownerless) &&
                         texts_have(drained, pod->pod->node_name);
        if (concerned && has_empty_dir(pod))
            VEC_PUSH(summary->arena, &scratch, name_of(summary, pod));
        if (concerned && pod->workload->ownerless)
            VEC_PUSH(summary->arena, &ownerless, name_of(summary, pod));
    }
    if (scratch.count)
        VEC_PUSH(summary->arena, &simulation->notes,
                 arena_printf(summary->arena, "kubectl drain needs --delete-emptydir-data for %s",
                              names_brief(scratch, "and", summary->arena)));
    if (ownerless.count)
        VEC_PUSH(summary->arena, &simulation->notes,
                 arena_printf(summary->arena, "kubectl drain needs --force for %s",
                              names_brief(ownerless, "and", summary->arena)));
}

static int worst_first(const void *left, const void *right)
{
    const struct displaced_pod *a = left, *b = right;
    return a->outcome != b->outcome ? (int)a->outcome - (int)b->outcome
                                    : text_compare(a->pod, b->pod);
}

void displaced_sum_up(struct sched *sched, const struct recovery *recovery,
                      struct refused_evictions refused, struct simulation *simulation)
{
    struct arena *arena = &simulation->arena;
    struct summary summary = {sched, simulation, arena, {.arena = arena}, {.arena = arena}};
    struct map blocked = {.arena = arena};
    EACH (eviction, refused)
        *map_slot(&blocked, MAP_KEY(eviction->pod)) = &blocked;
    EACH_POINTER (entry, *recovery_entries(recovery)) {
        if (entry->old && map_get(&blocked, MAP_KEY(entry->old)))
            continue;
        if (entry->old)
            add_lost(&summary, entry);
        else if (recovery_outcome(entry) == RECOVERY_PENDING &&
                 !pod_belongs_to_node(entry->pod->pod))
            simulation->still_pending++;
    }
    EACH (eviction, refused) {
        struct displaced_pod pod = displaced_pod(&summary, eviction->pod, DISPLACED_BLOCKED);
        pod.budget = eviction->budget ? eviction->budget->meta.name : NULL;
        pod.reason = eviction->why;
        VEC_PUSH(arena, &simulation->displaced, pod);
        VEC_PUSH(arena, &simulation->blocked, pod.pod);
    }
    VEC_SORT(&simulation->displaced, worst_first);
    note_drain_flags(&summary);
}
