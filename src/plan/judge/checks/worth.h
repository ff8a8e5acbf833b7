/* A service is taken down for its node's load only where that is worth it. */
#ifndef PLAN_JUDGE_CHECKS_WORTH_H
#define PLAN_JUDGE_CHECKS_WORTH_H

#include "../../ledger.h"
#include "../../view.h"

/* Holds a last Ready replica if the node would stay over its target with all such pods gone, and a
 * cheaper pod, which must then go anyway, is still there. */
struct hold check_worth(const struct view *view, const struct ledger *ledger, struct intent intent);

#endif
