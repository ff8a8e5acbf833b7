/* Whether one pod may move, and by which method: the five rules of the promise, to several depths.
 * Each tries the methods that the policy gives the pod, whatever `intent` says. */
#ifndef PLAN_SEARCH_JUDGE_H
#define PLAN_SEARCH_JUDGE_H

#include "../ledger.h"
#include "../view.h"

/* Unless it returns a hold it makes the step, which the caller frees. */
typedef struct hold judge_fn(const struct view *view, const struct ledger *ledger,
                             struct intent intent, struct step *step);

/* The checks, and no landing. */
struct hold judge_checks(const struct view *view, const struct ledger *ledger,
                         struct intent intent);
/* Those, and whether it is the pod's turn beside the steps in flight. */
struct hold judge_turn(const struct view *view, const struct ledger *ledger, struct intent intent);
/* For a step that is to be made now: the checks, its turn, and its landing. */
judge_fn judge_first_step;
/* For one that is to follow others, whenever its turn comes. */
judge_fn judge_later_step;
/* The same decision, with a hold's facts and advice found. */
judge_fn judge_for_report;

#endif
