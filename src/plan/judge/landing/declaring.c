#include "declaring.h"

#include "sampling.h"

/* As in the scheduler, it then loses the default constraints. */
static const struct pod_info *with_constraint(const struct trial *trial)
{
    const struct spread *spread = trial->goal->spread;
    const struct pod_info *plain = trial->replacement;
    void **slot =
        map_slot(&trial->view->cache->constrained, MAP_KEY(plain->pod->spec, plain->shape, spread));
    if (*slot)
        return *slot;
    struct spread_constraint constraint;
    memset(&constraint, 0, sizeof constraint);
    constraint.max_skew = spread->constraint.max_skew;
    constraint.topology_key = spread->topology->key;
    constraint.when_unsatisfiable = spread->constraint.when_unsatisfiable;
    constraint.selector = spread->constraint.selector;
    struct pod_spec spec;
    memcpy(&spec, plain->pod->spec, sizeof spec);
    spec.spread.items = pool_array(view_pool(trial->view), &constraint, 1, sizeof constraint);
    spec.spread.count = 1;
    struct pod pod = *plain->pod;
    pod.spec = &spec;
    return *slot = sched_admit(trial->view->sched, &pod);
}

bool declaring_would_help(const struct trial *trial)
{
    struct arena arena = {0};
    struct prediction prediction = {.good = trial->prediction->good,
                                    .best = bitset_new(&arena, (size_t)trial->view->nodes->count),
                                    .contested = true};
    struct trial again = *trial;
    again.replacement = with_constraint(trial);
    again.prediction = &prediction;
    again.arena = &arena;
    again.feasible = sched_feasible(trial->view->sched, again.replacement, NULL);
    again.feasible.items = arena_copy(&arena, again.feasible.items,
                                      again.feasible.count * sizeof *again.feasible.items);
    bool helps = false;
    EACH (node, again.feasible)
        helps |= bitset_has(prediction.good, *node);
    if (helps) {
        struct contest contest = sampling_contest(&again);
        helps = contest_is_won(&contest);
    }
    arena_free(&arena);
    return helps;
}
