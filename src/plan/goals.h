/* Where goals come from: the problems that the rules find, and what people have ordered. */
#ifndef PLAN_GOALS_H
#define PLAN_GOALS_H

#include "goal.h"

/* Fills view->goals with those that are yet to be reached, unless the view is as it was the last
 * time. */
void goals_find(struct view *view);
/* The goal of a surge that another run began, if its new pod is better placed than the old one. */
bool goals_of_surge(struct view *view, struct pod_info *released, struct pod_info *new,
                    struct goal *goal);

#endif
