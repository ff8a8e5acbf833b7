/* Notices the changes to nodes that call for a cycle before the next tick. It reads no clock and
 * keeps no pointer into the store. Ready when zeroed. */
#ifndef CONTROLLER_TRIGGERS_H
#define CONTROLLER_TRIGGERS_H

#include "respread/clock.h"
#include "respread/store.h"

/* A cycle starts once nodes have been quiet for this long, and no later than the second after the
 * first change, so that a restless cluster cannot put it off for ever. */
#define TRIGGER_QUIET_MS (2 * SECOND_MS)
#define TRIGGER_LATEST_MS (30 * SECOND_MS)

struct node_print {
    uint64_t identity;
    uint64_t shape; /* labels and taints */
    bool usable;    /* Ready, and not cordoned */
    bool draining;
};

struct triggers {
    bool assists_drains; /* the caller's to set: a drain then starts a cycle at once */
    bool urgent;
    bool primed;
    uint64_t version;
    struct VEC(struct node_print) nodes; /* by identity */
    int64_t first_ms;                    /* of the changes that no cycle has seen; 0 if none */
    int64_t last_ms;
    char cause[320];
    int64_t cycle_ms; /* when the last cycle began */
};

/* All times are on the wall clock, as the nodes' own are. */

/* Call after the store changes. The first call only learns the nodes. */
void triggers_observe(struct triggers *triggers, const struct store *store, int64_t now_ms);
/* Why a cycle is due, or NULL. Valid until the next call. */
const char *triggers_due(struct triggers *triggers, const struct store *store, int64_t settle_ms,
                         int64_t now_ms);
/* A cycle begins, and sees all that happened so far. */
void triggers_reset(struct triggers *triggers, int64_t now_ms);
void triggers_free(struct triggers *triggers);

#endif
