/* Whether a pod's replacement can be started beside it. The policy's say is not asked here. */
#ifndef PLAN_JUDGE_CHECKS_SURGE_H
#define PLAN_JUDGE_CHECKS_SURGE_H

#include "../../ledger.h"
#include "../../view.h"

struct hold check_surge(const struct view *view, const struct ledger *ledger, struct intent intent);
/* Holds any pod of a ReplicaSet that has a released pod which no step in flight accounts for. */
struct hold check_foreign_surge(const struct view *view, const struct ledger *ledger,
                                struct intent intent);

/* What a pod is once released: without its owner, and without the label that ties it to it. */
struct pod pod_as_released(const struct pod *pod, struct pool *pool);

/* Whether the pod's node is being removed, and a surge can take it off in time. */
bool surge_outruns_removal(const struct view *view, const struct pod_info *pod);

#endif
