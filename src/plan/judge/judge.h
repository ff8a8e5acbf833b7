/* Whether one pod may move, by which method, and where to: the five rules of the promise. */
#ifndef PLAN_JUDGE_JUDGE_H
#define PLAN_JUDGE_JUDGE_H

#include "../ledger.h"

/* What is asked beyond the checks; they combine. */
enum judge_depth {
    JUDGE_CHECKS = 0,
    JUDGE_TURN = 1,    /* whether it may go now, beside the moves in flight */
    JUDGE_LANDING = 2, /* where its replacement would land */
    JUDGE_FACTS = 4,   /* for a report: take the time to find a hold's facts and advice */
};

/* It tries the methods that the pod is allowed, whatever intent.method says. With JUDGE_LANDING and
 * no hold it makes the attempt, which the caller frees; otherwise `attempt` may be NULL. */
struct hold judge(const struct view *view, const struct ledger *ledger, struct intent intent,
                  unsigned depth, struct attempt *attempt);
/* The method by which the pod would go, were nothing else in its way. */
enum method judge_method(const struct view *view, const struct ledger *ledger,
                         struct intent intent);

#endif
