/* The writes that steps in flight need after their first, and what an executor's answer does to
 * them. */
#ifndef PLAN_CHORES_H
#define PLAN_CHORES_H

#include "ledger.h"
#include "view.h"

/* `out` grows on the heap. */
void chores_list(const struct view *view, const struct ledger *ledger, struct chores *out);
void chores_done(struct view *view, struct ledger *ledger, const struct chore *chore,
                 int64_t now_ms);
/* `hold` says why the released pod may not be evicted, or given back. */
void chores_refused(const struct view *view, struct ledger *ledger, const struct chore *chore,
                    struct hold hold, int64_t now_ms);
/* Holds or calls off the surges that are not finished, after what has gone wrong with others. */
void chores_apply_brakes(const struct view *view, struct ledger *ledger);
/* `why` must last as long as the cycle. */
void chores_abandon(struct ledger *ledger, const char *why);

#endif
