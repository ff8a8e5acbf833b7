/* The long-lived loop: when to run a cycle, and what to do between two. */
#ifndef CONTROLLER_SERVICE_H
#define CONTROLLER_SERVICE_H

#include "context.h"

/* Runs until a signal; a cycle that fails is logged, and the next one tries again. */
MUST_CHECK bool service_run(struct controller *controller, struct error *error);

#endif
