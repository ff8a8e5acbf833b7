/* What becomes of one pod, as the first move of a cycle. `explain` and the audit ask here. */
#ifndef PLAN_EXPLAIN_VERDICT_H
#define PLAN_EXPLAIN_VERDICT_H

#include "../ledger.h"
#include "../record.h"

struct pod_verdict verdict_for(struct record *record, struct view *view,
                               const struct ledger *ledger, const struct pod *pod);

#endif
