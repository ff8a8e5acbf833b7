/* Part of rule 2: the namespace's LimitRanges admit the replacement. They are checked only when a
 * pod is created, so one that is newer than the running pod may refuse its like. */
#ifndef PLAN_JUDGE_CHECKS_LIMIT_RANGES_H
#define PLAN_JUDGE_CHECKS_LIMIT_RANGES_H

#include "../../ledger.h"
#include "../../view.h"

struct hold check_limit_ranges(const struct view *view, const struct ledger *ledger,
                               struct intent intent);

#endif
