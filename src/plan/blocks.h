/* All that keeps a held pod where it is, and what to do about it. A search stops at the first hold;
 * this goes on to the other checks and to the landing, so that nobody lifts one block only to meet
 * the next. */
#ifndef PLAN_BLOCKS_H
#define PLAN_BLOCKS_H

#include "ledger.h"
#include "search/candidates.h"

struct landing_memo;

/* What is shared from one pod to the next. Start from BLOCK_FINDER. */
struct block_finder {
    int64_t work_left; /* in nodes looked at; once it is spent, only first holds are told */
    const struct problem *problem;
    struct VEC(struct landing_memo) landings; /* for that problem; on the heap */
};

#define BLOCK_FINDER ((struct block_finder){.work_left = 4000000})

/* `first` is the hold that the search gave for the candidate. */
struct blocks blocks_find(struct block_finder *finder, const struct view *view,
                          const struct ledger *ledger, const struct problem *problem,
                          const struct candidate *candidate, struct hold first);
/* For when there is no time to look. */
struct blocks blocks_of_hold(const struct view *view, struct hold hold);

#endif
