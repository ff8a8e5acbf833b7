/* The best few of a problem's candidates, where it has thousands: a constraint that many workloads
 * share, or one of a very large workload. To list them all for each move would cost the square.
 *
 * Under one constraint, moves change the order between domains but not within one. So the best of
 * each domain are kept, with the first that was left out. Those that rank above all of the latter
 * are the head of the whole list. */
#ifndef PLAN_SEARCH_SHORTLIST_H
#define PLAN_SEARCH_SHORTLIST_H

#include "candidates.h"

struct shortlist {
    struct pod_infos pods;
    struct pod_infos runners_up; /* of each domain that has more */
    struct needs_of_all {
        double cpu_milli;
        double memory_bytes;
        int64_t moves;
    } needs; /* of the whole list, when it was drawn up */
};

struct needs_of_all shortlist_needs(struct sched *sched, const struct candidates *candidates);
/* NULL if the problem is not of that kind. It may sort `all`. It lasts as long as the problem. */
const struct shortlist *shortlist_draw_up(struct view *view, const struct problem *problem,
                                          struct candidates *all);
/* The head of the problem's list as it is now, in no order. Empty if the shortlist is used up. */
void shortlist_head(const struct view *view, const struct problem *problem,
                    const struct shortlist *shortlist, struct candidates *out);

#endif
