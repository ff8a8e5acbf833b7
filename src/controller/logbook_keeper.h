/* Writes a cycle into the logbook's ConfigMap. Failing at that is only worth a warning. */
#ifndef CONTROLLER_LOGBOOK_KEEPER_H
#define CONTROLLER_LOGBOOK_KEEPER_H

#include "cycle.h"

/* A move has begun, or has come further. The planner must outlive the cycle's last write. */
void logbook_note(struct cycle *cycle, const struct move *move);
/* Stores the moves so far, every few seconds at most, in case the process dies. */
void logbook_save(struct cycle *cycle);
/* Stores the finished cycle and, unless it is an order, that it has run. Either plan may be NULL,
 * and so may `failure`. */
void logbook_close(struct cycle *cycle, const struct plan *made, const struct plan *simulated,
                   const struct error *failure);

#endif
