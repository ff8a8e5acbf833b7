/* evictForAutoscaler: a replacement that is meant to stay Pending, to call up a node. */
#ifndef PLAN_JUDGE_LANDING_AUTOSCALER_H
#define PLAN_JUDGE_LANDING_AUTOSCALER_H

#include "trial.h"

/* For a replacement that fits nowhere. */
bool autoscaler_may_be_called(const struct trial *trial);

#endif
