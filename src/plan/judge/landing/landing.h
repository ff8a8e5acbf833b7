/* Rules 3 and 4 of the promise: the replacement finds a node without preempting anyone, and every
 * node that the scheduler may pick for it is better. */
#ifndef PLAN_JUDGE_LANDING_LANDING_H
#define PLAN_JUDGE_LANDING_LANDING_H

#include "../../ledger.h"
#include "../../view.h"

/* Makes the attempt, which the caller frees, unless it returns a hold. The view is left as it was.
 * With `finds_facts` it decides the same, and takes the time to find a hold's facts. */
struct hold landing_predict(const struct view *view, const struct ledger *ledger,
                            struct intent intent, bool finds_facts, struct attempt *attempt);

/* A bitset of the nodes that would be good for the replacement, whether or not it fits there. */
uint64_t *landing_better_nodes(const struct view *view, const struct ledger *ledger,
                               struct intent intent, struct arena *arena);

/* Has the step assume a node that is free beside the other replacements in flight. */
void landing_avoid_others(const struct view *view, struct flights in_flight,
                          struct attempt *attempt);

#endif
