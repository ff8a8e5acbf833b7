/* What lasts from cycle to cycle. It belongs to the main thread; the signals, the health and the
 * metrics say for themselves who else may use them. */
#ifndef CONTROLLER_CONTEXT_H
#define CONTROLLER_CONTEXT_H

#include "respread/informer.h"
#include "respread/runner.h"
#include "server.h"
#include "signals.h"
#include "state.h"

/* How long the main thread waits before it looks at the signals again. */
#define POLL_MS 100
/* informer_sync vouches for the store as it was two seconds ago. */
#define INFORMER_LAG_MS (2 * SECOND_MS + POLL_MS)

/* When to give up on a request. Times here are on the steady clock. */
struct patience {
    int64_t until_ms;      /* 0 for no limit */
    int64_t after_stop_ms; /* how long it may go on after a signal */
    bool as_leader;        /* only while the term lasts */
};

struct controller {
    const struct controller_options *options;
    struct signals signals;
    struct health health;
    struct metrics *metrics;

    struct report_source cluster;
    const char *own_namespace;
    struct arena arena;
    const char *installation;  /* the name on its marks; NULL for a snapshot, or to clear any */
    struct kube *kube;         /* NULL for a snapshot file */
    struct informer *informer; /* NULL if the cluster is listed only once */
    struct lease *lease;       /* NULL without an election */
    uint64_t term;             /* the one in which it runs cycles */
    struct state state;
    struct config_map logbook; /* zeroed until it is first written */

    struct patience patience;
    int64_t stopped_ms;    /* when the signal was noticed or its undoing done, or 0 */
    int64_t not_before_ms; /* until then, the informer may not show the latest eviction */
    size_t findings;
    struct map complaints;  /* namespace to what its team was last told of its policy */
    bool told_of_logbook;   /* that it cannot be written */
    bool told_of_preflight; /* that it lacks the right */
};

/* The hook for every request: it follows `patience`. */
struct cancel controller_cancel(struct controller *controller);
/* Whether a signal has asked for the end. Asking also tells /healthz that the loop is alive. */
bool controller_stopping(struct controller *controller);
/* Whether it may evict: there is no election, or its term still lasts. */
bool controller_leads(struct controller *controller);
/* The wall clock, or the fixed one of a dry run. */
int64_t controller_now_ms(const struct controller *controller);
/* Applies what the watches bring for a moment, and updates /readyz. True if the store changed. */
bool controller_pump(struct controller *controller, int64_t wait_ms);
/* Has the store hold a kind that is read on request, or drop it. One that cannot be listed is
 * dropped, so that the next cycle starts and tries again. */
MUST_CHECK bool controller_follow(struct controller *controller, enum kind kind, bool wanted,
                                  struct error *error);
void controller_set_ready(struct controller *controller, bool ready);

#endif
