/* What the parts of one cycle share. It belongs to the main thread. */
#ifndef CONTROLLER_CYCLE_H
#define CONTROLLER_CYCLE_H

#include "context.h"

/* Times are on the steady clock. */
struct cycle {
    struct controller *controller;
    struct policy_set *policies;
    struct arena arena;
    struct usages usages;
    struct planner *planner; /* the live one */
    int64_t deadline_ms;
    int64_t planning_ms; /* spent in the planner so far */
    int64_t progress_ms; /* when progress is next shown */

    struct VEC(struct kube_event) events; /* not yet posted */
    bool events_failed;
    size_t evictions; /* that the server accepted */
    int misses_in_a_row;
};

/* Why the cycle must end now, or NULL. */
const char *cycle_interruption(struct cycle *cycle);

#endif
