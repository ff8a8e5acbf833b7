/* The writes that moves in flight need after their first, and what an executor's reply does to
 * them. */
#ifndef PLAN_RUN_WRITES_H
#define PLAN_RUN_WRITES_H

#include "../ledger.h"
#include "respread/runner.h"

/* Asks for each that is due, and adds to `acts` those that changed anything. False after trouble;
 * what was not answered falls due again. */
MUST_CHECK bool writes_make_due(struct view *view, struct ledger *ledger, struct executor *executor,
                                size_t *acts, struct error *error);
/* Has every taint lifted and every surge undone. Returns whether there is any. `why` must last as
 * long as the cycle. */
bool writes_abandon(struct ledger *ledger, const char *why);
/* Calls off, or keeps waiting, the surges that the brakes forbid to finish. */
void writes_apply_brakes(const struct view *view, struct ledger *ledger);

struct hold hold_for_reply(const struct view *view, enum reply reply, const char *message);

static inline void executor_tell(struct executor *executor, enum news news, const struct move *move,
                                 const char *detail)
{
    if (executor->tell)
        executor->tell(executor, news, move, detail);
}

#endif
