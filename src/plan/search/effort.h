/* The bound on a search. It counts work, not time, so that plans stay repeatable. The unit is about
 * what it takes to run one node through the filters. */
#ifndef PLAN_SEARCH_EFFORT_H
#define PLAN_SEARCH_EFFORT_H

#include "../view.h"

struct effort {
    int64_t left;
    bool ran_out; /* something was left untried */
};

#define EFFORT_ALLOWED ((struct effort){.left = 2000000})

/* False, from then on, once there is too little left. */
static inline bool effort_spend(struct effort *effort, size_t work)
{
    effort->left -= (int64_t)work + 16;
    effort->ran_out |= effort->left < 0;
    return !effort->ran_out;
}

static inline bool effort_spend_on_prediction(struct effort *effort, const struct view *view)
{
    return effort_spend(effort, 200 + 4 * (size_t)view->nodes->count);
}

#endif
