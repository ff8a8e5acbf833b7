/* Leader election on a Lease, on a thread and a connection of its own. Any thread may ask
 * lease_held. A leader that loses the Lease becomes a candidate again. */
#ifndef RESPREAD_LEASE_H
#define RESPREAD_LEASE_H

#include "respread/kube.h"

/* The strings are copied. */
struct lease_options {
    const char *namespace;
    const char *name;
    const char *identity; /* NULL for HOSTNAME_UUID */
    int64_t duration_ms;
    int64_t renew_deadline_ms;
    int64_t retry_ms;
};

struct lease;

/* Starts to campaign. NULL, with ERROR_INPUT, unless duration > deadline > 1.2 x retry. `config`
 * must outlive the lease. The thread takes no signals, and logs changes of leader and failures. */
struct lease *lease_start(const struct kubeconfig *config, const struct lease_options *options,
                          struct error *error);
/* Whether this process may act. It turns false by the clock, one renew deadline after the last
 * good renewal was sent, and so before anyone else can take over. Ask before each eviction, and in
 * the client's cancel hook while one is under way. */
bool lease_held(struct lease *lease);
/* How often this process has become the leader. If it has grown, another may have led between. */
uint64_t lease_terms(struct lease *lease);
/* True, with the cause, if the last attempt to read or write the Lease failed. */
bool lease_failing(struct lease *lease, struct error *error);
/* Ends the thread, releases the Lease if it is held, and frees `lease`, all within ten seconds.
 * Stop acting first. NULL is ignored. */
void lease_stop(struct lease *lease);

#endif
