/* What the profiles of a namespace's own team allow. They can only hold a pod. */
#ifndef PLAN_JUDGE_CHECKS_TENANT_H
#define PLAN_JUDGE_CHECKS_TENANT_H

#include "../../goal.h"

/* Adds nothing if one of them would move the pod for the goal; or, without one, for any. */
void tenant_ask(const struct view *view, const struct policy *policy, const struct goal *goal,
                const struct pod_info *pod, struct collector *found);

#endif
