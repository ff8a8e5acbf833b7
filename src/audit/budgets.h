/* What each PodDisruptionBudget asks for, worked out from its spec as the disruption controller
 * does. Its status will not serve: that says nothing of what it could ever allow. */
#ifndef AUDIT_BUDGETS_H
#define AUDIT_BUDGETS_H

#include "respread/sched.h"

struct budget_tally {
    const struct budget *budget;
    int64_t pods;     /* that it selects */
    int64_t healthy;  /* of those */
    int64_t expected; /* all the replicas of their controllers, which a relative budget goes by */
    int64_t most;     /* the pods that it would select with every replica there */
    bool partial;     /* it leaves out some of a workload's pods, and not just for a rollout */
    int64_t needs;
    /* It is relative to replicas, and this workload has no number of them to offer. Or NULL. */
    const struct workload *unscalable;

    const struct workload *last_counted;
};

struct budget_index;

NEVER_NULL struct budget_index *budget_index_new(struct sched *sched, struct arena *arena);
NEVER_NULL const struct budget_tally *budget_index_find(struct budget_index *index,
                                                        const struct budget *budget);

#endif
