/* One prediction in progress: the old pod is on its way out of the view, and its replacement is yet
 * to be placed. */
#ifndef PLAN_JUDGE_LANDING_TRIAL_H
#define PLAN_JUDGE_LANDING_TRIAL_H

#include "../../ledger.h"
#include "respread/fitness.h"

struct trial {
    const struct view *view;
    const struct ledger *ledger;
    const struct goal *goal;
    bool aside; /* these three are the intent's */
    bool measures_gain;
    const uint64_t *avoided;
    bool planned_to_wait; /* its saved step waits for a new node */
    struct pod_info *old;
    const struct pod_info *replacement;
    struct pod_info *released; /* in a surge, the old pod as it runs on meanwhile; or NULL */
    int source;
    bool nominates;
    int planned;                  /* the node that its step expects, or NO_NODE */
    struct amount_by_rank relief; /* what the old pod adds to each total */
    const uint64_t *fit;          /* a bitset of the nodes on which the replacement would work */
    const uint64_t *allowed;      /* a bitset of those that the policy lets pods be sent to */
    struct nodes feasible;        /* in the scheduler's order */
    struct prediction *prediction;
    struct arena *arena; /* the prediction's */
};

/* For a pod that is still in its place. The caller gives it a prediction to fill. */
struct trial trial_new(const struct view *view, const struct ledger *ledger, struct intent intent,
                       struct arena *arena);

/* Sets scratch.better to those of the nodes where the replacement would satisfy rule 4. */
void trial_compare(const struct trial *trial, struct nodes nodes);
/* As goal_hopeful_nodes. */
const uint64_t *trial_hopeful_nodes(const struct trial *trial);
/* The least that the move gains on any of the nodes. */
struct amount_by_rank trial_least_gain(const struct trial *trial, struct nodes nodes);
struct hold trial_why_none_better(const struct trial *trial);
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
