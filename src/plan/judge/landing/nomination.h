/* Chooses the one node that a replacement is nominated for. The scheduler then runs its filters on
 * that node alone, so neither its scores nor its sampling matter. */
#ifndef PLAN_JUDGE_LANDING_NOMINATION_H
#define PLAN_JUDGE_LANDING_NOMINATION_H

#include "trial.h"

/* For a trial whose nodes have just been sorted. Of the good ones it takes the best for the goal,
 * then for the pod's own preferences, then the least loaded; but a step that was planned before
 * keeps its node while that is good. `earlier` is a bitset of those that were good at the other
 * moments when the replacement may come, or NULL. */
struct hold nomination_choose(const struct trial *trial, const uint64_t *earlier);
/* The last two of those choices alone, for a pod that is absent; NO_NODE among no nodes. It
 * overwrites `nodes`. */
int nomination_prefer(const struct view *view, const struct pod_info *pod, struct nodes nodes);
void nomination_name(struct prediction *prediction, int node, const struct node_names *nodes);

#endif
