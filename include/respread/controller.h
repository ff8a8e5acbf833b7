/* Runs respread's main job: one cycle, or cycles until a signal. It starts the threads that wait
 * for signals, serve the probes and hold the Lease, so call it before starting any other. Reports
 * go to stdout. */
#ifndef RESPREAD_CONTROLLER_H
#define RESPREAD_CONTROLLER_H

#include "respread/lease.h"
#include "respread/policy.h"
#include "respread/report.h"

struct serving {
    const char *address;
    int port;              /* 0 serves nothing */
    const char *cert_file; /* both NULL for a self-signed certificate */
    const char *key_file;
    bool only_tls13;
    bool without_metrics;
};

struct controller_options {
    /* Already loaded. A reload frees the set and puts another in its place. */
    struct policy_set **policies;
    struct policy_paths policy_paths;
    uint64_t policy_fingerprint; /* from before they were loaded */
    bool strict;
    const struct scheduler_config *scheduler;

    /* With a store here, it makes one dry run and neither connects nor listens. */
    struct report_source snapshot;
    struct kubeconfig_choice cluster;
    struct kube_options client;

    bool dry_run;
    int64_t now_ms;      /* a fixed clock for a dry run, or UNSET */
    int64_t interval_ms; /* 0 runs one cycle */
    int64_t cycle_timeout_ms;
    const char *only_namespace; /* may be NULL */
    const char *own_namespace;  /* NULL for the service account's, or the context's */
    const char *state_name;     /* of the ConfigMap; empty keeps no state */
    const char *pushgateway;    /* may be NULL */
    enum report_format format;
    bool brief_log; /* for someone who is watching, and will read the report next */
    struct serving serving;
    bool elect; /* only with an interval */
    struct lease_options lease;
};

/* Tells the Pushgateway, if there is one, of a run that could not start for its settings. */
void controller_push_rejection(const struct controller_options *options);

/* Being stopped by a signal is no failure. Sets `findings` to the number of violations that the
 * last cycle left in the cluster. */
MUST_CHECK bool controller_run(const struct controller_options *options, size_t *findings,
                               struct error *error);

/* For commands that only look: fills an empty history from the state ConfigMap, or warns.
 * `namespace` and `name` are as `own_namespace` and `state_name` above. */
void controller_read_history(struct kube *kube, const char *namespace, const char *name,
                             int64_t now_ms, struct history *history);

/* One debug record of how long a phase took: load, plan, report, or the whole cycle. */
void controller_log_phase(const char *phase, int64_t duration_ms);

#endif
