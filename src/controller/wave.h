/* Carries out what the planner proposes, and tells it what became of each thing. */
#ifndef CONTROLLER_WAVE_H
#define CONTROLLER_WAVE_H

#include "cycle.h"

/* Makes each move of a wave that has begun, and adds them to `acts`. False, with the cause, if the
 * wave had to be cut short: the plan may no longer hold. */
MUST_CHECK bool wave_make_moves(struct cycle *cycle, size_t *acts, struct error *error);
/* The same for the writes that moves in flight need. One that fails does not stop the rest. */
MUST_CHECK bool wave_do_chores(struct cycle *cycle, size_t *acts, struct error *error);
/* Moves the deadlines of the taints that are still needed. */
void wave_renew_steering(struct cycle *cycle);

#endif
