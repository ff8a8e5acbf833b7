/* Puts the moves in flight into the view, since the watch may not have shown them yet. */
#ifndef PLAN_RUN_ASSUME_H
#define PLAN_RUN_ASSUME_H

#include "../ledger.h"

/* Unless the view is current, takes in the store's changes and points the attempts at their pods.
 */
void assume_moves(struct view *view, const struct ledger *ledger);
/* The store alone, until the next assume_moves. */
void assume_nothing(struct view *view, const struct ledger *ledger);
/* After the ledger's stuck replacements have been surveyed. */
void assume_stuck_nodes(struct view *view, const struct ledger *ledger);
/* The attempt has begun: its old pod is leaving, and its replacement starting where predicted. */
void assume_started(struct view *view, struct attempt *attempt);

#endif
