/* The cluster of a dry run. Its controllers, scheduler and kubelets do at once what was predicted,
 * and on the view itself, so that the store is never copied. */
#ifndef PLAN_SIMULATED_H
#define PLAN_SIMULATED_H

#include "ledger.h"
#include "view.h"

/* Every replacement in flight turns Ready, and every old pod is gone. */
void simulated_finish_steps(struct view *view, struct ledger *ledger);

#endif
