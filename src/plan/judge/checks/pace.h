/* How many steps may be in flight at once. The first wave is one move, and each success widens the
 * next. Each namespace and each workload starts with one move too, and so do surges. A drain's
 * moves go side by side from the start, since someone is waiting for the node. */
#ifndef PLAN_JUDGE_CHECKS_PACE_H
#define PLAN_JUDGE_CHECKS_PACE_H

#include "../../ledger.h"
#include "../../view.h"

/* Whether any further step could be. */
bool pace_has_room(const struct view *view, const struct ledger *ledger);
bool pace_allows(const struct view *view, const struct ledger *ledger, struct intent intent);

#endif
