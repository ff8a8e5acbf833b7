#include "trial.h"

#include "../checks/surge.h"

static void keep_destinations(const struct view *view, struct profiles profiles, uint64_t *nodes)
{
    EACH (profile, profiles)
        if (profile->evictor.node_fit && profile->evictor.node_selector)
            bitset_intersect(nodes, view_nodes_matching(view, profile->evictor.node_selector),
                             (size_t)view->nodes->count);
}

/* The cluster's evictors apply on top of a namespace's. For a step aside, all of both do. */
static void keep_allowed(const struct trial *trial, uint64_t *nodes)
{
    const struct view *view = trial->view;
    if (!trial->goal->profile)
        return;
    keep_destinations(view, (struct profiles){trial->goal->profile, 1}, nodes);
    if (trial->goal->policy->namespace || trial->aside)
        keep_destinations(view, view_cluster_policy(view)->profiles, nodes);
    const struct policy *own = view_policy(view, trial->old);
    if (trial->aside)
        keep_destinations(view, own->profiles, nodes);
    if (own->tenant_profiles)
        keep_destinations(view, *own->tenant_profiles, nodes);
}

static struct pod_info *as_released(const struct view *view, const struct pod_info *pod)
{
    void **slot = map_slot(&view->cache->released, MAP_KEY(pod));
    if (!*slot) {
        struct pod released = pod_as_released(pod->pod, view_pool(view));
        *slot = sched_admit(view->sched, &released);
    }
    return *slot;
}

struct trial trial_new(const struct view *view, const struct ledger *ledger, struct intent intent,
                       struct arena *arena)
{
    struct trial trial = {
        .view = view,
        .ledger = ledger,
        .goal = intent.goal,
        .aside = intent.aside,
        .measures_gain = intent.measures_gain,
        .avoided = intent.avoided,
        .planned_to_wait = intent.step && intent.step->for_autoscaler,
        .old = intent.pod,
        .replacement = sched_replacement(view->sched, intent.pod),
        .released = intent.method == METHOD_SURGE ? as_released(view, intent.pod) : NULL,
        .source = intent.pod->node,
        .planned =
            intent.step ? sched_node_index(view->sched, intent.step->expected_node) : NO_NODE,
        .relief = goal_relief(view, intent.goal, intent.pod),
        .arena = arena,
    };
    const struct fitness_query query = trial_fitness(&trial);
    const uint64_t *all = view_nodes_matching(view, NULL);
    uint64_t *fit = bitset_copy(arena, all, (size_t)view->nodes->count),
             *allowed = bitset_copy(arena, all, (size_t)view->nodes->count);
    fitness_keep_fit(&query, fit);
    keep_allowed(&trial, allowed);
    trial.fit = fit;
    trial.allowed = allowed;
    return trial;
}

/* The totals are compared as they will be once the old pod has gone, until the checkpoint is
 * undone.
 */
static size_t begin_comparing(const struct trial *trial, struct comparison *comparison)
{
    size_t checkpoint = sched_checkpoint(trial->view->sched);
    if (trial->released)
        sched_set(trial->view->sched, trial->released, NO_NODE, PRESENCE_ABSENT);
    *comparison = (struct comparison){trial->goal,   trial->replacement, trial->source,
                                      trial->relief, trial->aside,       trial->avoided};
    return checkpoint;
}

void trial_compare(const struct trial *trial, struct nodes nodes)
{
    struct comparison comparison;
    size_t checkpoint = begin_comparing(trial, &comparison);
    goal_find_better(trial->view, &comparison, nodes, trial->view->scratch.better);
    sched_undo(trial->view->sched, checkpoint);
}

const uint64_t *trial_hopeful_nodes(const struct trial *trial)
{
    struct comparison comparison;
    size_t checkpoint = begin_comparing(trial, &comparison);
    const uint64_t *nodes = goal_hopeful_nodes(trial->view, &comparison, trial->arena);
    sched_undo(trial->view->sched, checkpoint);
    return nodes;
}

struct amount_by_rank trial_least_gain(const struct trial *trial, struct nodes nodes)
{
    struct comparison comparison;
    size_t checkpoint = begin_comparing(trial, &comparison);
    struct amount_by_rank gain = goal_least_gain(trial->view, &comparison, nodes);
    sched_undo(trial->view->sched, checkpoint);
    return gain;
}

struct hold trial_why_none_better(const struct trial *trial)
{
    struct comparison comparison;
    size_t checkpoint = begin_comparing(trial, &comparison);
    struct hold hold = goal_why_none_better(trial->view, &comparison, trial->old);
    sched_undo(trial->view->sched, checkpoint);
    return hold;
}

static int64_t settled_by_ms(const struct trial *trial)
{
    int64_t settle_ms = view_policy(trial->view, trial->old)->node_settle_ms;
    /* With no time asked for, a node's clock that runs ahead of ours must not matter. */
    return settle_ms ? trial->view->now_ms - settle_ms : INT64_MAX - 1;
}

bool trial_is_settling(const struct trial *trial, int node)
{
    int64_t since_ms = trial->view->ready_since_ms[node];
    return since_ms != INT64_MAX && since_ms > settled_by_ms(trial);
}

struct fitness_query trial_fitness(const struct trial *trial)
{
    const struct view *view = trial->view;
    return (struct fitness_query){
        view->sched,
        trial->replacement,
        sched_node(view->sched, trial->source),
        view->now_ms,
        view->stuck,
        goal_waives(trial->goal, trial->released ? METHOD_SURGE : METHOD_EVICT, trial->aside)};
}

bool trial_accepts(const struct trial *trial, int node)
{
    return bitset_has(trial->fit, node) && !trial_is_settling(trial, node) &&
           bitset_has(trial->allowed, node);
}

const char *trial_objection(const struct trial *trial, int node)
{
    if (bitset_has(trial->fit, node))
        return trial_is_settling(trial, node) ? "not yet Ready for nodeSettleTime"
               : trial_accepts(trial, node)   ? NULL
                                              : "outside the DefaultEvictor's nodeSelector";
    const struct fitness_query query = trial_fitness(trial);
    struct buffer why = {0};
    fitness_why(&query, node, &why);
    const char *objection = pool_text(view_pool(trial->view), buffer_text(&why));
    buffer_free(&why);
    return objection;
}

/* A node that is not feasible now stays as an earlier moment left it. One that is nominated is the
 * only feasible node of its prediction. */
size_t trial_sort_nodes(const struct trial *trial)
{
    const struct view *view = trial->view;
    struct prediction *prediction = trial->prediction;
    size_t count = (size_t)view->nodes->count;
    trial_compare(trial, trial->feasible);
    uint64_t *good = bitset_copy(trial->arena, view->scratch.better, count);
    bitset_intersect(good, trial->allowed, count);
    bitset_intersect(good, trial->fit, count);
    if (view->last_ready_ms > settled_by_ms(trial))
        EACH_BIT (node, good, count)
            if (trial_is_settling(trial, node))
                bitset_remove(good, node);
    if (!trial->nominates) {
        uint64_t *feasible = bitset_new(trial->arena, count);
        bitset_add_all(feasible, trial->feasible.items, trial->feasible.count);
        bitset_unite(prediction->feasible, feasible, count);
        bitset_subtract(prediction->good, feasible, count);
    }
    bitset_unite(prediction->good, good, count);
    size_t good_count = bitset_count(good, count);
    prediction->contested |= good_count < trial->feasible.count;
    return good_count;
}
