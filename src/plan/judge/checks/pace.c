#include "pace.h"

/* A replacement that is placed and merely slow keeps no other workload waiting. */
static bool is_merely_slow(const struct view *view, const struct attempt *attempt)
{
    return attempt_is_slow(attempt, view->now_ms) && !attempt->failing;
}

/* Nor does one that is Ready, unless another has crashed after it was. */
static bool holds_others_up(const struct view *view, const struct ledger *ledger,
                            const struct attempt *attempt)
{
    if (attempt->phase == ATTEMPT_READY)
        return ledger->crashes > 0;
    return (attempt->phase <= ATTEMPT_BOUND && !is_merely_slow(view, attempt)) ||
           attempt->phase == ATTEMPT_UNDOING;
}

/* The mere removal of a pod proves nothing about replacements, and widens waves only for more of
 * the same. */
static bool has_room(const struct view *view, const struct ledger *ledger, bool predicted)
{
    int64_t width = 1 + ledger->landed + (predicted ? 0 : ledger->removed);
    EACH_POINTER (attempt, ledger->in_flight)
        width -= holds_others_up(view, ledger, attempt);
    return width > 0 && !ledger->halted &&
           ledger_unsettled(ledger, NULL, NULL) < view_cluster_policy(view)->max_in_flight;
}

bool pace_has_room(const struct view *view, const struct ledger *ledger)
{
    return has_room(view, ledger, false);
}

/* Until a replacement has been created in a namespace, nothing shows that one can be. */
static bool awaits_first_creation(const struct ledger *ledger, const char *namespace)
{
    EACH_POINTER (attempt, ledger->in_flight)
        if (attempt->predicted && attempt->phase == ATTEMPT_STARTED &&
            attempt->namespace == namespace)
            return ledger_creation(ledger, namespace) == CREATION_UNTRIED;
    return false;
}

/* A surge that is finished too soon can cost a workload its only pod, so each that is proven makes
 * room for just one more. */
static bool has_room_for_surge(const struct view *view, const struct ledger *ledger)
{
    int64_t width = 1 + ledger->surges_landed;
    EACH_POINTER (attempt, ledger->in_flight)
        width -= attempt->method == METHOD_SURGE && !attempt_is_settled(attempt) &&
                 !is_merely_slow(view, attempt);
    return width > 0;
}

bool pace_allows(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    const struct workload *workload = intent.pod->workload;
    bool predicted = intent_needs_landing(intent);
    if (predicted && (ledger_is_on_probation(ledger, workload) ||
                      awaits_first_creation(ledger, workload->namespace)))
        return false;
    if (intent.method == METHOD_SURGE && !has_room_for_surge(view, ledger))
        return false;
    return has_room(view, ledger, predicted) &&
           ledger_unsettled(ledger, workload->namespace, NULL) <
               view_policy(view, intent.pod)->max_in_flight;
}
