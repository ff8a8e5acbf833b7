/* One prediction in progress: the old pod is on its way out of the view, and its replacement is yet
 * to be placed. */
#ifndef PLAN_TRIAL_H
#define PLAN_TRIAL_H

#include "planner.h"

/* Each array has room for every node; `costs` has a row of that for each rank. */
struct scratch {
    int64_t *costs;
    int64_t *totals;
    int *feasible;
    int *sample;
    enum filter *verdicts;
    uint64_t *better;
};

struct trial {
    struct planner *planner;
    const struct problem *problem;
    const struct pod_info *old;
    const struct pod_info *heir;
    int source;
    int64_t relief[RANK_COUNT];
    struct nodes feasible; /* in the scheduler's order */
    struct flight *flight;
};

NEVER_NULL struct scratch *scratch_new(struct arena *arena, size_t nodes);

/* landing.c */
/* Sets scratch->better to those of the nodes where the replacement would satisfy rule 4, and leaves
 * their prices in scratch->costs. */
void trial_compare(const struct trial *trial, struct nodes nodes);
/* Why a replacement should not land on the node however good it is, as a clause; or NULL. */
const char *trial_objection(const struct trial *trial, int node);

/* sampling.c */
/* How the scheduler's scores divide the good nodes from the rest. */
struct contest {
    int starts; /* of the scheduler's search; 1 if it looks at every node */
    int lost;   /* those from which a node that is not good could win */
    int winner; /* such a node, and the best good one in its sample or NO_NODE */
    int runner_up;
    int64_t margin; /* the least by which a sample was won */
    bool sometimes_won;
    bool sure; /* whatever the order of the nodes within their zones */
};
/* Adds to landing.best the nodes that may be picked. */
struct contest sampling_contest(const struct trial *trial);

/* excuse.c: the holds, when no good node is feasible, and when the scores are against them */
struct hold excuse_no_place(const struct trial *trial);
struct hold excuse_outscored(const struct trial *trial, const struct contest *contest);
/* Whether some better node is closed to the replacement for lack of room and nothing else. */
bool excuse_is_room(const struct trial *trial);

#endif
