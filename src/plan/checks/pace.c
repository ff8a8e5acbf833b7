#include "pace.h"

/* The mere removal of a pod proves nothing about replacements, and widens waves only for more of
 * the same. */
static bool has_room(const struct view *view, const struct ledger *ledger, bool predicted)
{
    int64_t width = 1 + ledger->landed + (predicted ? 0 : ledger->removed);
    return ledger_unsettled(ledger, NULL, NULL) <
           MIN(width, view_cluster_policy(view)->max_in_flight);
}

bool pace_has_room(const struct view *view, const struct ledger *ledger)
{
    return has_room(view, ledger, false);
}

bool pace_allows(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    return has_room(view, ledger, intent_needs_landing(intent)) &&
           ledger_unsettled(ledger, intent.pod->workload->namespace, NULL) <
               view_policy(view, intent.pod)->max_in_flight;
}
