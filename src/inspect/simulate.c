#include "respread/simulate.h"

#include <inttypes.h>

#include "applied.h"
#include "displaced.h"
#include "incoming.h"
#include "own_drain.h"
#include "respread/queue.h"
#include "stage.h"

/* As many pods as Kubernetes supports in a cluster. */
#define MOST_REPLICAS 150000
#define MOST_TIES 10
/* Telling why a pod is Pending takes several passes over the nodes. */
#define MOST_EXPLAINED 500

struct run {
    struct sched *sched;
    struct simulation *simulation;
    struct arena *arena;
    struct incomings workloads; /* by falling priority */
    struct recovery *others;    /* the pods that are not theirs */
    struct map removed;         /* nodes, by name */
    size_t explained;
    int64_t *totals; /* scratch, by node */
};

const char *fate_name(enum fate fate)
{
    static const char *const names[] = {"running", "placed", "preempts", "pending", "not-created"};
    return names[fate];
}

static int compare_workloads(const void *left, const void *right)
{
    const struct incoming *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return (a->result > b->result) - (a->result < b->result);
}

/* Where the scheduler samples, no list of equals would be the whole truth. */
static void find_ties(struct run *run, const struct pod_info *pod, int chosen,
                      struct placement *placement, struct simulated_workload *result)
{
    struct sched *sched = run->sched;
    if (sched_sample_size(sched, pod) < (size_t)sched_node_count(sched)) {
        result->has_ties = true;
        return;
    }
    const struct scheduler_profile *profile = sched_profile(pod);
    struct nodes feasible = sched_filter(sched, pod, NULL);
    sched_score(sched, pod, feasible, run->totals, NULL);
    int64_t best = INT64_MIN;
    for (size_t i = 0; i < feasible.count && !(profile && profile->scores_unknown); i++)
        best = MAX(best, run->totals[i]);
    for (size_t i = 0; i < feasible.count && placement->ties.count < MOST_TIES; i++)
        if (feasible.items[i] != chosen && run->totals[i] >= best)
            VEC_PUSH(run->arena, &placement->ties, sched_node(sched, feasible.items[i])->meta.name);
    result->has_ties |= placement->ties.count > 0;
}

static int preempt(struct run *run, const struct pod_info *pod, struct placement *placement)
{
    struct preemption preemption = sched_preempt(run->sched, pod);
    EACH_POINTER (victim, preemption.victims) {
        /* A simulated pod would not outlive the view. */
        VEC_PUSH(run->arena, &placement->victims,
                 arena_copy(run->arena, victim->pod, sizeof *victim->pod));
        sched_set(run->sched, victim, NO_NODE, PRESENCE_ABSENT);
    }
    return preemption.node;
}

static struct names one_clause(struct run *run, const char *clause)
{
    struct names clauses = {0};
    VEC_PUSH(run->arena, &clauses, clause);
    return clauses;
}

/* Only the first Pending pod's prospects are kept, since each is as large as the cluster. */
static struct names why_pending(struct run *run, const struct pod_info *pod,
                                struct simulated_workload *result)
{
    struct texts gates = pod->pod->spec->scheduling_gates;
    if (gates.count)
        return one_clause(
            run, arena_printf(run->arena, "it has the scheduling gate %s", gates.items[0]));
    struct arena scratch = {0};
    bool is_first = !result->remedies.count;
    if (!is_first && run->explained++ >= MOST_EXPLAINED)
        return one_clause(run, "no node can take it");
    struct prospects prospects = prospects_find(run->sched, pod, is_first ? run->arena : &scratch);
    if (is_first)
        result->remedies = prospects.remedies;
    struct names clauses = prospects_clauses(&prospects, run->arena);
    arena_free(&scratch);
    return clauses;
}

static bool place(struct run *run, const struct incoming *incoming, size_t index)
{
    struct placement *placement = &incoming->result->placements.items[index];
    struct pod_info *pod = incoming_pod(run->sched, incoming, index);
    /* A pod that names its node never meets the scheduler. */
    int node = sched_node_index(run->sched, pod->pod->node_name);
    if (node == NO_NODE && !pod->pod->spec->scheduling_gates.count) {
        node = sched_pick(run->sched, pod);
        if (node != NO_NODE)
            find_ties(run, pod, node, placement, incoming->result);
        else
            node = preempt(run, pod, placement);
    }
    if (node == NO_NODE) {
        placement->fate = FATE_PENDING;
        placement->reasons = why_pending(run, pod, incoming->result);
        return false;
    }
    placement->unfit = recovery_why_unfit(run->others, pod, NULL, node);
    sched_set(run->sched, pod, node, PRESENCE_LIVE);
    incoming->seated[index] = pod;
    placement->fate = placement->victims.count ? FATE_PREEMPTS : FATE_PLACED;
    placement->node = sched_node(run->sched, node);
    placement->reasons = (struct names){0};
    return true;
}

static void forget_preempted(const struct incoming *incoming)
{
    struct placement *placements = incoming->result->placements.items;
    for (size_t i = 0; i < incoming->result->placements.count; i++)
        if (placements[i].node && incoming->seated[i]->presence == PRESENCE_ABSENT)
            placements[i] = (struct placement){placements[i].pod, .fate = FATE_PENDING};
}

/* Tries each replica that has no node, and says whether any got one. */
static bool place_replicas(struct run *run, const struct incoming *incoming)
{
    struct simulated_workload *result = incoming->result;
    bool stateful = incoming_is_stateful(incoming), progress = false;
    bool in_order = stateful && !text_eq(incoming->owner->management_policy, "Parallel");
    const struct placement *stuck = NULL;
    struct names waits = {0};
    result->remedies = (struct node_groups){0};
    forget_preempted(incoming);
    EACH (placement, result->placements) {
        if (placement->node)
            continue;
        if (stuck && in_order) {
            placement->fate = FATE_NOT_CREATED;
            placement->reasons = waits;
        } else if (stuck && !(stateful && incoming->owner->claim_templates.count)) {
            placement->reasons = stuck->reasons;
        } else if (place(run, incoming, (size_t)(placement - result->placements.items))) {
            progress = true;
        } else {
            stuck = placement;
            waits =
                one_clause(run, arena_printf(run->arena, "the StatefulSet waits for %s to be Ready",
                                             stuck->pod));
        }
    }
    return progress;
}

static void add_distribution(struct run *run, struct simulated_workload *result, const char *key)
{
    EACH (known, result->distributions)
        if (text_eq(known->key, key))
            return;
    const struct topology *topology = sched_topology(run->sched, key);
    if (!topology->names.count)
        return;
    int *counts = ARENA_ARRAY(run->arena, int, topology->names.count);
    EACH (placement, result->placements) {
        int node =
            sched_node_index(run->sched, placement->node ? placement->node->meta.name : NULL);
        if (node != NO_NODE && topology->domain_of[node] >= 0)
            counts[topology->domain_of[node]]++;
    }
    VEC_PUSH(
        run->arena, &result->distributions,
        (struct distribution){topology->key, domains_tally(topology, counts, NULL, run->arena)});
}

static void sum_up(struct run *run, const struct incoming *incoming)
{
    struct simulated_workload *result = incoming->result;
    EACH (placement, result->placements) {
        result->fates[placement->fate]++;
        result->unfit += placement->unfit != NULL;
    }
    const struct pod_info *pod = incoming_pod(run->sched, incoming, 0);
    add_distribution(run, result, LABEL_ZONE);
    EACH_POINTER (spread, *sched_spreads(run->sched, pod))
        add_distribution(run, result, spread->constraint.topology_key);
    add_distribution(run, result, LABEL_HOSTNAME);
    if (!text_empty(pod->pod->node_name))
        VEC_PUSH(run->arena, &result->notes, "it sets nodeName, so the scheduler has no say");
}

static bool gather_workloads(struct run *run, const struct what_if *what_if, struct error *error)
{
    struct simulation *simulation = run->simulation;
    EACH_POINTER (object, what_if->manifests.objects) {
        if (stage_is_workload(object->kind))
            VEC_PUSH(run->arena, &simulation->workloads, (struct simulated_workload){0});
    }
    EACH_POINTER (object, what_if->manifests.objects) {
        if (!stage_is_workload(object->kind))
            continue;
        struct simulated_workload *result = &simulation->workloads.items[run->workloads.count];
        struct incoming incoming =
            incoming_new(run->sched, object, what_if->replicas, result, run->arena);
        if (incoming.replicas > MOST_REPLICAS)
            return error_set(error, ERROR_INPUT, "%s has %" PRId64 " replicas; the limit is %d",
                             result->title, incoming.replicas, MOST_REPLICAS);
        VEC_PUSH(run->arena, &run->workloads, incoming);
    }
    VEC_SORT(&run->workloads, compare_workloads);
    return true;
}

/* At equal priority the scheduler serves the pod that has waited longer, which is not theirs. */
static void place_manifests(struct run *run)
{
    EACH (incoming, run->workloads) {
        recovery_serve(run->others, incoming->priority);
        incoming_list(run->sched, incoming, run->arena);
        place_replicas(run, incoming);
    }
    /* A pod may have waited for one that comes later in the manifests, to be near it. */
    for (bool progress = run->workloads.count > 1; progress;) {
        progress = false;
        EACH (incoming, run->workloads)
            progress |= place_replicas(run, incoming);
    }
    EACH_POINTER (entry, *recovery_entries(run->others))
        run->simulation->served_first +=
            run->workloads.count && recovery_outcome(entry) == RECOVERY_PLACED;
}

static struct recovery *gather_others(struct run *run, int64_t now_ms)
{
    struct pod_infos waiting = queue_gather(queue_new(run->sched, now_ms), (struct pod_infos){0});
    return recovery_new(run->sched, waiting, now_ms, run->arena);
}

/* Nodes go and the manifests come in one moment, so all their pods share one queue. */
static bool apply_at_once(struct run *run, const struct what_if *what_if, struct error *error)
{
    if (!gather_workloads(run, what_if, error))
        return false;
    struct recovery *others = run->others = gather_others(run, what_if->now_ms);
    EACH (incoming, run->workloads)
        recovery_leave_out(others, incoming->workload);
    displaced_lose_removed(run->sched, others, &run->removed);
    place_manifests(run);
    recovery_settle(others);
    displaced_sum_up(run->sched, others, (struct refused_evictions){0}, run->simulation);
    return true;
}

/* A drain takes its time, and the manifests meet the cluster that it leaves. */
static bool apply_after_drain(struct run *run, const struct what_if *what_if, struct error *error)
{
    struct recovery *others = run->others = gather_others(run, what_if->now_ms);
    displaced_lose_removed(run->sched, others, &run->removed);
    struct refused_evictions refused =
        drain_nodes(run->sched, others, what_if->drained, run->arena);
    displaced_sum_up(run->sched, others, refused, run->simulation);
    own_drain_compare(what_if, run->simulation);
    if (!gather_workloads(run, what_if, error))
        return false;
    place_manifests(run);
    return true;
}

/* Leaves the run's sched, which may be NULL, to be freed. */
static bool play(struct run *run, const struct what_if *what_if, struct error *error)
{
    struct simulation *simulation = run->simulation;
    run->removed.arena = run->arena;
    EACH_POINTER (name, what_if->removed)
        *map_slot_text(&run->removed, name) =
            (void *)store_find(what_if->store, KIND_NODE, "", name);
    if (!stage_cluster(what_if, simulation, error))
        return false;
    run->sched = sched_new(what_if->store, what_if->scheduler);
    simulation->node_count = (size_t)sched_node_count(run->sched);
    run->totals = ARENA_ARRAY(run->arena, int64_t, simulation->node_count);
    EACH_POINTER (object, what_if->manifests.objects)
        if (object->kind == KIND_CLAIM)
            sched_expect_claim(run->sched, (const struct claim *)object);
    if (!(what_if->drained.count ? apply_after_drain : apply_at_once)(run, what_if, error))
        return false;
    EACH (incoming, run->workloads)
        sum_up(run, incoming);
    return true;
}

static struct run begin(const struct what_if *what_if, struct simulation *simulation)
{
    *simulation = (struct simulation){what_if->manifests, what_if->cordoned, what_if->drained,
                                      .removed = what_if->removed};
    return (struct run){.simulation = simulation, .arena = &simulation->arena};
}

/* An empty output of helm or kustomize must not pass a pipeline. `enough` is one more kind that
 * gives something to report on, or KIND_COUNT. */
static bool check_has_subject(const struct what_if *what_if, enum kind enough, struct error *error)
{
    bool has = what_if->drained.count || what_if->removed.count || what_if->manifests.skipped.count;
    EACH_POINTER (object, what_if->manifests.objects)
        has |= stage_is_workload(object->kind) || object->kind == enough;
    return has || error_set(error, ERROR_INPUT,
                            "the manifests have nothing to place: no Deployment, StatefulSet, "
                            "Rollout, ReplicaSet, ReplicationController, Job or Pod");
}

bool simulate(const struct what_if *what_if, struct simulation *simulation, struct error *error)
{
    struct run run = begin(what_if, simulation);
    bool done = check_has_subject(what_if, KIND_COUNT, error) && play(&run, what_if, error);
    sched_free(run.sched);
    return done;
}

bool simulate_and_apply(const struct what_if *what_if, struct simulation *simulation,
                        struct error *error)
{
    struct run run = begin(what_if, simulation);
    bool done = check_has_subject(what_if, KIND_BUDGET, error) && play(&run, what_if, error);
    if (done)
        applied_write(run.sched, run.workloads, what_if);
    sched_free(run.sched);
    return done;
}

bool simulation_has_findings(const struct simulation *simulation)
{
    bool found = simulation->blocked.count || simulation->stranded.count ||
                 simulation->gone.count || simulation->returned.count || simulation->unfit.count ||
                 simulation->skipped.count;
    EACH (workload, simulation->workloads)
        found |=
            workload->fates[FATE_PENDING] || workload->fates[FATE_NOT_CREATED] || workload->unfit;
    return found;
}

void simulation_free(struct simulation *simulation)
{
    arena_free(&simulation->arena);
    *simulation = (struct simulation){0};
}
