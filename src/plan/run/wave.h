/* Begins moves: the first step of each command that the agenda offers, for as long as it has one.
 */
#ifndef PLAN_RUN_WAVE_H
#define PLAN_RUN_WAVE_H

#include "planner.h"

/* Adds to `acts` each move that it asked for. False after trouble. */
MUST_CHECK bool wave_make(struct planner *planner, struct executor *executor, size_t *acts,
                          struct error *error);
/* Takes the first of the offer's attempts into flight, with its move, and keeps the others as the
 * steps that are left. */
NEVER_NULL struct attempt *wave_launch(struct planner *planner, struct offer *offer,
                                       enum outcome outcome, int64_t now_ms);
/* After an empty wave: whether waiting could still bring an outcome or another move. */
bool wave_is_awaited(const struct planner *planner);

#endif
