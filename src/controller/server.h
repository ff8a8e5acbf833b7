/* Serves /healthz, /readyz and /metrics over HTTPS, from a thread of its own that never waits for
 * a client or for the cycle. */
#ifndef CONTROLLER_SERVER_H
#define CONTROLLER_SERVER_H

#include <stdatomic.h>

#include "metrics.h"
#include "respread/clock.h"
#include "respread/controller_options.h"

/* Far longer than any one request or step of planning may take. */
#define HEALTH_STUCK_MS (5 * MINUTE_MS)

/* What the main loop tells the probes. */
struct health {
    _Atomic int64_t beat_ms; /* on the steady clock, when the loop last went round */
    atomic_bool ready;       /* its copy of the cluster is complete and current */
};

struct server;

/* Borrows all three until server_stop. With port 0 it succeeds, and `*server` is NULL. */
MUST_CHECK bool server_start(const struct serving *serving, struct health *health,
                             struct metrics *metrics, struct server **server, struct error *error);
/* NULL is fine. */
void server_stop(struct server *server);

#endif
