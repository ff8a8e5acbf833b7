#include "respread/outcome.h"

const char *hold_reason_name(enum hold_reason reason)
{
    static const char *const names[HOLD_REASON_COUNT] = {
        [HOLD_NONE] = "none",
        [HOLD_PROTECTED] = "protected",
        [HOLD_NODE_UNAVAILABLE] = "node-unavailable",
        [HOLD_ROLLOUT] = "rollout",
        [HOLD_SHARED_CLAIM] = "shared-claim",
        [HOLD_UNPREDICTABLE] = "unpredictable",
        [HOLD_JUST_MOVED] = "just-moved",
        [HOLD_NO_REPLACEMENT] = "no-replacement",
        [HOLD_QUOTA] = "quota",
        [HOLD_NO_ROOM] = "no-room",
        [HOLD_UNSCHEDULABLE] = "unschedulable",
        [HOLD_WOULD_PREEMPT] = "would-preempt",
        [HOLD_NODE_SETTLING] = "node-settling",
        [HOLD_UNFIT_NODE] = "unfit-node",
        [HOLD_NO_BETTER] = "no-better",
        [HOLD_UNCERTAIN] = "uncertain",
        [HOLD_NODE_NOT_EMPTIED] = "node-not-emptied",
        [HOLD_SEARCH_BOUND] = "search-bound",
        [HOLD_BUDGET] = "budget",
        [HOLD_CAP] = "cap",
        [HOLD_UNAVAILABLE] = "unavailable",
        [HOLD_LAST_REPLICA] = "last-replica",
        [HOLD_BACKED_OFF] = "backed-off",
        [HOLD_REPLACEMENTS_STUCK] = "replacements-stuck",
        [HOLD_KEEPS_DRIFTING] = "keeps-drifting",
        [HOLD_OUTAGE] = "outage",
        [HOLD_QUIET_TIME] = "quiet-time",
        [HOLD_PAUSED] = "paused",
        [HOLD_OUTSIDE_WINDOW] = "outside-window",
        [HOLD_REFUSED] = "refused",
        [HOLD_STEP_SKIPPED] = "step-skipped",
        [HOLD_AWAITED] = "awaited",
        [HOLD_CYCLE_ENDED] = "cycle-ended",
    };
    return names[reason];
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[OUTCOME_COUNT] = {
        [OUTCOME_PLANNED] = "planned",       [OUTCOME_EVICTED] = "evicted",
        [OUTCOME_LANDED] = "landed",         [OUTCOME_REMOVED] = "removed",
        [OUTCOME_REFUSED] = "refused",       [OUTCOME_NOT_CREATED] = "not-created",
        [OUTCOME_PENDING] = "pending",       [OUTCOME_PREEMPTED] = "preempted",
        [OUTCOME_NO_BETTER] = "no-better",   [OUTCOME_NOT_READY] = "not-ready",
        [OUTCOME_RELEASED] = "released",     [OUTCOME_EVACUATING] = "evacuating",
        [OUTCOME_SUPERSEDED] = "superseded", [OUTCOME_UNDONE] = "undone",
        [OUTCOME_CRASHED] = "crashed",       [OUTCOME_NOT_PLACED] = "not-placed",

    };
    return names[outcome];
}

const char *method_name(enum method method)
{
    return method == METHOD_SURGE ? "surge" : "evict";
}

const char *certainty_name(enum certainty certainty)
{
    return certainty == CERTAINTY_CERTAIN ? "certain" : "likely";
}
