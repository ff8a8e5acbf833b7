/* What is told of each move. Each function writes the log, the metrics and the history, and queues
 * Events. */
#ifndef CONTROLLER_JOURNAL_H
#define CONTROLLER_JOURNAL_H

#include "cycle.h"

/* `doubt` is why it is not known whether the pod is going, or NULL. */
void journal_evicted(struct cycle *cycle, const struct move *move, const char *doubt);
void journal_refused(struct cycle *cycle, const struct move *move, const char *message);
/* An evicted pod's move has its outcome, or the cycle is over without one. */
void journal_settled(struct cycle *cycle, const struct move *move);
void journal_simulated(struct cycle *cycle, const struct move *move);
/* Saves the history and posts the Events. Failing at either is only worth a warning. */
void journal_flush(struct cycle *cycle);

#endif
