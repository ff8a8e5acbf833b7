#include "steering.h"

#include <stdlib.h>

/* Those that beat or tie with every good node would each have to be tainted. */
static int count_ahead(const struct trial *trial)
{
    const int64_t *totals = trial->view->scratch.totals;
    int64_t best = INT64_MIN;
    int ahead = 0;
    for (size_t i = 0; i < trial->feasible.count; i++)
        if (bitset_has(trial->prediction->good, trial->feasible.items[i]))
            best = MAX(best, totals[i]);
    for (size_t i = 0; i < trial->feasible.count; i++)
        ahead +=
            totals[i] >= best && !bitset_has(trial->prediction->good, trial->feasible.items[i]);
    return ahead;
}

/* A node is no longer good if it meets less of the pod's preferred affinity than one that the
 * scheduler would have picked. Returns whether any is left. */
static bool keep_preferred(const struct trial *trial)
{
    const struct pod_spec *spec = trial->replacement->pod->spec;
    if (!spec->preferred_nodes.count && !spec->preferred_affinity.count &&
        !spec->preferred_anti_affinity.count)
        return true;
    struct nodes nodes = trial->feasible;
    int64_t(*parts)[SCORE_COUNT] = memory_alloc(nodes.count, sizeof *parts);
    int64_t *totals = trial->view->scratch.totals, best = INT64_MIN, for_nodes = 0, for_pods = 0;
    sched_score(trial->view->sched, trial->replacement, nodes, totals, parts);
    for (size_t i = 0; i < nodes.count; i++)
        best = MAX(best, totals[i]);
    for (size_t i = 0; i < nodes.count; i++) {
        for_nodes = totals[i] == best ? MAX(for_nodes, parts[i][SCORE_NODE_AFFINITY]) : for_nodes;
        for_pods = totals[i] == best ? MAX(for_pods, parts[i][SCORE_POD_AFFINITY]) : for_pods;
    }
    bool any = false;
    for (size_t i = 0; i < nodes.count; i++) {
        if (parts[i][SCORE_NODE_AFFINITY] < for_nodes || parts[i][SCORE_POD_AFFINITY] < for_pods)
            bitset_remove(trial->prediction->good, nodes.items[i]);
        any |= bitset_has(trial->prediction->good, nodes.items[i]);
    }
    free(parts);
    return any;
}

/* A node has one taint of a key and effect. One that is better but must settle is waited for. */
static bool may_taint(const struct trial *trial, int node)
{
    const struct view *view = trial->view;
    EACH (taint, sched_node(view->sched, node)->taints)
        if (taint_steers_for(taint, NULL) && !taint_steers_for(taint, view->options->installation))
            return false;
    return !bitset_has(trial->prediction->steered, node) &&
           !(bitset_has(view->scratch.better, node) && trial_is_settling(trial, node));
}

/* The nodes that could win as things stand, so that none is tainted without need. */
static bool taint_rivals(const struct trial *trial, int64_t most)
{
    struct prediction *prediction = trial->prediction;
    size_t count = (size_t)trial->view->nodes->count;
    uint64_t *rivals = bitset_new(trial->arena, count);
    sampling_find_rivals(trial, rivals);
    EACH_BIT (node, rivals, count) {
        if (prediction->steered_count >= most || !may_taint(trial, node))
            return false;
        bitset_add(prediction->steered, node);
        prediction->steered_count++;
    }
    return true;
}

/* Scores are relative, so the taints of one round may bring other nodes level. */
static bool taint_winners(const struct trial *trial, int64_t most, struct contest *contest)
{
    const struct view *view = trial->view;
    sched_steer(view->sched, view->options->installation, trial->prediction->steered);
    do
        *contest = sampling_contest(trial);
    while (contest->lost && taint_rivals(trial, most));
    sched_steer(view->sched, view->options->installation, NULL);
    return !contest->lost;
}

int64_t steering_limit(const struct trial *trial)
{
    return MIN(view_cluster_policy(trial->view)->max_steered_nodes,
               view_policy(trial->view, trial->old)->max_steered_nodes);
}

bool steering_find(const struct trial *trial, int64_t most, struct contest *contest,
                   struct prediction *steered)
{
    const struct view *view = trial->view;
    if (sched_profile(trial->replacement)->scores_unknown || count_ahead(trial) > most)
        return false;
    *steered = *trial->prediction;
    steered->good = bitset_copy(trial->arena, steered->good, (size_t)view->nodes->count);
    steered->best = bitset_copy(trial->arena, steered->best, (size_t)view->nodes->count);
    steered->steered = bitset_copy(trial->arena, steered->steered, (size_t)view->nodes->count);
    struct trial again = *trial;
    again.prediction = steered;
    struct contest won = *contest;
    if (!keep_preferred(&again) || !taint_winners(&again, most, &won))
        return false;
    bitset_intersect(steered->best, steered->good, (size_t)view->nodes->count);
    *contest = won;
    return true;
}
