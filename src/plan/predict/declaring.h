/* What would come of declaring a constraint that the policy only assumes. */
#ifndef PLAN_PREDICT_DECLARING_H
#define PLAN_PREDICT_DECLARING_H

#include "trial.h"

/* For a trial that was outscored: whether the scheduler would pick a good node, were the problem's
 * constraint in the replacement's spec. It overwrites the scratch scores. */
bool declaring_would_help(const struct trial *trial);

#endif
