/* What stops moves that the promise would allow: a pause, an outage, and what went wrong before. */
#ifndef PLAN_JUDGE_CHECKS_BRAKES_H
#define PLAN_JUDGE_CHECKS_BRAKES_H

#include "../../ledger.h"
#include "../../view.h"

struct hold check_refusals(const struct view *view, const struct ledger *ledger,
                           struct intent intent);
struct hold check_pause(const struct view *view, const struct ledger *ledger, struct intent intent);
struct hold check_outage(const struct view *view, const struct ledger *ledger,
                         struct intent intent);
struct hold check_stuck_replacements(const struct view *view, const struct ledger *ledger,
                                     struct intent intent);
struct hold check_creation(const struct view *view, const struct ledger *ledger,
                           struct intent intent);
struct hold check_quiet_time(const struct view *view, const struct ledger *ledger,
                             struct intent intent);
struct hold check_history(const struct view *view, const struct ledger *ledger,
                          struct intent intent);
struct hold check_misses(const struct view *view, const struct ledger *ledger,
                         struct intent intent);
struct hold check_overdue_replacement(const struct view *view, const struct ledger *ledger,
                                      struct intent intent);

/* A pause, or a window that is closed. A drain does not wait for one to open. */
struct hold brakes_stop(const struct view *view, const char *namespace, bool for_drain);
/* What holds every sound pod while too many replacements are stuck. */
struct hold brakes_stuck(const struct ledger *ledger);
/* The names of the nodes on which a replacement has failed, or two are overdue, and that have
 * started no pod since. It reads every pod for each such node, so keep the answer. */
struct texts brakes_stuck_nodes(const struct view *view, const struct ledger *ledger,
                                struct arena *arena);

#endif
