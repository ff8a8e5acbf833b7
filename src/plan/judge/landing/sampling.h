/* Which nodes the scheduler may pick. From 100 nodes up it scores only a sample: a run of the
 * feasible nodes in its order, from a start that cannot be known. */
#ifndef PLAN_JUDGE_LANDING_SAMPLING_H
#define PLAN_JUDGE_LANDING_SAMPLING_H

#include "trial.h"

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

/* Adds to prediction.best the nodes that may be picked, and chooses prediction.node among them. */
struct contest sampling_contest(const struct trial *trial);

/* Whether some node is good, but so many samples have none that the scores need not be asked. It
 * costs little, and so may miss such a case. */
bool sampling_is_hopeless(const struct trial *trial);

/* After a contest: adds to a bitset the nodes that are not good, and that no good one beats in some
 * sample. */
void sampling_find_rivals(const struct trial *trial, uint64_t *rivals);

/* For a contest that some samples lose: whether a node that is not fit wins any of them. If so, it
 * becomes the contest's winner. */
bool sampling_reaches_unfit(const struct trial *trial, struct contest *contest);

/* A good node must win nine samples in ten. */
static inline bool contest_is_won(const struct contest *contest)
{
    return contest->lost * 10 <= contest->starts;
}

#endif
