/* What the parts of one cycle share. It belongs to the main thread. */
#ifndef CONTROLLER_CYCLE_H
#define CONTROLLER_CYCLE_H

#include "context.h"
#include "respread/installations.h"
#include "stopwatch.h"

/* Times are on the steady clock. */
struct cycle {
    struct controller *controller;
    struct policy_set *policies; /* NULL for a cleanup */
    struct arena arena;
    struct usages usages;
    struct assignment assignment; /* zeroed unless it carries out an order */
    size_t pods_to_move;          /* by that */
    struct planner *planner;      /* the live one */
    int64_t started_ms;
    int64_t deadline_ms;
    int64_t planning_ms; /* spent in the planner so far */
    struct stopwatch stopwatch;
    int64_t progress_ms; /* when progress is next shown */

    struct VEC(struct kube_event) events; /* not yet posted */
    bool events_failed;
    struct {
        int64_t started_ms; /* on the wall clock */
        const char *id;
        struct VEC(const struct move *) moves;
        bool changed; /* since they were last stored */
        int64_t due_ms;
    } logged;                         /* for the logbook */
    size_t writes;                    /* to pods, that the server accepted */
    struct VEC(const char *) tainted; /* nodes whose steering taint could not be lifted */
    bool taints_stuck;                /* an earlier run's, which predictions must therefore heed */
    struct nominator *nominator;      /* NULL until a move needs it */
    const char *nomination_lacks;     /* why no move can be nominated, or NULL */
    size_t stuck_pods;                /* released, and neither given back nor evicted */
    struct map preflighted;           /* workload to how far its preflight has come */
    struct map passed; /* the set of pods and nodes that have passed that of a later step */
    enum {
        RIGHT_UNKNOWN,
        RIGHT_HELD,
        RIGHT_MISSING
    } preflight_right;
    struct VEC(const char *) namespaces; /* in which it has begun a move */
    struct VEC(const struct move *) landed;
    struct installations installations;
    struct VEC(const struct pod *) given_back; /* which the store has yet to show */
};

/* Why the cycle must end now, or NULL. */
const char *cycle_interruption(struct cycle *cycle);

#endif
