/* Plans a step so that the rest of its command is possible wherever the replacement lands. Nodes
 * that would spoil the rest are avoided, which works if the scheduler would not pick them, or can
 * be steered away. */
#ifndef PLAN_SEARCH_EVERY_LANDING_H
#define PLAN_SEARCH_EVERY_LANDING_H

#include "../ledger.h"
#include "effort.h"

/* What is to follow the step. A search makes this the first member of its own state. */
struct sequel {
    const struct view *view;
    struct meter *meter;
    /* Plans the rest, in a view and a ledger where the step has ended well. It appends to `rest`,
     * or returns false and appends nothing. */
    bool (*go_on)(struct sequel *sequel, const struct ledger *ledger, struct attempts *rest);
    /* How many landings to try besides the one that is assumed. Where the scheduler may pick from
     * more, it takes those that the rest is likely to need. */
    size_t most_ties;
    const struct pod_info *awaited; /* the Pending pod that the rest must place, or NULL */
};

enum {
    USUAL_TIES = 8
};

enum prospect {
    PROSPECT_POSSIBLE,
    PROSPECT_HELD, /* whatever follows it */
    PROSPECT_DEAD_END,
};

/* If it is possible, appends the step and the rest to `out`. If it is held, sets `hold`. */
enum prospect every_landing_plan(struct sequel *sequel, const struct ledger *ledger,
                                 struct intent intent, struct attempts *out, struct hold *hold);
/* The same for an attempt that has been predicted, and is to stay as it is. It is taken over. */
bool every_landing_confirm(struct sequel *sequel, const struct ledger *ledger,
                           struct attempt *attempt, struct attempts *out);
/* Plays an attempt as if it had ended well: on the view, under a checkpoint, and on a draft. */
void every_landing_try(const struct view *view, struct ledger *draft,
                       const struct attempt *attempt);

#endif
