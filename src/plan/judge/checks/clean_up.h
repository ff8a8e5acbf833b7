/* Clean-up is the removal, by a restart strategy, of a pod that serves no one: it has finished, has
 * never started, or is crashing. The rules that guard a working pod's move do not hold it. */
#ifndef PLAN_JUDGE_CHECKS_CLEAN_UP_H
#define PLAN_JUDGE_CHECKS_CLEAN_UP_H

#include "../../goal.h"

/* A NULL `rule` cleans up nothing. */
bool is_clean_up(const struct goal *goal, const struct pod_info *pod);

#endif
