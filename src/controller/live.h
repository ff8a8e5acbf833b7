/* The live executor: observe, make a wave's moves, wait, and again. */
#ifndef CONTROLLER_LIVE_H
#define CONTROLLER_LIVE_H

#include "cycle.h"

/* Evicts wave after wave until nothing is awaited. `ended` is why it stopped short, or NULL. */
MUST_CHECK bool live_execute(struct cycle *cycle, const char **ended, struct error *error);

#endif
