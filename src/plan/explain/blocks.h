/* All that keeps a held pod where it is, and what to do about it. A search stops at the first hold;
 * this goes on to the other checks and to the landing, so that nobody lifts one block only to meet
 * the next. */
#ifndef PLAN_EXPLAIN_BLOCKS_H
#define PLAN_EXPLAIN_BLOCKS_H

#include "../ledger.h"
#include "../search/known_landings.h"

/* What is shared from one pod to the next. Start from BLOCK_FINDER. */
struct block_finder {
    int64_t work_left; /* in nodes looked at; once it is spent, only first holds are told */
    struct meter spare;
    const struct goal *goal;
    struct known_landings landings; /* for that goal */
};

#define BLOCK_FINDER                                                                               \
    ((struct block_finder){.work_left = 3 * (int64_t)USUAL_WORK, .spare.left = USUAL_WORK})

/* `first` is the hold that the search gave for the candidate. */
struct blocks blocks_find(struct block_finder *finder, const struct view *view,
                          const struct ledger *ledger, const struct goal *goal,
                          const struct candidate *candidate, struct hold first);

#endif
