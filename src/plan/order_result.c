#include "respread/plan.h"

size_t plan_blocked_count(const struct plan *plan)
{
    size_t count = 0;
    EACH (held, plan->held)
        count += held->reason == HOLD_AWAITED ? 0 : held->pods.count;
    return count;
}

/* A drain wants the pod gone, wherever others' changes have sent its replacement. A pod that is
 * still there is held. */
static bool falls_short(const struct move *move)
{
    if (move->outcome == OUTCOME_SUPERSEDED || move->outcome == OUTCOME_UNDONE)
        return move->violation->strategy != STRATEGY_DRAIN;
    return outcome_is_miss(move->outcome) || move->outcome == OUTCOME_EVICTED ||
           move->outcome == OUTCOME_RELEASED;
}

bool plan_is_carried_out(const struct plan *plan, bool dry_run)
{
    EACH_POINTER (move, plan->moves)
        if (falls_short(move))
            return false;
    return !plan->ended && !(dry_run ? plan_blocked_count(plan) : plan->held.count);
}
