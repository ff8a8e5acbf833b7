/* Rules 3 and 4 of the promise: the replacement finds a node without preempting anyone, and every
 * node that the scheduler may pick for it is better. */
#ifndef PLAN_PREDICT_LANDING_H
#define PLAN_PREDICT_LANDING_H

#include "../ledger.h"
#include "../view.h"

/* Makes the step, which the caller frees, unless it returns a hold. The view is left as it was. */
struct hold landing_predict(const struct view *view, const struct ledger *ledger,
                            struct intent intent, struct step *step);
/* Decides the same, and takes the time to find a hold's facts. */
struct hold landing_explain(const struct view *view, const struct ledger *ledger,
                            struct intent intent, struct step *step);

/* A bitset of the nodes that would be good for the replacement, whether or not it fits there. */
uint64_t *landing_better_nodes(const struct view *view, const struct ledger *ledger,
                               struct intent intent, struct arena *arena);

/* How many more pods are worth a prediction, to see if one would cure more than this one. */
size_t landing_comparisons(const struct view *view, struct intent intent);
/* Has the step assume a node that is free beside the other replacements in flight. */
void landing_avoid_others(const struct view *view, struct steps in_flight, struct step *step);
/* Rule 4 after the event, for a replacement that is bound in the view. The rules must have read it.
 */
bool landing_is_better(const struct view *view, const struct step *step,
                       const struct pod_info *replacement);

#endif
