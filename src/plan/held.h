/* Why pods stay, for reports: it asks the same searches as the planning did. */
#ifndef PLAN_HELD_H
#define PLAN_HELD_H

#include "ledger.h"
#include "record.h"

/* Lists every pod that could help with a problem which the view still has. */
void held_list(struct record *record, struct view *view, const struct ledger *ledger);
/* What becomes of one pod, as the first move of a cycle. */
struct pod_verdict held_verdict(struct record *record, struct view *view,
                                const struct ledger *ledger, const struct pod *pod);

/* The problem of the highest rank for which the pod could surge now, or NULL. Makes its step, which
 * the caller frees. */
const struct problem *held_find_surge(struct view *view, const struct ledger *ledger,
                                      const struct pod_info *pod, struct step *step);

#endif
