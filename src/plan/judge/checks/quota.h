/* Part of rule 2: the namespace's ResourceQuotas admit the replacement. A terminating pod still
 * counts against a quota, so a ReplicaSet's replacement needs room beside the pod it replaces. */
#ifndef PLAN_JUDGE_CHECKS_QUOTA_H
#define PLAN_JUDGE_CHECKS_QUOTA_H

#include "../../ledger.h"
#include "../../view.h"

struct hold check_quotas(const struct view *view, const struct ledger *ledger,
                         struct intent intent);

#endif
