/* What keeps a pod from an order, in place of a policy's protections: that it is no pod to be
 * moved, or that moving it does harm to which the person has not agreed. */
#ifndef PLAN_JUDGE_CHECKS_CONSENT_H
#define PLAN_JUDGE_CHECKS_CONSENT_H

#include "../../goal.h"

void consent_ask(const struct view *view, const struct goal *goal, const struct pod_info *pod,
                 struct collector *found);
/* What it takes to move the pod as it is now, downtime aside: a mask of enum consent. */
unsigned consent_needed(const struct view *view, const struct pod_info *pod);

/* With both of these, a drain evicts a pod whatever becomes of its replacement. */
#define CONSENTS_TO_FORCE_OUT (CONSENT_FORCE | CONSENT_DOWNTIME)
/* Whether the hold is only about what would become of it. */
bool consent_lifts(struct hold hold);

#endif
