/* Rule 5 of the promise: budgets, caps and the workload itself can afford the eviction. */
#ifndef PLAN_JUDGE_CHECKS_AFFORDABLE_H
#define PLAN_JUDGE_CHECKS_AFFORDABLE_H

#include "../../ledger.h"
#include "../../view.h"

struct hold check_budget(const struct view *view, const struct ledger *ledger,
                         struct intent intent);
struct hold check_availability(const struct view *view, const struct ledger *ledger,
                               struct intent intent);
struct hold check_rule_caps(const struct view *view, const struct ledger *ledger,
                            struct intent intent);
struct hold check_caps(const struct view *view, const struct ledger *ledger, struct intent intent);

/* Whether `count` more evictions from the pod's node and namespace would be within the caps. */
struct hold caps_allow(const struct view *view, const struct ledger *ledger,
                       const struct pod_info *pod, int64_t count);

#endif
