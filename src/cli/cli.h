/* The command line: its options, its commands, and what the commands share.
 *
 * A command is one function in one file, and one row of the table in commands.c. It logs its own
 * failure and returns the exit code. Its help opens with its rows in examples.c. A flag is one
 * field here and one row of the table in flags.c. After changing any of those tables, run `make
 * docs`.
 */
#ifndef RESPREAD_CLI_H
#define RESPREAD_CLI_H

#include "respread/log.h"
#include "respread/manifests.h"
#include "respread/policy.h"
#include "respread/store.h"

/* commands.c says what each means. */
enum exit_code {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_FINDINGS = 3,
};

enum output {
    OUTPUT_TEXT,
    OUTPUT_JSON,
    OUTPUT_HTML
};

/* Defaults are filled in, and each value and their combination checked, before a command runs. A
 * string without a default is NULL unless given. */
struct options {
    struct texts arguments; /* after the command's name; as many as its row allows */

    /* Where the cluster comes from */
    const char *kubeconfig;
    const char *context;
    const char *namespace; /* -n */
    const char *snapshot;
    const char *kubernetes_version;
    int64_t now_ms; /* or UNSET */
    double qps;
    int64_t burst;
    int64_t request_timeout_ms; /* 0 leaves it to the client */

    /* Policy */
    struct policy_paths policy;
    const char *scheduler_config;
    bool strict;

    /* Results and logs; main has configured the log by these */
    enum output output;
    bool fail_on_findings;
    int64_t verbosity;
    enum log_format log_format;

    /* The cycle */
    bool dry_run;        /* set by --snapshot too */
    int64_t interval_ms; /* 0 runs once */
    int64_t cycle_timeout_ms;
    const char *own_namespace;   /* NULL: that of the pod's service account, if in a pod */
    const char *state_configmap; /* "" keeps no state */
    const char *nomination_configmap;
    const char *pushgateway;
    struct texts feature_gates;
    bool evictions_in_background; /* as those have it */
    bool all;                     /* for cleanup */

    /* Health and metrics */
    const char *bind_address;
    int64_t secure_port; /* 0 serves nothing */
    const char *tls_cert_file;
    const char *tls_private_key_file;
    const char *tls_min_version; /* VersionTLS12 or VersionTLS13 */
    bool disable_metrics;

    /* Leader election */
    bool leader_elect;
    int64_t lease_duration_ms;
    int64_t renew_deadline_ms;
    int64_t retry_period_ms;
    const char *lease_name;
    const char *lease_namespace;

    /* move, drain and apply */
    const char *to;       /* a node's name or a label selector */
    const char *selector; /* -l */
    const char *pod_selector;
    bool allow_downtime;
    bool delete_emptydir_data;
    bool force;
    bool wait_for_nodes;
    int64_t grace_seconds; /* negative for each pod's own */
    int64_t timeout_ms;    /* 0 for none */

    /* audit */
    const char *topology_key;
    const char *fail_on; /* the name of a severity */

    /* snapshot */
    bool autoscalers;
    bool tenant_policies;

    /* history */
    int64_t since_ms; /* how far back; 0 for all */
    const char *history_file;

    /* validate */
    const char *tenant_policy;

    /* simulate; audit takes the first */
    struct texts filenames; /* -f; may be empty if `drain` or `remove` is not */
    int64_t replicas;       /* or UNSET */
    struct texts cordon;    /* each a node's name or a label selector */
    struct texts drain;
    struct texts remove;
};

/* As bits, so that a flag can name the commands that take it. */
enum command_id {
    COMMAND_RUN = 1 << 0,
    COMMAND_AUDIT = 1 << 1,
    COMMAND_EXPLAIN = 1 << 2,
    COMMAND_SIMULATE = 1 << 3,
    COMMAND_SNAPSHOT = 1 << 4,
    COMMAND_VALIDATE = 1 << 5,
    COMMAND_VERSION = 1 << 6,
    COMMAND_COMPLETION = 1 << 7,
    COMMAND_HELP = 1 << 8,
    COMMAND_CLEANUP = 1 << 9,
    COMMAND_DRAIN = 1 << 10,
    COMMAND_MOVE = 1 << 11,
    COMMAND_APPLY = 1 << 12,
    COMMAND_HISTORY = 1 << 13,
};
#define COMMAND_ANY (~0U)
#define COMMAND_ORDERS (COMMAND_DRAIN | COMMAND_MOVE | COMMAND_APPLY)

struct subcommand {
    enum command_id id;
    enum output last_output; /* it can write this format, and those before it in the enum */
    const char *name;
    const char *arguments; /* as the usage line shows them */
    size_t fewest_arguments;
    size_t most_arguments;
    const char *summary;
    int (*run)(const struct options *options);
};
struct commands LIST(struct subcommand);

/* The first is the one that runs when none is named. */
struct commands commands_all(void);

int command_run(const struct options *options);
int command_cleanup(const struct options *options);
int command_drain(const struct options *options);
int command_move(const struct options *options);
int command_apply(const struct options *options);
int command_audit(const struct options *options);
int command_explain(const struct options *options);
int command_history(const struct options *options);
int command_simulate(const struct options *options);
int command_snapshot(const struct options *options);
int command_validate(const struct options *options);
int command_version(const struct options *options);
int command_completion(const struct options *options);
int command_help(const struct options *options);

/* Logs the error, and gives the exit code for its kind. */
int cli_fail(const struct error *error);
/* Writes a result to stdout. Gives `code`, or EXIT_FAILED if it could not be written. */
int cli_print(const struct buffer *result, int code);

/* What the read-only commands work on. */
struct inputs {
    struct arena arena;
    struct policy_set *policies; /* as of now_ms */
    struct scheduler_config scheduler;
    struct store *store;
    struct kube *kube;     /* for kube_fetch_usage; NULL with a snapshot */
    int64_t now_ms;        /* --now, else when the snapshot was taken, else the time of reading */
    const char *namespace; /* for a name without one: -n, else the context's, else "default" */
    const char *source;    /* the snapshot's path or the server's URL */
    struct texts assumptions; /* about the release, and what a snapshot lacks; already logged */
};

/* Each logs what it has to say and gives an exit code, EXIT_DONE on success. Start from a zeroed
 * struct, and call inputs_free whatever they give. */

/* The scheduler configuration, and the policies unless the inputs have some. */
int inputs_load_settings(const struct options *options, struct inputs *inputs);
/* The cluster: from --snapshot, or listed once from the API server. */
int inputs_load_cluster(const struct options *options, struct inputs *inputs);
/* Both, and the tenants' policies. */
int inputs_load(const struct options *options, struct inputs *inputs);
void inputs_free(struct inputs *inputs);

/* Sets only `kube`, `source` and `namespace`, and sends nothing. */
MUST_CHECK bool inputs_connect(const struct options *options, struct inputs *inputs,
                               struct error *error);
/* Adds the files of -f, once the cluster is loaded. They last as long as the inputs. */
MUST_CHECK bool inputs_read_manifests(const struct options *options, struct inputs *inputs,
                                      struct manifests *manifests, struct error *error);

#endif
