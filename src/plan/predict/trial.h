/* One prediction in progress: the old pod is on its way out of the view, and its replacement is yet
 * to be placed. */
#ifndef PLAN_PREDICT_TRIAL_H
#define PLAN_PREDICT_TRIAL_H

#include "../ledger.h"
#include "../view.h"
#include "respread/fitness.h"

struct trial {
    const struct view *view;
    const struct ledger *ledger;
    const struct problem *problem;
    bool aside; /* these two are the intent's */
    const uint64_t *shunned;
    struct pod_info *old;
    const struct pod_info *replacement;
    struct pod_info *released; /* in a surge, the old pod as it runs on meanwhile; or NULL */
    int source;
    const uint64_t *fit;   /* a bitset of the nodes on which the replacement would work */
    struct nodes feasible; /* in the scheduler's order */
    struct prediction *prediction;
    struct arena *arena; /* the prediction's */
};

/* Rule 4 of the promise, for a node on which the replacement would add `costs`: one for each rank,
 * `stride` apart. A step `aside` need only do no harm. */
static inline bool costs_are_better(enum rank own, bool aside, const int64_t *relief,
                                    const int64_t *costs, size_t stride)
{
    if (own == RANK_RESTART)
        return true;
    for (enum rank rank = 0; rank < own; rank++)
        if (costs[rank * stride] > relief[rank])
            return false;
    if (aside)
        return costs[own * stride] <= relief[own];
    /* A move for utilization never pushes its destination over the target. */
    return costs[own * stride] < relief[own] &&
           (own < RANK_UTILIZATION || !costs[RANK_UTILIZATION * stride]);
}

/* Puts in scratch.costs what the replacement would add on each node, once the old pod has gone. */
void trial_price(const struct trial *trial, struct nodes nodes, enum rank lowest);
/* Sets scratch.better to those of the nodes where the replacement would satisfy rule 4, and leaves
 * their prices in scratch.costs. */
void trial_compare(const struct trial *trial, struct nodes nodes);
/* Sorts the feasible nodes into the prediction's sets, and returns how many are good. */
size_t trial_sort_nodes(const struct trial *trial);
/* What is asked of a node, for the replacement to work there. */
struct fitness_query trial_fitness(const struct trial *trial);
/* Whether a replacement may land on the node at all, however good it is. */
bool trial_accepts(const struct trial *trial, int node);
/* Why it may not, as an interned clause; or NULL. */
const char *trial_objection(const struct trial *trial, int node);
/* Whether the node is Ready, but has not been for nodeSettleTime. */
bool trial_is_settling(const struct trial *trial, int node);

#endif
