/* A lull is the time after a wave that was empty because steps are in flight. Until something that
 * the planner waits for has happened, another wave would search for every remaining problem anew,
 * only to be empty again.
 *
 * A lull only puts waves off. The steps are followed meanwhile, and every move is planned on a view
 * of the store as it is then. A zeroed lull is over. */
#ifndef RESPREAD_LULL_H
#define RESPREAD_LULL_H

#include "respread/clock.h"
#include "respread/plan.h"

/* What others do can give the planner work too, which it then finds so much later at most. */
#define LONGEST_LULL_MS (30 * SECOND_MS)

struct lull {
    int64_t began_ms;
    uint64_t store_version;
    uint64_t steps; /* these two are digests */
    uint64_t statuses;
};

/* For a planner whose latest wave was empty. */
struct lull lull_begin(const struct planner *planner, const struct store *store, int64_t now_ms);
/* Whether the next wave can be left out. Ask after planner_observe. */
bool lull_lasts(const struct lull *lull, const struct planner *planner, const struct store *store,
                int64_t now_ms);

#endif
