/* Rule 1 of the promise: the policy selects the pod, and no protection covers it. */
#ifndef PLAN_JUDGE_CHECKS_ALLOWED_H
#define PLAN_JUDGE_CHECKS_ALLOWED_H

#include "../../ledger.h"
#include "../../view.h"

/* An order may name a pod that is on its way out already. */
struct hold check_departure(const struct view *view, const struct ledger *ledger,
                            struct intent intent);
struct hold check_newcomer(const struct view *view, const struct ledger *ledger,
                           struct intent intent);
struct hold check_protections(const struct view *view, const struct ledger *ledger,
                              struct intent intent);
struct hold check_node_count(const struct view *view, const struct ledger *ledger,
                             struct intent intent);

/* The first protection that covers the pod under `policy`. If `all` is not NULL, each is appended
 * to it, on the heap. With a NULL `goal`, every profile of the policy is asked. */
struct hold protections_find(const struct view *view, const struct policy *policy,
                             const struct goal *goal, const struct pod_info *pod,
                             struct holds *all);

#endif
