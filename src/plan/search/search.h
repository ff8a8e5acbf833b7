/* What every search has in common. A search goes from a problem to a command, and changes nothing:
 * it tries steps on the view and on a draft of the ledger, and takes them back. Only a command's
 * first step is made; the search is then asked again, which checks what is left. */
#ifndef PLAN_SEARCH_SEARCH_H
#define PLAN_SEARCH_SEARCH_H

#include "../ledger.h"
#include "candidates.h"

struct search_input {
    const struct view *view;
    const struct ledger *ledger;
    const struct problem *problem;
    /* With the best first. A search may sort them, and marks those that it finds held. */
    struct candidates *candidates;
    const uint64_t *reserved; /* a bitset of the nodes that are being emptied, or NULL */
    int64_t moves_aside;      /* those made for the problem, and yet to bear fruit */
};

enum search_result {
    SEARCH_FOUND,
    SEARCH_MUST_WAIT,     /* for a step in flight */
    SEARCH_ALL_MUST_WAIT, /* and no other command may begin meanwhile, for it could take the room */
    SEARCH_NOTHING,
};

/* What a search remembers from one candidate to the next. It starts out zeroed. */
struct memo {
    const struct candidate *candidate;
    struct hold hold;
    int failures;
};
struct memos VEC(struct memo);

struct search {
    /* The pods that the problem is about. `out` grows on the heap. */
    void (*list)(const struct view *view, const struct problem *problem, struct candidates *out);
    enum search_result (*find)(const struct search_input *input, struct command *command);
    /* For reports: why one candidate stays. If it need not, makes its step, which the caller frees.
     * `memos` grows on the heap. */
    struct hold (*explain)(const struct search_input *input, const struct candidate *candidate,
                           struct memos *memos, struct step *step);
};

static inline struct intent search_intent(const struct search_input *input, struct pod_info *pod)
{
    return (struct intent){.problem = input->problem, .pod = pod, .shunned = input->reserved};
}

/* A new bitset of the reserved nodes and of `more`, which may be NULL. */
uint64_t *search_shun(const struct search_input *input, const uint64_t *more, struct arena *arena);
/* Whether an earlier candidate is a replica on the same node, whose move would come to the same. */
bool search_has_twin_before(const struct candidates *candidates, size_t at);
/* False once the caller has asked for the planning to stop. */
bool search_proceeds(const struct view *view, const struct ledger *ledger);
/* Whether a hold is worth waiting out. */
bool search_waits_for(const struct search_input *input, struct hold hold);
#endif
