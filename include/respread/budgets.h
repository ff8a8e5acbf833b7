/* PodDisruptionBudgets: what the Eviction API would answer, and what each budget asks for. */
#ifndef RESPREAD_BUDGETS_H
#define RESPREAD_BUDGETS_H

#include "respread/sched.h"

enum budget_answer {
    BUDGET_EXEMPT,  /* it may go, and no budget is charged */
    BUDGET_CHARGED, /* it may go if budget_allows */
    BUDGET_SEVERAL, /* more than one selects it, so it can never be evicted */
    BUDGET_STALE,   /* refused until the budget's status catches up with its spec */
};

struct budget_ruling {
    enum budget_answer answer;
    const struct budget *budget; /* NULL if it is exempt */
    const struct budget *second; /* of several */
};

/* What the Eviction API would make of the pod's budgets, going by their status. */
struct budget_ruling budget_ruling_for(struct sched *sched, const struct pod_info *pod);
/* How many more of its pods are Ready in the view than its status asks for. */
int64_t budget_spare(struct sched *sched, const struct budget *budget);
/* The status trails the pods, so a budget must allow an eviction both by its status, less the
 * `unseen` evictions that it has yet to show, and by the pods that are Ready in the view. */
bool budget_allows(struct sched *sched, const struct budget *budget, int64_t unseen);
/* Why the eviction is refused, as a sentence without its full stop. */
void budget_why(struct sched *sched, struct budget_ruling ruling, struct buffer *out);

/* What a budget asks for, worked out from its spec as the disruption controller does. Its status
 * will not serve: that says nothing of what it could ever allow. */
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

/* Tallies every budget, as the view is now. */
NEVER_NULL struct budget_index *budget_index_new(struct sched *sched, struct arena *arena);
NEVER_NULL const struct budget_tally *budget_index_find(struct budget_index *index,
                                                        const struct budget *budget);

#endif
