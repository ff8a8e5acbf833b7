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

/* A surge may try an architecture, since it can be undone. */
struct fitness_query trial_fitness(const struct trial *trial)
{
    bool is_hard = !trial->aside && trial->problem->rank <= RANK_HARD_SPREAD;
    return (struct fitness_query){.sched = trial->view->sched,
                                  .pod = trial->replacement,
                                  .from = sched_node(trial->view->sched, trial->source),
                                  .now_ms = trial->view->now_ms,
                                  .waived = (is_hard ? 1U << UNFIT_AVOIDED : 0) |
                                            (trial->released ? 1U << UNFIT_ARCHITECTURE : 0)};
}

bool trial_accepts(const struct trial *trial, int node)
{
    return bitset_has(trial->fit, node) && !trial_is_settling(trial, node) &&
           bitset_has(allowed_destinations(trial), node);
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
            bitset_has(trial->fit, *node) && trial->view->ready_since_ms[*node] <= by_ms) {
            bitset_add(prediction->good, *node);
            good++;
        } else {
            bitset_remove(prediction->good, *node);
            prediction->contested = true;
        }
    }
    return good;
}
