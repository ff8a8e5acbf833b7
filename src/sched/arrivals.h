/* The pods that will come before the scheduler. */
#ifndef SCHED_ARRIVALS_H
#define SCHED_ARRIVALS_H

#include "core.h"

/* The pods that are Pending and those that owners have yet to create, but for the `expected`, and
 * for those that cannot come. The list is the sched's. */
struct pod_infos arrivals_gather(struct sched *sched, struct pod_infos expected, int64_t now_ms);

#endif
