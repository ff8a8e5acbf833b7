/* How long a replacement must stay Ready before it is believed, and the watch that is kept on it
 * afterwards. */
#ifndef PLAN_RUN_PROOF_H
#define PLAN_RUN_PROOF_H

#include "../ledger.h"
#include "../view.h"

/* Before its step has landed, or its surge evicts the old pod. */
int64_t proof_ms(const struct view *view, const struct ledger *ledger,
                 const struct attempt *attempt);
/* Ends the probation of a workload's first replacement, which may be NULL, once it has lasted or
 * fallen. */
void proof_follow_probation(const struct view *view, struct ledger *ledger, struct attempt *attempt,
                            const struct pod *replacement);
/* Appends the moves that had landed, and whose replacement has now crashed, to `settled`, which
 * grows on the heap. */
void proof_watch_landed(const struct view *view, struct ledger *ledger, struct moves *settled);

#endif
