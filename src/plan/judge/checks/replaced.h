/* Rule 2 of the promise: a live owner will create a replacement, and one that can be predicted. */
#ifndef PLAN_JUDGE_CHECKS_REPLACED_H
#define PLAN_JUDGE_CHECKS_REPLACED_H

#include "../../ledger.h"
#include "../../view.h"

struct hold check_owner(const struct view *view, const struct ledger *ledger, struct intent intent);
struct hold check_template(const struct view *view, const struct ledger *ledger,
                           struct intent intent);

bool workload_is_rolling_out(const struct view *view, const struct workload *workload);
/* Whether a Job's podFailurePolicy keeps an eviction from counting as a failure. NULL does not. */
bool job_forgives_disruption(const struct owner *job);

#endif
