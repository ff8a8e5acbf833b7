/* Rules 3 and 4 of the promise: the replacement finds a node without preempting anyone, and every
 * node that the scheduler may pick for it is better. */
#include "trial.h"

enum {
    MOST_AUTOSCALER_PODS = 3
};

struct scratch *scratch_new(struct arena *arena, size_t nodes)
{
    struct scratch *scratch = ARENA_NEW(arena, struct scratch);
    scratch->costs = ARENA_ARRAY(arena, int64_t, nodes * RANK_COUNT);
    scratch->totals = ARENA_ARRAY(arena, int64_t, nodes);
    scratch->feasible = ARENA_ARRAY(arena, int, nodes);
    scratch->sample = ARENA_ARRAY(arena, int, nodes);
    scratch->verdicts = ARENA_ARRAY(arena, enum filter, nodes);
    scratch->better = bitset_new(arena, nodes);
    return scratch;
}

void landing_price(struct planner *planner, struct quote quote, enum rank lowest, int64_t *costs)
{
    if (lowest == RANK_RESTART || !quote.nodes.count)
        return;
    memset(costs, 0, (lowest + 1) * quote.nodes.count * sizeof *costs);
    for (enum rank rank = 0; rank <= lowest; rank++)
        quote.costs[rank] = costs + rank * quote.nodes.count;
    EACH (rule, planner->rules)
        if (rule->strategy->price)
            rule->strategy->price(rule, &quote);
}

static bool is_better(const struct trial *trial, const int64_t *costs, size_t stride)
{
    enum rank own = trial->problem->rank;
    if (own == RANK_RESTART)
        return true;
    for (enum rank rank = 0; rank < own; rank++)
        if (costs[rank * stride] > trial->relief[rank])
            return false;
    /* A move for utilization never pushes its destination over the target. */
    return costs[own * stride] < trial->relief[own] &&
           (own < RANK_UTILIZATION || !costs[RANK_UTILIZATION * stride]);
}

void trial_compare(const struct trial *trial, struct nodes nodes)
{
    struct scratch *scratch = trial->planner->scratch;
    landing_price(trial->planner, (struct quote){.pod = trial->heir, .nodes = nodes},
                  trial->problem->rank, scratch->costs);
    memset(scratch->better, 0,
           bitset_words((size_t)trial->planner->roster->count) * sizeof *scratch->better);
    for (size_t i = 0; i < nodes.count; i++)
        if (is_better(trial, scratch->costs + i, nodes.count))
            bitset_add(scratch->better, nodes.items[i]);
    /* A changed template can make a replacement look better where the pod stands; that is no move.
     */
    if (trial->problem->rank != RANK_RESTART)
        bitset_remove(scratch->better, trial->source);
}

static const uint64_t *destinations_of(struct planner *planner, const struct profile *profile)
{
    return view_nodes_matching(planner,
                               profile->evictor.node_fit ? profile->evictor.node_selector : NULL);
}

/* The cluster's evictors apply on top of a namespace's. */
static const uint64_t *allowed_destinations(const struct trial *trial)
{
    struct planner *planner = trial->planner;
    const struct rule *rule = trial->problem->rule;
    const uint64_t *own = destinations_of(planner, rule->profile);
    if (!rule->policy->namespace)
        return own;
    void **slot = map_slot(&planner->selected_nodes, MAP_KEY(rule));
    if (!*slot) {
        size_t nodes = (size_t)planner->roster->count;
        *slot = arena_copy(&planner->view_arena, own, bitset_words(nodes) * sizeof *own);
        EACH (profile, planner->options.policies->cluster.profiles)
            bitset_intersect(*slot, destinations_of(planner, profile), nodes);
    }
    return *slot;
}

static int64_t settled_by_ms(const struct trial *trial)
{
    int64_t settle_ms = policy_of(trial->planner, trial->old)->node_settle_ms;
    /* With no time asked for, a node's clock that runs ahead of ours must not matter. */
    return settle_ms ? trial->planner->now_ms - settle_ms : INT64_MAX - 1;
}

const char *trial_objection(const struct trial *trial, int node)
{
    const struct node *object = sched_node(trial->planner->sched, node);
    if (trial->planner->ready_since_ms[node] == INT64_MAX)
        return node_is_ready(object) ? "being removed" : "not Ready";
    if (trial->planner->ready_since_ms[node] > settled_by_ms(trial))
        return "not yet Ready for nodeSettleTime";
    return bitset_has(allowed_destinations(trial), node)
               ? NULL
               : "outside the DefaultEvictor's nodeSelector";
}

/* Returns how many of the feasible nodes are good. */
static size_t sort_out(const struct trial *trial)
{
    struct landing *landing = &trial->flight->landing;
    const uint64_t *allowed = allowed_destinations(trial),
                   *better = trial->planner->scratch->better;
    int64_t by_ms = settled_by_ms(trial);
    size_t good = 0;
    trial_compare(trial, trial->feasible);
    EACH (node, trial->feasible) {
        bitset_add(landing->feasible, *node);
        if (bitset_has(better, *node) && bitset_has(allowed, *node) &&
            trial->planner->ready_since_ms[*node] <= by_ms) {
            bitset_add(landing->good, *node);
            good++;
        } else {
            bitset_remove(landing->good, *node);
            landing->contested = true;
        }
    }
    return good;
}

static int64_t free_on(const struct resource *resource, int node)
{
    return resource->allocatable[node] - resource->requested[node];
}

/* Where scores matter, no node may drop out, since they are relative. Otherwise one must be left.
 */
static void measure_room(const struct trial *trial)
{
    struct landing *landing = &trial->flight->landing;

    const struct resource *cpu = sched_resource(trial->planner->sched, "cpu");
    int roomiest = landing->node;
    if (!landing->contested)
        EACH (node, trial->feasible)
            roomiest = free_on(cpu, *node) > free_on(cpu, roomiest) ? *node : roomiest;
    landing->rooms.count = 0;
    EACH (need, trial->heir->demand->needs) {
        int64_t least = INT64_MAX;
        if (landing->contested || landing->behind)
            EACH (node, trial->feasible)
                least = MIN(least, free_on(need->resource, *node));
        int64_t free = landing->contested ? least : free_on(need->resource, roomiest);
        VEC_PUSH(&trial->flight->arena, &landing->rooms,
                 (struct resource_room){need->resource->name, need->amount, free - need->amount,
                                        least - need->amount, .taken = 0});
    }
}

static void measure_nodes(const struct trial *trial)
{
    struct sched *sched = trial->planner->sched;
    struct landing *landing = &trial->flight->landing;
    const struct resource *cpu = sched_resource(sched, "cpu"),
                          *memory = sched_resource(sched, "memory"),
                          *pods = sched_resource(sched, "pods");
    int64_t least_cpu = INT64_MAX, least_memory = INT64_MAX;
    landing->spare_cpu_milli = -(double)demand_of(trial->heir->demand, cpu);
    landing->spare_memory_bytes = -(double)demand_of(trial->heir->demand, memory);
    landing->spare_pods = -1;
    EACH (node, trial->feasible) {
        least_cpu = MIN(least_cpu, cpu->allocatable[*node]);
        least_memory = MIN(least_memory, memory->allocatable[*node]);
        if (!bitset_has(landing->good, *node))
            continue;
        landing->spare_cpu_milli += (double)free_on(cpu, *node);
        landing->spare_memory_bytes += (double)free_on(memory, *node);
        landing->spare_pods += (double)free_on(pods, *node);
    }
    /* A whole node's worth of requests is 100 points of fit, and 50 of balance. */
    const struct scheduler_profile *profile = sched_profile(trial->heir);
    int64_t fit = profile->weights[SCORE_RESOURCES], balance = profile->weights[SCORE_BALANCE];
    double points =
        (double)(100 * fit * (profile->fit_strategy == FIT_CAPACITY_RATIO ? 10 : 1) + 50 * balance);
    landing->points_per_cpu = points / (double)MAX(1, least_cpu);
    landing->points_per_byte = points / (double)MAX(1, least_memory);
    landing->rounding_points = fit + balance;
}

/* Pending pods that a new node would help are the ones that have called for one. */
static bool lacks_room(struct planner *planner, const struct pod_info *pod)
{
    for (int node = 0; node < planner->roster->count; node++)
        if (sched_check(planner->sched, pod, node, 1U << FILTER_RESOURCES) == FILTER_NONE)
            return true;
    return false;
}

static bool has_autoscaler_turn(struct planner *planner, const struct workload *workload)
{
    int64_t waiting = planner->autoscaler_moves;
    const struct shape *last = NULL;
    bool last_lacks_room = false;
    if (wave_moves_of(planner, workload) ||
        map_get(&planner->called_autoscaler, MAP_KEY(workload->namespace, workload->title)))
        return false;
    EACH_POINTER (pod, planner->stuck) {
        if (pod->presence != PRESENCE_ABSENT || pod->workload->ownerless ||
            flights_made(planner, pod))
            continue;
        if (pod->workload == workload || waiting >= MOST_AUTOSCALER_PODS)
            return false;
        last_lacks_room = pod->shape == last ? last_lacks_room : lacks_room(planner, pod);
        last = pod->shape;
        waiting += last_lacks_room;
    }
    return waiting < MOST_AUTOSCALER_PODS;
}

/* With evictForAutoscaler a replacement may stay Pending, to call up a node. It must not find its
 * way back when the old pod has gone, nor take another pod's place. */
static bool may_call_autoscaler(struct trial *trial, struct pod_info *old)
{
    struct planner *planner = trial->planner;
    if (!policy_of(planner, old)->evict_for_autoscaler || trial->problem->rank > RANK_HARD_SPREAD ||
        !has_autoscaler_turn(planner, old->workload) || !excuse_is_room(trial) ||
        sched_preempt(planner->sched, trial->heir).node != NO_NODE)
        return false;
    size_t checkpoint = sched_checkpoint(planner->sched);
    sched_set(planner->sched, old, NO_NODE, PRESENCE_ABSENT);
    bool stays_pending = !sched_filter(planner->sched, trial->heir, NULL).count &&
                         sched_preempt(planner->sched, trial->heir).node == NO_NODE;
    sched_undo(planner->sched, checkpoint);
    return stays_pending;
}

/* Under one constraint, the pod whose leaving helps most also cures most. Under several, that
 * depends on where it lands, and where nodes are few it is cheap to find out. */
size_t landing_comparisons(struct planner *planner, const struct problem *problem,
                           const struct pod_info *pod)
{
    enum {
        NODES_TO_SPARE = 400,
        MOST_COMPARISONS = 16
    };
    if (!problem->spread || sched_spreads(planner->sched, pod)->count < 2)
        return 0;
    return (size_t)MIN(MOST_COMPARISONS, NODES_TO_SPARE / planner->roster->count);
}

static void measure_gain(const struct trial *trial)
{
    struct scratch *scratch = trial->planner->scratch;
    struct landing *landing = &trial->flight->landing;
    struct nodes best = {scratch->sample, 0};
    EACH (node, trial->feasible)
        if (bitset_has(landing->best, *node))
            best.items[best.count++] = *node;
    landing_price(trial->planner, (struct quote){.pod = trial->heir, .nodes = best}, RANK_PREFERRED,
                  scratch->costs);
    for (enum rank rank = 0; rank <= RANK_PREFERRED; rank++) {
        landing->gain[rank] = INT64_MAX;
        for (size_t i = 0; i < best.count; i++)
            landing->gain[rank] = MIN(landing->gain[rank],
                                      trial->relief[rank] - scratch->costs[rank * best.count + i]);
    }
}

/* Where scores decide, it must be one of the winners that is left. */
static bool outlasts_pending_pods(const struct trial *trial)
{
    const struct landing *landing = &trial->flight->landing;
    EACH (node, trial->feasible)
        if (bitset_has(landing->contested ? landing->best : landing->good, *node) &&
            queue_leaves_room(trial->planner, trial->heir, *node))
            return true;
    return false;
}

static struct hold try_nodes(struct trial *trial, struct pod_info *old)
{
    struct planner *planner = trial->planner;
    struct landing *landing = &trial->flight->landing;
    struct nodes passed = sched_feasible(planner->sched, trial->heir, landing->crowded);
    trial->feasible = (struct nodes){planner->scratch->feasible, passed.count};
    memcpy(trial->feasible.items, passed.items, passed.count * sizeof *passed.items);

    size_t good = sort_out(trial);
    if (!passed.count && may_call_autoscaler(trial, old)) {
        landing->for_autoscaler = true;
        return NO_HOLD;
    }
    if (!good)
        return excuse_no_place(trial);

    struct contest contest = sampling_contest(trial);
    if (contest.lost * 10 > contest.starts)
        return excuse_outscored(trial, &contest);
    if (!outlasts_pending_pods(trial))
        return hold_because(planner, HOLD_NO_ROOM, "a Pending pod may take the room on %s first",
                            node_name(planner, landing->node));
    if (landing_comparisons(planner, trial->problem, old))
        measure_gain(trial);
    if (contest.lost || !contest.sure || sched_profile(trial->heir)->inexact)
        landing->certainty = CERTAINTY_LIKELY;
    landing->margin = MIN(landing->margin, contest.margin);
    measure_room(trial);
    measure_nodes(trial);

    return NO_HOLD;
}

/* Whatever node the replacement gets will be judged by this, though it may be closed just now. */
static void widen_good(const struct trial *trial)
{
    struct planner *planner = trial->planner;
    size_t words = bitset_words((size_t)planner->roster->count);
    trial_compare(trial, sched_order(planner->sched));
    trial->flight->better =
        arena_copy(&trial->flight->arena, planner->scratch->better, words * sizeof(uint64_t));
}

/* A replacement in flight may be scheduled after this one, and must not hide a node from it. What
 * it can do by coming first is for wave.c to weigh. */
static void lift_assumed_heirs(struct planner *planner)
{
    EACH_POINTER (flight, planner->flights)
        if (flight->open && flight->landing.heir &&
            text_empty(flight->landing.heir->pod->node_name))
            sched_set(planner->sched, flight->landing.heir, NO_NODE, PRESENCE_ABSENT);
}

static struct hold try_timing(struct trial *trial, struct pod_info *old, enum presence presence)
{
    struct planner *planner = trial->planner;
    size_t checkpoint = sched_checkpoint(planner->sched);
    sched_set(planner->sched, old, presence == PRESENCE_ABSENT ? NO_NODE : trial->source, presence);
    if (!planner->explaining)
        lift_assumed_heirs(planner);
    queue_retry_stuck(planner, old, trial->source, pod_priority(trial->heir->pod->spec));
    struct hold hold = try_nodes(trial, old);
    if (!hold.reason && !planner->simulating && !planner->explaining)
        widen_good(trial);
    sched_undo(planner->sched, checkpoint);
    return hold;
}

static bool has_host_port(struct containers containers)
{
    EACH (container, containers)
        EACH (port, container->ports)
            if (port->host_port > 0)
                return true;
    return false;
}

struct hold landing_predict(struct planner *planner, const struct problem *problem,
                            struct pod_info *pod, struct flight *flight)
{
    size_t nodes = (size_t)planner->roster->count;
    struct pod_info *heir = sched_replacement(planner->sched, pod);
    struct trial trial = {planner, problem, pod, heir, pod->node, .flight = flight};
    flight->landing = (struct landing){
        .heir = heir,
        .node = NO_NODE,
        .margin = INT64_MAX,
        .feasible = bitset_new(&flight->arena, nodes),
        .good = bitset_new(&flight->arena, nodes),
        .best = bitset_new(&flight->arena, nodes),
        .crowded = bitset_new(&flight->arena, nodes),
        .depends_on_load = problem->depends_on_load,
        .has_ports = has_host_port(heir->pod->spec->containers) ||
                     has_host_port(heir->pod->spec->init_containers),
        .has_volumes = sched_volumes_compete(planner->sched, heir),
    };
    landing_price(planner, (struct quote){.pod = pod, .nodes = {&trial.source, 1}, .present = true},
                  problem->spread ? RANK_PREFERRED : problem->rank, trial.relief);

    unsigned timing = owners_timing(planner, pod);
    struct hold hold =
        timing & REPLACED_WHEN_GONE ? try_timing(&trial, pod, PRESENCE_ABSENT) : NO_HOLD;
    if (!hold.reason && timing & REPLACED_AT_ONCE)
        hold = try_timing(&trial, pod, PRESENCE_TERMINATING);
    return hold;
}

void landing_assume(struct planner *planner, struct landing *landing)
{
    bool taken = false;
    EACH_POINTER (flight, planner->flights)
        taken |=
            flight->open && &flight->landing != landing && flight->landing.node == landing->node;
    if (!taken || landing->node == NO_NODE)
        return;
    int node = sched_pick(planner->sched, landing->heir);
    for (int next = 0;
         next < planner->roster->count && (node == NO_NODE || !bitset_has(landing->good, node));
         next++)
        if (bitset_has(landing->good, next) &&
            sched_check(planner->sched, landing->heir, next, 0) == FILTER_NONE)
            node = next;
    if (node != NO_NODE && bitset_has(landing->good, node))
        landing->node = node;
}
