/* What is told of each move: to the log, the metrics, the state, the logbook and Events. */
#ifndef CONTROLLER_JOURNAL_H
#define CONTROLLER_JOURNAL_H

#include "cycle.h"

/* What an eviction says of its cause. */
const char *journal_reason(struct cycle *cycle, const struct move *move);

/* A run may die before it can tell whether a replacement was created. So before the cycle's first
 * move in a namespace, the stored state says that one is awaited. */
bool journal_must_write_ahead(const struct cycle *cycle, const struct move *move);
void journal_write_ahead(struct cycle *cycle, const struct move *move);
/* The move that was last written ahead has taken no pod, so no replacement is awaited. */
void journal_take_back(struct cycle *cycle, const struct move *move);

/* The pod was evicted or released. `doubt` is why that is not known for sure, or NULL. */
void journal_started(struct cycle *cycle, const struct move *move, const char *doubt);
void journal_taken_up(const struct move *move);
/* For a surge, that comes later. */
void journal_evicted(struct cycle *cycle, const struct move *move, const char *doubt);
void journal_evacuating(struct cycle *cycle, const struct move *move);
/* A real eviction was refused. */
void journal_refused(struct cycle *cycle, const struct move *move, const char *message);
/* Something before it was. */
void journal_held(const struct move *move, const char *message);
/* A move has its outcome, or the cycle is over without one. */
void journal_settled(struct cycle *cycle, const struct move *move);
void journal_simulated(struct cycle *cycle, const struct move *move);
void journal_in_flight(struct cycle *cycle, struct moves in_flight);
void journal_stuck(struct cycle *cycle, const struct planner *planner);
/* The cycle makes no more moves. `in_flight` are those that have no outcome. */
void journal_close(struct cycle *cycle, struct moves in_flight);
/* Saves the state and the logbook, and posts the Events. Failing at any is only worth a warning. */
void journal_flush(struct cycle *cycle);

#endif
