/* What would come of declaring a constraint that the policy only assumes. */
#ifndef PLAN_JUDGE_LANDING_DECLARING_H
#define PLAN_JUDGE_LANDING_DECLARING_H

#include "trial.h"

/* For a trial that was outscored: whether the scheduler would pick a good node, were the goal's
 * constraint in the replacement's spec. It overwrites the scratch scores. */
bool declaring_would_help(const struct trial *trial);

#endif
