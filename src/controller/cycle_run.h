/* One cycle from end to end: which plans it makes, with which executor, and its report. */
#ifndef CONTROLLER_CYCLE_RUN_H
#define CONTROLLER_CYCLE_RUN_H

#include "context.h"

/* Writes the report even when it then fails, if there is anything to report. */
MUST_CHECK bool cycle_run(struct controller *controller, struct error *error);

#endif
