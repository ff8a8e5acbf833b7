/* Why a pod does not fit: the nodes that are closed to it, grouped by what closes them. */
#ifndef RESPREAD_OBSTACLES_H
#define RESPREAD_OBSTACLES_H

#include "respread/sched.h"

/* Nodes by the first filter that they fail. Those that are open are under FILTER_NONE. */
struct obstacles {
    size_t counts[FILTER_COUNT];
    int examples[FILTER_COUNT]; /* the first of them, which sched_why can speak of for all */
    size_t kinds;               /* how many of the counts are not 0 */
};

/* For an absent pod. It runs sched_filter, so `nodes` cannot be what that returned. */
struct obstacles obstacles_find(struct sched *sched, const struct pod_info *pod,
                                struct nodes nodes);

/* Nodes of which sched_why says the same. */
struct obstacle_cause {
    const char *text;
    struct VEC(int) nodes; /* in rising order */
};
struct obstacle_causes VEC(struct obstacle_cause);

/* Finer and costlier, since it words a cause for each node. `verdicts` are those of sched_filter.
 * The largest group comes first. */
struct obstacle_causes obstacles_by_cause(struct sched *sched, const struct pod_info *pod,
                                          const enum filter *verdicts, struct arena *arena);

#endif
