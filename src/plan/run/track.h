/* Follows the moves in flight through their phases, from what the store shows. */
#ifndef PLAN_RUN_TRACK_H
#define PLAN_RUN_TRACK_H

#include "../ledger.h"
#include "../view.h"

/* Appends the moves that have reached their outcome to `settled`, which grows on the heap. */
void track_moves(struct view *view, struct ledger *ledger, struct moves *settled);

#endif
