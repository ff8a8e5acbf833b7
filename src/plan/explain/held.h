/* Why each pod stays that could serve a goal. It asks the same searches as the planning did. */
#ifndef PLAN_EXPLAIN_HELD_H
#define PLAN_EXPLAIN_HELD_H

#include "../ledger.h"
#include "../record.h"
#include "../search/effort.h"

/* For every goal that the view still has. `used` is by the searches that have run on this view. */
void held_list(struct record *record, struct view *view, const struct ledger *ledger,
               struct effort_used used);

#endif
