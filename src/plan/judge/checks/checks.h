/* Whether a pod may go, leaving aside where its replacement would land. Each check is a pure
 * function from the view, the ledger and the move to a hold; checks.c lists them. */
#ifndef PLAN_JUDGE_CHECKS_CHECKS_H
#define PLAN_JUDGE_CHECKS_CHECKS_H

#include "../../ledger.h"
#include "../../view.h"

/* The first hold that will not pass, or else the first that will. */
struct hold checks_run(const struct view *view, const struct ledger *ledger, struct intent intent);
/* Appends each check's hold to `all`, on the heap, up to one that says that no replacement would
 * come: the checks after that assume one. */
void checks_list(const struct view *view, const struct ledger *ledger, struct intent intent,
                 struct holds *all);

#endif
