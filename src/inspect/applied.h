/* Turns the outcome of a simulation into objects, so that a store shows the cluster as it would be
 * once the manifests are applied and their pods have started. */
#ifndef INSPECT_APPLIED_H
#define INSPECT_APPLIED_H

#include "incoming.h"

/* The sched is only to be freed afterwards. */
void applied_write(struct sched *sched, struct incomings workloads, const struct what_if *what_if);

#endif
