/* Plans a step so that the rest of its command is possible wherever the replacement lands. Nodes
 * that would spoil the rest are shunned, which works if the scheduler would not pick them, or can
 * be steered away. */
#ifndef PLAN_SEARCH_FORESIGHT_H
#define PLAN_SEARCH_FORESIGHT_H

#include "../ledger.h"
#include "effort.h"

/* A search makes this the first member of its own state. */
struct foresight {
    const struct view *view;
    struct effort *effort;
    /* Plans the rest, in a view and a ledger where the step has ended well. It appends the steps to
     * `rest`, or returns false and appends none. */
    bool (*go_on)(struct foresight *foresight, const struct ledger *ledger, struct command *rest);
    /* How many landings to try besides the one that is assumed. Where the scheduler may pick from
     * more, it takes those that the rest is likely to need. */
    size_t most_ties;
    const struct pod_info *awaited; /* the Pending pod that the rest must place, or NULL */
};

enum {
    FORESIGHT_USUAL_TIES = 8
};

enum foreseen {
    FORESEEN_POSSIBLE,
    FORESEEN_HELD, /* whatever follows it */
    FORESEEN_DEAD_END,
};

/* If it is possible, appends the step and the rest to `command`. If it is held, sets `hold`. */
enum foreseen foresight_step(struct foresight *foresight, const struct ledger *ledger,
                             struct intent intent, struct command *command, struct hold *hold);

#endif
