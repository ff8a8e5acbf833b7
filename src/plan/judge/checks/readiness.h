/* Downtime that a surge cannot prevent. Without a readiness probe a pod is Ready as soon as it
 * runs, so its Service sends it requests before it listens. */
#ifndef PLAN_JUDGE_CHECKS_READINESS_H
#define PLAN_JUDGE_CHECKS_READINESS_H

#include "../../ledger.h"
#include "../../view.h"

/* Holds a last Ready replica of that kind, unless it breaks a hard rule or is due for a restart. */
struct hold check_readiness(const struct view *view, const struct ledger *ledger,
                            struct intent intent);
/* What surging the pod risks, as an interned sentence without its full stop; or NULL. Ask before
 * the step is made on the view. */
const char *readiness_risk(const struct view *view, const struct pod_info *pod);

#endif
