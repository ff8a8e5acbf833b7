/* Asks the API server, as dry runs, whether a move would go through. */
#ifndef CONTROLLER_PREFLIGHT_H
#define CONTROLLER_PREFLIGHT_H

#include "gate.h"

/* REPLY_DONE if the move may begin. If it has the replacement as admitted, the runner is to hear of
 * that first, and then ask again. */
struct start preflight(struct gate *gate, const struct move *move, struct error *why);
/* The same for a step that is to follow others, so that they are not made in vain. Its marks are
 * tried too. */
struct start preflight_later_step(struct gate *gate, const struct move *move, struct error *why);

#endif
