/* What keeps a pod from an order, in place of a policy's protections: that it is no pod to be
 * moved, or that moving it does harm to which the person has not agreed. */
#ifndef PLAN_JUDGE_CHECKS_CONSENT_H
#define PLAN_JUDGE_CHECKS_CONSENT_H

#include "../../goal.h"

/* `consents` is a mask of enum consent. */
void consent_ask(const struct view *view, unsigned consents, const struct pod_info *pod,
                 struct collector *found);

#endif
