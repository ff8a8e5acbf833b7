/* Which pods keep another from a node, and which of them may be asked to give way. */
#ifndef PLAN_SEARCH_IN_THE_WAY_H
#define PLAN_SEARCH_IN_THE_WAY_H

#include "search.h"

/* The filters that moving other pods can satisfy. */
#define FILTERS_OTHERS_DECIDE (FILTERS_FOR_ROOM | 1U << FILTER_SPREAD | 1U << FILTER_POD_AFFINITY)

/* Appends the live pods whose leaving could help `pod` past the filter that it fails on the node.
 * `out` grows on the heap. */
void in_the_way_list(const struct view *view, const struct pod_info *pod, int node,
                     enum filter filter, struct pod_infos *out);

/* Whether it has a claim, or attaches a volume under a limit. */
bool pod_has_volumes(struct sched *sched, const struct pod_info *pod);

/* Why `pod` may not be moved for the sake of `served`, wherever it would land. */
struct hold in_the_way_may_move(const struct request *request, const struct pod_info *served,
                                struct pod_info *pod);

#endif
