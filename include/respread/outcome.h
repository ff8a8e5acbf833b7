/* Why a pod stays, and what became of one that was to go. These names are released: reports, logs,
 * events and metric labels all use them. */
#ifndef RESPREAD_OUTCOME_H
#define RESPREAD_OUTCOME_H

#include <stdbool.h>

enum hold_reason {
    HOLD_NONE,
    /* Not allowed */
    HOLD_PROTECTED,
    HOLD_NODE_UNAVAILABLE,
    HOLD_ROLLOUT,
    HOLD_SHARED_CLAIM,
    HOLD_UNPREDICTABLE,
    HOLD_JUST_MOVED,
    /* Not replaced */
    HOLD_NO_REPLACEMENT,
    HOLD_QUOTA,
    /* Not placed */
    HOLD_NO_ROOM,
    HOLD_UNSCHEDULABLE,
    HOLD_WOULD_PREEMPT,
    HOLD_NODE_SETTLING,
    HOLD_UNFIT_NODE,
    /* Not better */
    HOLD_NO_BETTER,
    HOLD_UNCERTAIN,
    HOLD_NODE_NOT_EMPTIED,
    HOLD_SEARCH_BOUND,
    /* Not affordable */
    HOLD_BUDGET,
    HOLD_CAP,
    HOLD_UNAVAILABLE,
    HOLD_LAST_REPLICA,
    /* The brakes */
    HOLD_BACKED_OFF,
    HOLD_REPLACEMENTS_STUCK,
    HOLD_KEEPS_DRIFTING,
    HOLD_OUTAGE,
    HOLD_QUIET_TIME,
    HOLD_PAUSED,
    HOLD_OUTSIDE_WINDOW,
    HOLD_REFUSED,
    HOLD_STEP_SKIPPED,
    HOLD_AWAITED,
    HOLD_CYCLE_ENDED,
    HOLD_REASON_COUNT
};

enum outcome {
    OUTCOME_PLANNED,    /* not evicted: a dry run, or mode report */
    OUTCOME_EVICTED,    /* and the cycle ended before its replacement was proven */
    OUTCOME_RELEASED,   /* a surge that the cycle could neither finish nor undo */
    OUTCOME_LANDED,     /* the replacement is proven on a better node */
    OUTCOME_REMOVED,    /* evicted, with no replacement to wait for */
    OUTCOME_REFUSED,    /* the API server said no */
    OUTCOME_EVACUATING, /* a webhook moves the pod in its own way */
    OUTCOME_SUPERSEDED, /* others changed the workload or its nodes in mid-move */
    OUTCOME_UNDONE,     /* a surge was called off, through no fault of the new pod */
    /* The misses */
    OUTCOME_NOT_CREATED,
    OUTCOME_PENDING,
    OUTCOME_PREEMPTED,
    OUTCOME_NO_BETTER,
    OUTCOME_NOT_READY,
    OUTCOME_CRASHED,
    OUTCOME_NOT_PLACED,
    OUTCOME_COUNT
};

enum method {
    METHOD_EVICT,
    METHOD_SURGE /* the replacement starts first */
};

enum certainty {
    CERTAINTY_CERTAIN,
    CERTAINTY_LIKELY
};

/* In lower case with hyphens: no-room, not-ready. */
const char *hold_reason_name(enum hold_reason reason);
const char *outcome_name(enum outcome outcome);
const char *method_name(enum method method);
const char *certainty_name(enum certainty certainty);

static inline bool outcome_is_miss(enum outcome outcome)
{
    return outcome >= OUTCOME_NOT_CREATED;
}

#endif
