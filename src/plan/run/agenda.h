/* Which goal to work on next.
 *
 * Goals wait in a heap: by precedence, then by how much their next move would cure for the room it
 * takes. One that can offer no move leaves the heap for the rest of the round. When the heap is
 * empty and anything has changed, a new round looks at all of them again.
 *
 * A command that is under way comes before all the rest. Its steps are checked again, and its goal
 * is searched anew only if they no longer hold.
 *
 * Packing is laid out for the whole cluster once in a round, when the first of its nodes comes up.
 * Its nodes then take their turns as the layout says. */
#ifndef PLAN_RUN_AGENDA_H
#define PLAN_RUN_AGENDA_H

#include "../record.h"
#include "../search/search.h"
#include "command_queue.h"
#include "respread/runner.h"

struct task {
    const struct goal *goal;
    struct progress *progress;
    bool under_way;
    int64_t turn; /* the namespace's evictions, while namespaces share a cap */
    double worth;
    struct importance importance; /* of the best pod that it offers */
    unsigned number;              /* in the order found, from 1 */
};
struct tasks VEC(struct task);

/* The tasks that are waiting for a move in flight, and what they may yet need. */
struct deferred {
    struct tasks tasks;
    double cpu_milli;
    double memory_bytes;
    int64_t moves;
    int64_t chosen_nodes; /* that a layout wants emptied */
};

/* One packing rule's. */
struct kept_layout {
    const void *origin;
    struct layout *layout;
};

struct agenda {
    struct view *view;
    const struct ledger *ledger;
    struct record *record;
    struct command_queue *queue;

    struct tasks heap;
    unsigned findings; /* the view's, from which the heap was filled */
    unsigned generation;
    struct effort_used used; /* by the searches of this generation */
    unsigned tasks_made;
    unsigned round;
    struct VEC(struct kept_layout) layouts; /* this round's */
    bool round_changed;                     /* anything, since the round began */
    bool any_waiting;
    bool any_held;

    /* The wave */
    struct deferred deferred;
    struct candidates candidates;
    struct waits awaited;
    size_t offered;
    bool began_round;
};

/* The steps to take next for one goal. The first fits beside the moves in flight. */
struct offer {
    const struct goal *goal;
    struct progress *progress;
    struct attempts attempts; /* the caller frees them */
    bool is_new;              /* they are not what is left of a command under way */
};

void agenda_free(struct agenda *agenda);
/* For a view that is up to date. */
void agenda_begin_wave(struct agenda *agenda);
/* False if no goal has a step that can be made in this wave. */
bool agenda_next(struct agenda *agenda, struct offer *offer);

#endif
