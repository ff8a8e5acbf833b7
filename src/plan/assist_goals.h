/* The goals of assistDrains: to surge away the pods that someone else's drain would hang on, or
 * take dark. All others are left to whoever drains. */
#ifndef PLAN_ASSIST_GOALS_H
#define PLAN_ASSIST_GOALS_H

#include "goal.h"

/* One for each workload that has such pods. */
void assist_goals_add(struct view *view);

#endif
