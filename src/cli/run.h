/* Runs the controller, for a policy or for an order. */
#ifndef RESPREAD_CLI_RUN_H
#define RESPREAD_CLI_RUN_H

#include "cli.h"
#include "respread/controller.h"

/* Whether someone is watching the log, on a terminal that can show progress. */
bool run_is_watched(const struct options *options);
/* Loads what `inputs` lacks, and gives the exit code. `order` is zeroed for none. */
int run_controller(const struct options *options, struct inputs *inputs, struct order_source order);

#endif
