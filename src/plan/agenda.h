/* Which problem to work on next.
 *
 * Problems wait in a heap: by rank, then by how much their next move would cure for the room it
 * takes. One that can offer no move leaves the heap for the rest of the round. When the heap is
 * empty and anything has changed, a new round looks at all of them again.
 *
 * A command that is half made comes before all the rest, and nothing may land on a node that one is
 * emptying. */
#ifndef PLAN_AGENDA_H
#define PLAN_AGENDA_H

#include "record.h"
#include "search/search.h"
#include "search/shortlist.h"

struct task {
    const struct problem *problem;
    const struct violation *violation;
    bool under_way;
    int64_t turn; /* the namespace's evictions, while namespaces share a cap */
    double worth;
    const struct pod *pod;             /* the best that it offers */
    unsigned number;                   /* in the order found, from 1 */
    const struct shortlist *shortlist; /* or NULL */
    int vain_heads;                    /* how often the head of its list had no move to offer */
};
struct tasks VEC(struct task);

/* The tasks that are waiting for a step in flight, and what they may yet need. */
struct deferred {
    struct tasks tasks;
    double cpu_milli;
    double memory_bytes;
    int64_t moves;
};

/* A command of which some steps have been made, and more are to follow. */
struct undertaking {
    const struct violation *violation;
    const char *emptied; /* the node, or NULL */
};

/* The step that was proposed last, until it is known whether it was made. */
struct proposal {
    struct undertaking undertaking; /* with no violation if there is none */
    bool aside;
    bool last; /* nothing is left to do or to wait for */
    size_t moves_before;
};

struct agenda {
    struct view *view;
    const struct ledger *ledger;
    struct record *record;

    struct tasks heap;
    unsigned findings; /* the view's, from which the heap was filled */
    unsigned generation;
    unsigned tasks_made;
    unsigned round;
    struct map idle;    /* violation and rule to the round in which it last had nothing to offer */
    bool round_changed; /* anything, since the round began */
    bool any_waiting;
    bool any_held;

    struct VEC(struct undertaking) under_way;
    struct map moves_aside; /* by violation */
    struct proposal proposal;

    /* The wave */
    struct deferred deferred;
    struct candidates candidates;
    bool only_head; /* the candidates are the head of a longer list */
    size_t proposed;
    bool began_round;
};

struct agenda agenda_new(struct view *view, const struct ledger *ledger, struct record *record);
void agenda_free(struct agenda *agenda);

/* For a view that is up to date. */
void agenda_begin_wave(struct agenda *agenda);
/* The problem whose command comes next in this wave, or NULL if none can now. The command's first
 * step fits beside those in flight. */
const struct problem *agenda_next(struct agenda *agenda, struct command *command);

#endif
