/* The protections of descheduler's DefaultEvictor. */
#ifndef PLAN_JUDGE_CHECKS_EVICTOR_H
#define PLAN_JUDGE_CHECKS_EVICTOR_H

#include "../../hold.h"
#include "../../view.h"

void evictor_ask(const struct view *view, const struct policy *policy,
                 const struct evictor *evictor, const struct pod_info *pod,
                 struct collector *found);
/* Fails if the policy names a PriorityClass that cannot serve as a threshold. */
MUST_CHECK bool evictor_validate(const struct store *store, const struct policy *policy,
                                 struct error *error);

#endif
