/* Finds the fewest nodes to taint so that the scheduler can only pick a good one. */
#ifndef PLAN_JUDGE_LANDING_STEERING_H
#define PLAN_JUDGE_LANDING_STEERING_H

#include "sampling.h"

/* How many nodes the policy lets the trial's pod be steered from. */
int64_t steering_limit(const struct trial *trial);
/* For a trial whose `contest` was just lost. If steering from at most `most` nodes would win it,
 * sets `steered` to the prediction that then holds, in the trial's arena, and replaces the contest.
 * The policy's switch is not asked, and the trial's own prediction is left as it is. */
bool steering_find(const struct trial *trial, int64_t most, struct contest *contest,
                   struct prediction *steered);

#endif
