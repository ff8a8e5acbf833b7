/* The one way to a write on a pod or a node, with the checks that come before each. */
#ifndef CONTROLLER_GATE_H
#define CONTROLLER_GATE_H

#include "cycle.h"

/* Makes each move of a wave that has begun, and tells the planner what became of it. False, with
 * the cause, if the wave had to be cut short: the plan may no longer hold. */
MUST_CHECK bool gate_pass_wave(struct cycle *cycle, size_t *proposed, struct error *error);

#endif
