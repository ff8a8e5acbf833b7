/* To move the pod that it runs in ends respread's cycle, so that pod goes last and alone. */
#ifndef PLAN_JUDGE_CHECKS_OWN_POD_H
#define PLAN_JUDGE_CHECKS_OWN_POD_H

#include "../../ledger.h"
#include "../../view.h"

bool is_own_pod(const struct view *view, const struct pod *pod);
/* Whether it is among the pods that might go for one of the view's problems. */
bool own_pod_is_wanted(const struct view *view);
struct hold check_own_pod(const struct view *view, const struct ledger *ledger,
                          struct intent intent);

#endif
