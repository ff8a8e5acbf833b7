/* The last look at a replacement that waits at respread's scheduling gate. It is the real pod, as
 * admission has made it, and the cluster may have changed since its move was planned. */
#ifndef PLAN_RUN_GATED_H
#define PLAN_RUN_GATED_H

#include "../ledger.h"

/* Whether the attempt's replacement is at the gate, and has yet to be given its node. */
bool gated_awaits_node(const struct store *store, const struct attempt *attempt);
/* The planned node, if the replacement can run there. Otherwise another of the good ones, or else
 * any that is fit, so that the scheduler is not left to pick one that is not. NULL if none is. */
const char *gated_choose_node(struct view *view, const struct ledger *ledger,
                              const struct attempt *attempt);
/* Notes that the replacement was sent there. */
void gated_see_nominated(struct view *view, struct attempt *attempt, const char *node);

#endif
