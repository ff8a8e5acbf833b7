/* The pods that will come before the scheduler. */
#ifndef SCHED_ARRIVALS_H
#define SCHED_ARRIVALS_H

#include "core.h"

/* Appends to `out`, which grows on the heap, the pods that are Pending and those that owners have
 * yet to create, but for the `expected`. */
void arrivals_gather(struct sched *sched, struct pod_infos expected, struct pod_infos *out);

#endif
