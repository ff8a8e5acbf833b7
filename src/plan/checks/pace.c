#include "pace.h"

#include "respread/clock.h"

/* With the time between two looks at the cluster, that is half a minute at most. */
#define SLOW_MS (25 * SECOND_MS)

/* A replacement that is Ready, or that is placed and merely slow, keeps no other workload waiting.
 */
static bool holds_others_up(const struct view *view, const struct step *step)
{
    if (step->phase == STEP_BOUND)
        return step->failing || view->now_ms - step->move->started_ms < SLOW_MS;
    return step->phase < STEP_BOUND || step->phase == STEP_UNDOING;
}

/* The mere removal of a pod proves nothing about replacements, and widens waves only for more of
 * the same. */
static bool has_room(const struct view *view, const struct ledger *ledger, bool predicted)
{
    int64_t width = 1 + ledger->landed + (predicted ? 0 : ledger->removed);
    EACH_POINTER (step, ledger->in_flight)
        width -= holds_others_up(view, step);
    return width > 0 &&
           ledger_unsettled(ledger, NULL, NULL) < view_cluster_policy(view)->max_in_flight;
}

bool pace_has_room(const struct view *view, const struct ledger *ledger)
{
    return has_room(view, ledger, false);
}

/* Until a replacement has been created in a namespace, nothing shows that one can be. */
static bool awaits_first_creation(const struct ledger *ledger, const char *namespace)
{
    EACH_POINTER (step, ledger->in_flight)
        if (step->predicted && step->phase == STEP_STARTED && step->namespace == namespace)
            return ledger_creation(ledger, namespace) == CREATION_UNTRIED;
    return false;
}

bool pace_allows(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    const struct workload *workload = intent.pod->workload;
    bool predicted = intent_needs_landing(intent);
    if (predicted && (ledger_is_on_probation(ledger, workload) ||
                      awaits_first_creation(ledger, workload->namespace)))
        return false;
    return has_room(view, ledger, predicted) &&
           ledger_unsettled(ledger, workload->namespace, NULL) <
               view_policy(view, intent.pod)->max_in_flight;
}
