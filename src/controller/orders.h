/* What a cycle does for a person's order, beyond running the planner. */
#ifndef CONTROLLER_ORDERS_H
#define CONTROLLER_ORDERS_H

#include "cycle.h"

/* Fills cycle->assignment. */
MUST_CHECK bool orders_read(struct cycle *cycle, struct error *error);

/* Has the cycle's policies surge and steer as far as the caller and the cluster can. */
MUST_CHECK bool orders_fit_policies(struct cycle *cycle, struct error *error);

/* Shows the order's nodes as cordoned in the store. Returns them as they were, for store_put. */
struct objects orders_assume_cordons(struct cycle *cycle);
/* For the plan of such a dry run: NULL if the order may begin, or else the plan of its refusal,
 * which has no moves. */
const struct plan *orders_refusal(struct cycle *cycle, const struct plan *rehearsed);
/* Cordons the nodes, and waits until the store shows it. */
MUST_CHECK bool orders_cordon(struct cycle *cycle, struct error *error);

#endif
