/* A violation can vanish because pods were lost. That is no cure. */
#ifndef PLAN_RUN_CURES_H
#define PLAN_RUN_CURES_H

#include "../ledger.h"
#include "../view.h"

/* Takes back `cured` from the violations of each workload that real moves have left less whole than
 * it was, and from those that such moves were made for; and from those of a node that a pod
 * has left without landing. The view must assume nothing. */
void cures_withdraw(const struct view *view, const struct ledger *ledger, struct plan *plan);

#endif
