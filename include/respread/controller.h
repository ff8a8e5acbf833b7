/* Runs respread's main job: one cycle, or cycles until a signal. It starts the threads that wait
 * for signals, serve the probes and hold the Lease, so call it before starting any other. Reports
 * go to stdout. */
#ifndef RESPREAD_CONTROLLER_H
#define RESPREAD_CONTROLLER_H

#include "respread/controller_options.h"

/* Tells the Pushgateway, if there is one, of a run that could not start for its settings. */
void controller_push_rejection(const struct controller_options *options);

/* Being stopped by a signal is no failure. Sets `findings` to the number of violations that the
 * last cycle left in the cluster; or for an order to 1, unless it was carried out. */
MUST_CHECK bool controller_run(const struct controller_options *options, size_t *findings,
                               struct error *error);

/* Undoes the surges and lifts the taints of this installation, or with `all` of any. It reads only
 * the options on the connection and the names. Fails if a mark is left. */
MUST_CHECK bool controller_cleanup(const struct controller_options *options, bool all,
                                   struct error *error);

/* For commands that only look: fills an empty history from the state ConfigMap, or warns.
 * `namespace` and `name` are as `own_namespace` and `state_name` above. */
void controller_read_history(struct kube *kube, const char *namespace, const char *name,
                             int64_t now_ms, struct history *history);
/* For the same commands: tightens the policies by the tenants', as a cycle does. `kube` is NULL for
 * a snapshot. */
MUST_CHECK bool controller_read_tenants(struct kube *kube, struct store *store,
                                        struct policy_set *policies, struct error *error);

#endif
