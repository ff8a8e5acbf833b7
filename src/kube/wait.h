/* Waiting that a cancel hook can end, and how long to wait before trying again. */
#ifndef KUBE_WAIT_H
#define KUBE_WAIT_H

#include "respread/clock.h"
#include "respread/kube.h"

/* The longest that anything blocks without asking the hook. */
#define WAIT_SLICE_MS INT64_C(50)

/* False, with ERROR_CANCELLED, if the hook says to stop. */
MUST_CHECK bool wait_allowed(struct cancel cancel, struct error *error);
/* Sleeps until a time on the steady clock. Asks the hook even if that has passed. */
MUST_CHECK bool wait_until(int64_t steady_ms, struct cancel cancel, struct error *error);
/* A random time from `least_ms` to `most_ms`, so that clients do not move in step. */
int64_t wait_jitter_ms(int64_t least_ms, int64_t most_ms);
/* The pause after so many failures in a row: it doubles from a fifth of a second to ten. */
int64_t wait_backoff_ms(int failures);
uint64_t wait_random(void);

#endif
