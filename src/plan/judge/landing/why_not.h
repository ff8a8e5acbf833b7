/* Finds the facts behind a failed prediction. That takes further passes over the nodes, so it is
 * done for reports alone. */
#ifndef PLAN_JUDGE_LANDING_WHY_NOT_H
#define PLAN_JUDGE_LANDING_WHY_NOT_H

#include "sampling.h"

/* `contest` is the one that was lost, or NULL if no good node is feasible. */
struct hold why_not(const struct trial *trial, const struct contest *contest);

#endif
