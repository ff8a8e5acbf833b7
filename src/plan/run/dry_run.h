/* The executor of a dry run. It writes nothing, and its cluster's controllers, scheduler and
 * kubelets do at once what was predicted: on the view itself, so that the store is never copied. */
#ifndef PLAN_RUN_DRY_RUN_H
#define PLAN_RUN_DRY_RUN_H

#include "../ledger.h"
#include "respread/runner.h"

struct dry_executor {
    struct executor executor;
    int64_t now_ms;
};

struct dry_executor dry_executor_new(int64_t now_ms);
/* In place of the tracker: every replacement in flight turns Ready, and every old pod is gone. No
 * move gets an outcome, since none was made. */
void dry_run_follow(struct view *view, struct ledger *ledger, struct moves *settled);

#endif
