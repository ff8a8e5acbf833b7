/* An order has flags and rights where a cycle has a policy, so its advice names those. */
#ifndef PLAN_EXPLAIN_ORDER_ADVICE_H
#define PLAN_EXPLAIN_ORDER_ADVICE_H

#include "../attempt.h"

/* In place of a hold's advice. */
enum advice order_advice(struct hold hold);
/* In place of the next step for `remedy`, as a clause; or NULL where that serves an order too. */
const char *order_next_step(const struct view *view, struct intent intent, struct hold hold,
                            enum remedy remedy);

#endif
