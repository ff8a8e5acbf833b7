/* The bound on a search. It counts work, not time, so that plans stay repeatable. The unit is about
 * what it takes to run one node through the filters. */
#ifndef PLAN_SEARCH_EFFORT_H
#define PLAN_SEARCH_EFFORT_H

#include "../view.h"

enum {
    USUAL_WORK = 2000000
};

/* What a caller allows one search. */
struct effort {
    int64_t work;             /* for each kind of command that it tries */
    int64_t work_to_improve;  /* for a cheaper command, once it has one */
    int64_t work_to_spare;    /* for predictions that seldom change the answer */
    int64_t work_for_outages; /* that show a node to be needed; see room_for_loss.h */
    bool explains;            /* it judges every candidate, whoever's turn it is, and finds facts */
};

/* What searches have used. Their caller adds it up. */
struct effort_used {
    int64_t bounds_reached;
    int64_t work_to_improve;
    int64_t work_to_spare;
    int64_t work_for_outages;
};

/* Searches that reach the bound make it tighter for those after them, or a large cluster with many
 * hopeless pods would take hours. */
static inline struct effort effort_after(struct effort_used used)
{
    enum {
        UNTIL_HALVED = 8
    };
    return (struct effort){.work = (int64_t)USUAL_WORK * UNTIL_HALVED /
                                   (UNTIL_HALVED + used.bounds_reached),
                           .work_to_improve = USUAL_WORK - used.work_to_improve,
                           .work_to_spare = USUAL_WORK - used.work_to_spare,
                           .work_for_outages = USUAL_WORK - used.work_for_outages};
}

static inline void effort_add(struct effort_used *total, struct effort_used more)
{
    total->bounds_reached += more.bounds_reached;
    total->work_to_improve += more.work_to_improve;
    total->work_to_spare += more.work_to_spare;
    total->work_for_outages += more.work_for_outages;
}

/* A search's own count of the work that it has left. */
struct meter {
    int64_t left;
    bool ran_out; /* something was left untried */
};

/* False, from then on, once there is too little left. */
static inline bool meter_spend(struct meter *meter, size_t work)
{
    meter->left -= (int64_t)work + 16;
    meter->ran_out |= meter->left < 0;
    return !meter->ran_out;
}

static inline bool meter_spend_on_prediction(struct meter *meter, const struct view *view)
{
    return meter_spend(meter, 200 + 4 * (size_t)view->nodes->count);
}

#endif
