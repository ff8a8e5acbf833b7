/* The replacements of respread's moves that have failed or are overdue, and are still not Ready.
 * They outlast the cycle that made them, so the brake that counts them does too. */
#ifndef PLAN_RUN_STUCK_H
#define PLAN_RUN_STUCK_H

#include "../ledger.h"
#include "../view.h"

/* Finds the replacements of earlier cycles in the view, by the history. Once for a cycle. */
void stuck_recall(const struct view *view, struct ledger *ledger);
/* Brings ledger->stuck up to date with the store. */
void stuck_survey(const struct view *view, struct ledger *ledger);

#endif
