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

static bool is_within_limit(const struct view *view, const struct ledger *ledger)
{
    return !ledger->halted &&
           ledger_unsettled(ledger, NULL, NULL) < view_cluster_policy(view)->max_in_flight;
}

/* The mere removal of a pod proves nothing about replacements, and widens waves only for more of
 * the same. */
static bool has_room(const struct view *view, const struct ledger *ledger, bool predicted)
{
    int64_t width = 1 + ledger->landed + (predicted ? 0 : ledger->removed);
    EACH_POINTER (attempt, ledger->in_flight)
        width -= holds_others_up(view, ledger, attempt);
    return width > 0;
}

bool pace_has_room(const struct view *view, const struct ledger *ledger)
{
    bool draining = false;
    EACH_POINTER (attempt, ledger->in_flight)
        draining |= attempt->for_drain;
    return (draining || has_room(view, ledger, false)) && is_within_limit(view, ledger);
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
                 !is_merely_slow(view, attempt) &&
                 !(attempt->phase == ATTEMPT_READY && attempt->has_lasted);
    return width > 0;
}

/* Until some replacement has stayed Ready for a while, every one may yet crash. */
static bool has_room_on_probation(const struct ledger *ledger)
{
    enum {
        MOST_UNTRIED = 3
    };
    int untried = 0;
    EACH_POINTER (attempt, ledger->in_flight)
        untried += attempt->on_probation && attempt->phase >= ATTEMPT_READY;
    return ledger->any_lasted || untried < MOST_UNTRIED;
}

static bool suits_cycle(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    bool predicted = intent_needs_landing(intent);
    if (predicted && intent.goal->necessity != NECESSITY_ORDER && !has_room_on_probation(ledger))
        return false;
    if (predicted && awaits_first_creation(ledger, intent.pod->workload->namespace))
        return false;
    return (intent.method != METHOD_SURGE || has_room_for_surge(view, ledger)) &&
           has_room(view, ledger, predicted);
}

/* An operator may spread one system over several workloads, and can spare only one pod of it. */
static bool suits_drain(const struct ledger *ledger, struct intent intent)
{
    const struct owner_reference *ours = operator_of(intent.pod);
    if (!ours || intent.method != METHOD_EVICT)
        return true;
    EACH_POINTER (attempt, ledger->in_flight) {
        const struct owner_reference *theirs =
            pod_operator(attempt->pod, baseline_top_owner(&attempt->baseline));
        if (!attempt_is_settled(attempt) && attempt->method == METHOD_EVICT && theirs &&
            attempt->namespace == intent.pod->workload->namespace &&
            text_eq(theirs->kind, ours->kind) && text_eq(theirs->name, ours->name))
            return false;
    }
    return true;
}

bool pace_allows(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    const struct workload *workload = intent.pod->workload;
    if (intent_needs_landing(intent) && ledger_is_on_probation(ledger, workload))
        return false;
    return (intent.goal->for_drain ? suits_drain(ledger, intent)
                                   : suits_cycle(view, ledger, intent)) &&
           is_within_limit(view, ledger) &&
           ledger_unsettled(ledger, workload->namespace, NULL) <
               view_policy(view, intent.pod)->max_in_flight;
}
