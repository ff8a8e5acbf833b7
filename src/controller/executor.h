/* The executor of a live cycle: it makes the runner's writes through the gate, and passes its news
 * on to the journal. */
#ifndef CONTROLLER_EXECUTOR_H
#define CONTROLLER_EXECUTOR_H

#include "gate.h"

/* For the writes that follow from one look at the store. Times are on the steady clock. */
struct live_executor {
    struct executor executor;
    struct gate gate;
    size_t progress_before; /* the cycle's */
    int64_t returned_ms;    /* when the runner last had the word */
    int64_t planning_ms;    /* that the runner has taken */
    bool any_settled;
};

struct live_executor executor_open(struct cycle *cycle);
/* Adds the runner's time to the cycle's planning. */
void executor_close(struct live_executor *live);
/* Renews the taints of the moves whose replacement has no node yet. */
void executor_renew_steering(struct cycle *cycle);

#endif
