/* The goals of a person's orders. */
#ifndef PLAN_ORDER_GOALS_H
#define PLAN_ORDER_GOALS_H

#include "goal.h"

/* An order that is carried out has none. */
void order_goals_add(struct view *view);

#endif
