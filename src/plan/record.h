/* The plan as reports show it: violations with their counts, moves, and what is held. */
#ifndef PLAN_RECORD_H
#define PLAN_RECORD_H

#include "attempt.h"

struct record {
    struct plan plan;
    struct arena *arena;
    struct map findings; /* by strategy, namespace, workload and title */
    struct map listed;   /* what the plan says is held */
};

struct record record_new(struct arena *arena);
/* The goal's violation, which is the same in every view. It is added if it is new. */
NEVER_NULL struct violation *record_violation(struct record *record, const struct view *view,
                                              const struct goal *goal);
/* All that is known of a move before it is made. It is not added to the plan. */
NEVER_NULL struct move *record_move(struct record *record, const struct view *view,
                                    const struct goal *goal, const struct attempt *attempt);
/* Lists where the replacement may land. */
void record_destinations(const struct view *view, struct move *move,
                         const struct prediction *prediction);
/* "a=3 b=3 c=0" */
const char *record_counts(const struct view *view, const struct spread *spread);
void record_held(struct record *record, const struct goal *goal, const struct pod_info *pod,
                 const struct blocks *blocks);
void record_warning(struct record *record, const char *warning);
/* Takes every violation's last counts from the view, and notes which are gone. */
void record_outcomes(struct record *record, struct view *view);
/* Puts everything in order, and counts the waves. */
void record_close(struct record *record);
/* Adds the plan of another scope to one that is closed. */
void record_merge(struct record *record, const struct plan *other);

#endif
