/* EvictionsInBackground: pods whose eviction began a migration before this cycle. */
#ifndef PLAN_EVACUATIONS_H
#define PLAN_EVACUATIONS_H

#include "ledger.h"
#include "view.h"

/* Counts each against the caps and holds it, if the feature gate is open. */
void evacuations_count(const struct view *view, struct ledger *ledger);

#endif
