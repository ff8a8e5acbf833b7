/* What stops moves that the promise would allow: a pause, an outage, and what went wrong before. */
#ifndef PLAN_CHECKS_BRAKES_H
#define PLAN_CHECKS_BRAKES_H

#include "../ledger.h"
#include "../view.h"

struct hold check_refusals(const struct view *view, const struct ledger *ledger,
                           struct intent intent);
struct hold check_pause(const struct view *view, const struct ledger *ledger, struct intent intent);
struct hold check_outage(const struct view *view, const struct ledger *ledger,
                         struct intent intent);
struct hold check_creation(const struct view *view, const struct ledger *ledger,
                           struct intent intent);
struct hold check_quiet_time(const struct view *view, const struct ledger *ledger,
                             struct intent intent);
struct hold check_history(const struct view *view, const struct ledger *ledger,
                          struct intent intent);
struct hold check_overdue_replacement(const struct view *view, const struct ledger *ledger,
                                      struct intent intent);

/* A pause, or a window that is closed. */
struct hold brakes_stop(const struct view *view, const char *namespace);

#endif
