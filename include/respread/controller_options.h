/* What the controller is told to do. It borrows all of it. */
#ifndef RESPREAD_CONTROLLER_OPTIONS_H
#define RESPREAD_CONTROLLER_OPTIONS_H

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

/* A person's order, in place of a policy's rules. */
struct order_source {
    /* Says what is asked of this cluster. `namespace` is for a name without one. NULL for none. */
    bool (*read)(void *context, const struct store *store, const char *namespace,
                 struct assignment *assignment, struct error *error);
    void *context;
    const char *command; /* drain, move or apply */
    /* The name on its marks. The same order given again takes them over, and no other does. */
    const char *installation;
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

    struct order_source order;
    bool detailed; /* as in struct plan_report */
    bool dry_run;
    int64_t now_ms;      /* a fixed clock for a dry run, or UNSET */
    int64_t interval_ms; /* 0 runs one cycle */
    int64_t cycle_timeout_ms;
    const char *only_namespace;   /* may be NULL */
    const char *own_namespace;    /* NULL for the service account's, or the context's */
    const char *own_pod;          /* the name of the one it runs in, if any; may be NULL */
    const char *state_name;       /* of the ConfigMap; empty keeps no state */
    const char *nominations_name; /* of the ConfigMap that the admission policy reads */
    const char *pushgateway;      /* may be NULL */
    enum report_format format;
    bool brief_log; /* for someone who is watching, and will read the report next */
    bool displays;  /* its progress, at the foot of a terminal */
    struct serving serving;
    bool elect; /* only with an interval */
    struct lease_options lease;
};

/* The name on the marks that this respread leaves: its namespace and its state ConfigMap's name, as
 * a valid label value. Replicas and successive runs of one installation share it. */
NEVER_NULL const char *installation_name(const char *own_namespace, const char *state_name,
                                         struct arena *arena);

#endif
