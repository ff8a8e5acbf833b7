/* Pods whose eviction began a migration or a restart before this cycle. */
#ifndef PLAN_RUN_EVACUATIONS_H
#define PLAN_RUN_EVACUATIONS_H

#include "../ledger.h"
#include "../view.h"

/* Counts each against the caps and holds it. Those that others asked for are known only
 * under EvictionsInBackground. */
void evacuations_count(const struct view *view, struct ledger *ledger);

#endif
