#include "trial.h"

void trial_price(const struct trial *trial, struct nodes nodes, enum rank lowest)
{
    struct sched *sched = trial->view->sched;
    size_t checkpoint = sched_checkpoint(sched);
    if (trial->released)
        sched_set(sched, trial->released, NO_NODE, PRESENCE_ABSENT);
    view_price(trial->view, (struct quote){.pod = trial->replacement, .nodes = nodes}, lowest,
               trial->view->scratch.costs);
    sched_undo(sched, checkpoint);
}

void trial_compare(const struct trial *trial, struct nodes nodes)
{
    const struct scratch *scratch = &trial->view->scratch;
    enum rank own = trial->problem->rank;
    trial_price(trial, nodes, own);
    memset(scratch->better, 0,
           bitset_words((size_t)trial->view->nodes->count) * sizeof *scratch->better);
    for (size_t i = 0; i < nodes.count; i++)
        if (costs_are_better(own, trial->aside, trial->prediction->relief, scratch->costs + i,
                             nodes.count))
            bitset_add(scratch->better, nodes.items[i]);
    for (size_t i = 0; trial->shunned && i < bitset_words((size_t)trial->view->nodes->count); i++)
        scratch->better[i] &= ~trial->shunned[i];
    /* A changed template can make a replacement look better where the pod stands. That is no move.
     */
    if (own != RANK_RESTART)
        bitset_remove(scratch->better, trial->source);
}

static const uint64_t *destinations_of(const struct view *view, const struct profile *profile)
{
    return view_nodes_matching(view,
                               profile->evictor.node_fit ? profile->evictor.node_selector : NULL);
}

/* The cluster's evictors apply on top of a namespace's. For a step aside, all of both do. */
static const uint64_t *allowed_destinations(const struct trial *trial)
{
    const struct view *view = trial->view;
    const struct rule *rule = trial->problem->rule;
    const struct policy *all_of = trial->aside ? view_policy(view, trial->old) : NULL;
    const uint64_t *own = destinations_of(view, rule->profile);
    if (!rule->policy->namespace && !all_of)
        return own;
    void **slot = map_slot(view->memo, MAP_KEY(rule, all_of));
    if (!*slot) {
        size_t nodes = (size_t)view->nodes->count;
        *slot = arena_copy(view->memo->arena, own, bitset_words(nodes) * sizeof *own);
        EACH (profile, view_cluster_policy(view)->profiles)
            bitset_intersect(*slot, destinations_of(view, profile), nodes);
        for (size_t i = 0; all_of && i < all_of->profiles.count; i++)
            bitset_intersect(*slot, destinations_of(view, &all_of->profiles.items[i]), nodes);
    }
    return *slot;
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

const char *trial_objection(const struct trial *trial, int node)
{
    if (trial->view->ready_since_ms[node] == INT64_MAX)
        return node_is_ready(sched_node(trial->view->sched, node)) ? "being removed" : "not Ready";
    if (trial_is_settling(trial, node))
        return "not yet Ready for nodeSettleTime";
    return bitset_has(allowed_destinations(trial), node)
               ? NULL
               : "outside the DefaultEvictor's nodeSelector";
}

size_t trial_sort_nodes(const struct trial *trial)
{
    struct prediction *prediction = trial->prediction;
    const uint64_t *allowed = allowed_destinations(trial), *better = trial->view->scratch.better;
    int64_t by_ms = settled_by_ms(trial);
    size_t good = 0;
    trial_compare(trial, trial->feasible);
    EACH (node, trial->feasible) {
        bitset_add(prediction->feasible, *node);
        if (bitset_has(better, *node) && bitset_has(allowed, *node) &&
            trial->view->ready_since_ms[*node] <= by_ms) {
            bitset_add(prediction->good, *node);
            good++;
        } else {
            bitset_remove(prediction->good, *node);
            prediction->contested = true;
        }
    }
    return good;
}
