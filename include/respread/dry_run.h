/* The executor of a dry run: it makes every move that the planner proposes, on a simulated cluster
 * in which each goes as predicted. */
#ifndef RESPREAD_DRY_RUN_H
#define RESPREAD_DRY_RUN_H

#include "respread/plan.h"

/* Until the planner has nothing more to propose, or its `proceed` stops it. */
void dry_run_execute(struct planner *planner, int64_t now_ms);

#endif
