/* Dynamic resource allocation, as far as it can be followed without an allocator: a claim that the
 * pod names stays allocated, and where it is, while another pod uses it. */
#ifndef SCHED_DEVICES_H
#define SCHED_DEVICES_H

#include "core.h"

/* Why the devices of the pod would have to be allocated anew, or NULL. */
const char *devices_unpredictable(struct sched *sched, const struct pod_info *info);

#endif
