/* One cycle, and its parts: cycle.c plans and reports, live.c drives a live plan, gate.c is the
 * only way to an eviction, and journal.c records what happened. All on the main thread. */
#ifndef CONTROLLER_CYCLE_H
#define CONTROLLER_CYCLE_H

#include "context.h"

/* Times are on the steady clock. */
struct cycle {
    struct controller *controller;
    struct policy_set *policies;
    struct arena arena;
    struct usages usages;
    struct planner *planner; /* the live one */
    int64_t deadline_ms;
    int64_t planning_ms; /* spent in the planner so far */
    int64_t progress_ms; /* when progress is next shown */

    struct VEC(struct kube_event) events; /* not yet posted */
    bool events_failed;
    size_t evictions; /* that the server accepted */
    int misses_in_a_row;
};

/* Writes the report even when it then fails, if there is anything to report. */
MUST_CHECK bool cycle_run(struct controller *controller, struct error *error);
/* Why the cycle must end now, or NULL. */
const char *cycle_interruption(struct cycle *cycle);

/* Evicts wave after wave until nothing is awaited. `ended` is why it stopped short, or NULL. */
MUST_CHECK bool live_execute(struct cycle *cycle, const char **ended, struct error *error);

/* Makes each move of a wave that has begun, and tells the planner what became of it. False, with
 * the cause, if the wave had to be cut short: the plan may no longer hold. */
MUST_CHECK bool gate_pass_wave(struct cycle *cycle, size_t *proposed, struct error *error);

/* Each writes the log, the metrics and the history, and queues Events. */

/* `doubt` is why it is not known whether the pod is going, or NULL. */
void journal_evicted(struct cycle *cycle, const struct move *move, const char *doubt);
void journal_refused(struct cycle *cycle, const struct move *move, const char *message);
/* An evicted pod's move has its outcome, or the cycle is over without one. */
void journal_settled(struct cycle *cycle, const struct move *move);
void journal_simulated(struct cycle *cycle, const struct move *move);
/* Saves the history and posts the Events. Failing at either is only worth a warning. */
void journal_flush(struct cycle *cycle);

#endif
