#include "flags.h"

#include "respread/installations.h"

#define AT(member) offsetof(struct options, member)

#define RUN COMMAND_RUN
#define PLANNING (COMMAND_RUN | COMMAND_AUDIT | COMMAND_EXPLAIN | COMMAND_SIMULATE)
#define ORDERS COMMAND_ORDERS
#define CLUSTER (PLANNING | ORDERS | COMMAND_SNAPSHOT)
#define SERVER (CLUSTER | COMMAND_CLEANUP | COMMAND_HISTORY)
#define SETTINGS (PLANNING | COMMAND_VALIDATE)

static const char *const outputs[] = {"text", "json", "html", NULL};
static const char *const log_formats[] = {"text", "stamped", "json", NULL};
static const char *const tls_versions[] = {"VersionTLS10", "VersionTLS11", "VersionTLS12",
                                           "VersionTLS13", NULL};
static const char *const severities[] = {"info", "warning", "critical", NULL};
static const char *const locks[] = {"leases", NULL};

// clang-format off
static const struct flag simulation[] = {
    {"filename", FLAG_TEXTS, COMMAND_SIMULATE | COMMAND_AUDIT, AT(filenames), "FILE", .letter = 'f',
     .help = "the manifests to place or audit, or - for stdin; repeatable"},
    {"replicas", FLAG_INTEGER, COMMAND_SIMULATE, AT(replicas), "N", .most = 150000,
     .help = "how many replicas, in place of the manifest's number"},
    {"cordon", FLAG_TEXTS, COMMAND_SIMULATE, AT(cordon), "NODES",
     .help = "cordon these nodes, given as a name or a label selector; repeatable"},
    {"drain", FLAG_TEXTS, COMMAND_SIMULATE, AT(drain), "NODES",
     .help = "evict every pod of these nodes, as kubectl drain would; repeatable"},
    {"remove", FLAG_TEXTS, COMMAND_SIMULATE, AT(remove), "NODES",
     .help = "take these nodes away; repeatable"},
};

static const struct flag orders[] = {
    {"selector", FLAG_TEXT, COMMAND_DRAIN, AT(selector), "SELECTOR", .letter = 'l',
     .help = "drain the nodes that have these labels, in place of naming them"},
    {"pod-selector", FLAG_TEXT, COMMAND_DRAIN, AT(pod_selector), "SELECTOR",
     .help = "move only the pods that have these labels"},
    {"to", FLAG_TEXT, COMMAND_MOVE, AT(to), "NODES",
     .help = "where to, as a node's name or a label selector; by default any other fit node"},
    {"allow-downtime", FLAG_SWITCH, ORDERS, AT(allow_downtime),
     .help = "evict a workload's last Ready replica if its new pod cannot start first"},
    {"delete-emptydir-data", FLAG_SWITCH, ORDERS, AT(delete_emptydir_data),
     .help = "move pods that have an emptyDir, whose data is lost"},
    {"force", FLAG_SWITCH, ORDERS, AT(force),
     .help = "evict pods with no owner, a running Job's, and those annotated not to be disrupted"},
    {"wait-for-nodes", FLAG_SWITCH, COMMAND_DRAIN | COMMAND_MOVE, AT(wait_for_nodes),
     .help = "let a new pod stay Pending until an autoscaler adds a node, while the old one serves"},
    {"grace-period", FLAG_INTEGER, COMMAND_DRAIN | COMMAND_MOVE, AT(grace_seconds), "SECONDS",
     .fallback = "-1", .help = "how long each pod gets to shut down; -1 leaves it its own time"},
    {"timeout", FLAG_DURATION, ORDERS, AT(timeout_ms), "DURATION", .fallback = "30m",
     .help = "give up after this long, and undo the open surges; 0 waits for a day"},
    {"ignore-daemonsets", FLAG_SWITCH, COMMAND_DRAIN, FLAG_NO_FIELD,
     .help = "accepted as by kubectl drain; a DaemonSet's pods always stay"},
};

static const struct flag audit[] = {
    {"topology-key", FLAG_TEXT, COMMAND_AUDIT, AT(topology_key), "LABEL", .fallback = LABEL_ZONE,
     .help = "the node label whose values are taken away one by one"},
    {"fail-on", FLAG_TEXT, COMMAND_AUDIT, AT(fail_on), "SEVERITY", .choices = severities,
     .help = "give a nonzero exit code for a finding of this severity or a worse one"},
};

static const struct flag history[] = {
    {"since", FLAG_DURATION, COMMAND_HISTORY, AT(since_ms), "DURATION", .fallback = "24h",
     .help = "how far back to look; 0 shows all that is kept"},
    {"from-file", FLAG_TEXT, COMMAND_HISTORY, AT(history_file), "FILE",
     .help = "read a saved copy of the history's ConfigMap, or - for stdin, and no cluster"},
};

static const struct flag snapshot[] = {
    {"autoscalers", FLAG_SWITCH, COMMAND_SNAPSHOT, AT(autoscalers),
     .help = "also save HorizontalPodAutoscalers, for planning with surge on"},
    {"tenant-policies", FLAG_SWITCH, COMMAND_SNAPSHOT, AT(tenant_policies),
     .help = "also save each namespace's ConfigMap respread-policy, for tenantPolicies"},
};

static const struct flag policy[] = {
    {"policy-config-file", FLAG_TEXT, SETTINGS, AT(policy.file), "FILE",
     .help = "the cluster's policy; a built-in one serves for looking"},
    {"namespace-policy-dir", FLAG_TEXT, SETTINGS, AT(policy.namespace_dir), "DIR",
     .help = "a folder of namespaces' own policies, each named NAMESPACE.yaml"},
    {"tenant-policy", FLAG_TEXT, COMMAND_VALIDATE, AT(tenant_policy), "FILE",
     .help = "a team's own policy for the namespace of -n, as under tenantPolicies"},
    {"scheduler-config", FLAG_TEXT, SETTINGS | ORDERS, AT(scheduler_config), "FILE",
     .help = "the cluster's KubeSchedulerConfiguration, if not the default"},
    {"strict", FLAG_SWITCH, SETTINGS, AT(strict),
     .help = "treat every warning about those files as an error"},
};

static const struct flag cycle[] = {
    {"dry-run", FLAG_SWITCH, RUN | ORDERS, AT(dry_run),
     .help = "plan every wave, and write nothing to the cluster"},
    {"descheduling-interval", FLAG_DURATION, RUN, AT(interval_ms), "DURATION", .fallback = "0",
     .help = "keep running, and start a cycle this often; 0 runs one cycle"},
    {"cycle-timeout", FLAG_DURATION, RUN, AT(cycle_timeout_ms), "DURATION", .fallback = "8m",
     .help = "end a cycle after this long"},
    {"feature-gates", FLAG_TEXTS, RUN, AT(feature_gates), "NAME=BOOL,...", .may_be_empty = true,
     .help = "EvictionsInBackground=true counts pods that are migrating against the caps"},
    {"all", FLAG_SWITCH, COMMAND_CLEANUP, AT(all),
     .help = "clear the marks of every installation"},
    {"own-namespace", FLAG_TEXT, RUN | ORDERS | COMMAND_EXPLAIN | COMMAND_CLEANUP | COMMAND_HISTORY,
     AT(own_namespace), "NAME",
     .help = "where respread keeps its state, and whose pause annotation stops all evictions; "
             "by default the pod's namespace, else the context's"},
    {"state-configmap", FLAG_TEXT, RUN | COMMAND_EXPLAIN | COMMAND_CLEANUP | COMMAND_HISTORY,
     AT(state_configmap), "NAME",
     .fallback = DEFAULT_STATE_NAME, .may_be_empty = true,
     .help = "the ConfigMap that keeps back-off between runs; an empty name keeps none"},
    {"nomination-configmap", FLAG_TEXT, RUN | ORDERS | COMMAND_CLEANUP, AT(nomination_configmap), "NAME",
     .fallback = "respread-nominations",
     .help = "the ConfigMap, in its own namespace, by which it asks for a replacement to be gated"},
};

static const struct flag cluster[] = {
    {"kubeconfig", FLAG_TEXT, SERVER, AT(kubeconfig), "FILE", .may_be_empty = true,
     .help = "in place of $KUBECONFIG, the pod's service account and ~/.kube/config"},
    {"client-connection-kubeconfig", FLAG_TEXT, SERVER, AT(kubeconfig), "FILE",
     .may_be_empty = true, .help = "the same as --kubeconfig"},
    {"context", FLAG_TEXT, SERVER, AT(context), "NAME", .may_be_empty = true,
     .help = "the kubeconfig context to use"},
    {"namespace", FLAG_TEXT, SETTINGS | COMMAND_MOVE | COMMAND_HISTORY,
     AT(namespace), "NAME", .letter = 'n',
     .help = "keep to this namespace; for move, explain, simulate and audit -f, that of a name without one"},
    {"snapshot", FLAG_TEXT, CLUSTER, AT(snapshot), "PATH",
     .help = "read the cluster from a file, a folder, or - for stdin; nothing is evicted"},
    {"now", FLAG_TIME, CLUSTER, AT(now_ms), "TIME",
     .help = "the clock for a snapshot, such as 2025-01-31T12:00:00Z"},
    {"kubernetes-version", FLAG_TEXT, CLUSTER, AT(kubernetes_version), "VERSION",
     .help = "the scheduler's release, such as 1.36, in place of the API server's or the snapshot's"},
    {"client-connection-qps", FLAG_NUMBER, SERVER, AT(qps), "N", .fallback = "50",
     .help = "requests a second to the API server; a negative number sets no limit"},
    {"client-connection-burst", FLAG_INTEGER, SERVER, AT(burst), "N", .fallback = "100",
     .most = INT32_MAX, .help = "requests that may go at once before that rate applies"},
    {"request-timeout", FLAG_DURATION, SERVER, AT(request_timeout_ms), "DURATION",
     .fallback = "30s",
     .help = "give up on a request, or on a silent list, after this long"},
};

static const struct flag results[] = {
    {"output", FLAG_CHOICE, SETTINGS | ORDERS | COMMAND_VERSION | COMMAND_HISTORY,
     AT(output), "FORMAT", .letter = 'o',
     .fallback = "text", .choices = outputs, .help = "the format of the result (html only for run, audit and orders)"},
    {"fail-on-findings", FLAG_SWITCH, RUN | COMMAND_AUDIT | COMMAND_SIMULATE, AT(fail_on_findings),
     .help = "give a nonzero exit code if anything is found"},
    {"v", FLAG_INTEGER, COMMAND_ANY, AT(verbosity), "LEVEL", .letter = 'v', .fallback = "0",
     .help = "from 1 up, show a plan's waves and policy; from 4 up, log details for debugging"},
    {"logging-format", FLAG_CHOICE, COMMAND_ANY, AT(log_format), "FORMAT", .fallback = "text",
     .choices = log_formats, .help = "the format of logs (stamped adds the time)"},
    {"help", FLAG_SWITCH, COMMAND_ANY, FLAG_NO_FIELD, .letter = 'h',
     .help = "show how to use the command"},
    {"version", FLAG_SWITCH, RUN, FLAG_NO_FIELD, .help = "the same as the version command"},
};

static const struct flag serving[] = {
    {"bind-address", FLAG_TEXT, RUN, AT(bind_address), "IP", .fallback = "0.0.0.0",
     .help = "where to serve /healthz, /readyz and /metrics"},
    {"secure-port", FLAG_INTEGER, RUN, AT(secure_port), "PORT", .fallback = "10258", .most = 65535,
     .help = "the HTTPS port; 0 serves nothing"},
    {"tls-cert-file", FLAG_TEXT, RUN, AT(tls_cert_file), "FILE", .may_be_empty = true,
     .help = "the serving certificate; self-signed by default"},
    {"tls-private-key-file", FLAG_TEXT, RUN, AT(tls_private_key_file), "FILE", .may_be_empty = true,
     .help = "that certificate's key"},
    {"tls-min-version", FLAG_TEXT, RUN, AT(tls_min_version), "VERSION", .fallback = "VersionTLS12",
     .choices = tls_versions, .help = "the oldest TLS to serve (never below 1.2)"},
    {"disable-metrics", FLAG_SWITCH, RUN, AT(disable_metrics), .help = "do not serve /metrics"},
    {"pushgateway", FLAG_TEXT, RUN, AT(pushgateway), "URL", .may_be_empty = true,
     .help = "push the metrics to this Prometheus Pushgateway at exit"},
};

static const struct flag election[] = {
    {"leader-elect", FLAG_SWITCH, RUN, AT(leader_elect),
     .help = "evict only while holding a Lease, so that several replicas can run"},
    {"leader-elect-lease-duration", FLAG_DURATION, RUN, AT(lease_duration_ms), "DURATION",
     .fallback = "137s", .help = "how long a standby waits after the leader's last renewal"},
    {"leader-elect-renew-deadline", FLAG_DURATION, RUN, AT(renew_deadline_ms), "DURATION",
     .fallback = "107s", .help = "how long a leader goes on without a renewal"},
    {"leader-elect-retry-period", FLAG_DURATION, RUN, AT(retry_period_ms), "DURATION",
     .fallback = "26s", .help = "the time between tries to take or renew the Lease"},
    {"leader-elect-resource-lock", FLAG_TEXT, RUN, FLAG_NO_FIELD, "KIND", .fallback = "leases",
     .choices = locks, .help = "what to lock"},
    {"leader-elect-resource-name", FLAG_TEXT, RUN, AT(lease_name), "NAME",
     .fallback = "descheduler", .help = "the Lease's name"},
    {"leader-elect-resource-namespace", FLAG_TEXT, RUN, AT(lease_namespace), "NAME",
     .fallback = "kube-system", .help = "the Lease's namespace"},
};

#define IGNORED(flag_name, flag_type, why) \
    {flag_name, flag_type, RUN, FLAG_NO_FIELD, .help = why, .may_be_empty = true}
#define NO_HTTP2 "health and metrics are served over HTTP/1.1"
#define NO_BUFFER "each log line is written to stderr at once"
#define NO_FILES "logs go to stderr, and to no file"
#define NO_KLOG "--logging-format sets what a log line holds"
#define NO_TRACES "respread sends no traces"
#define ONE_LISTENER "the port is not shared"

static const struct flag ignored[] = {
    IGNORED("cert-dir", FLAG_TEXT, "a self-signed certificate is kept in memory"),
    IGNORED("tls-cipher-suites", FLAG_TEXT, "OpenSSL's default ciphers are used"),
    IGNORED("tls-curve-preferences", FLAG_TEXT, "OpenSSL's default curves are used"),
    IGNORED("tls-sni-cert-key", FLAG_TEXT, "one certificate serves every name"),
    IGNORED("enable-http2", FLAG_SWITCH, NO_HTTP2),
    IGNORED("disable-http2-serving", FLAG_SWITCH, NO_HTTP2),
    IGNORED("http2-max-streams-per-connection", FLAG_TEXT, NO_HTTP2),
    IGNORED("permit-address-sharing", FLAG_SWITCH, ONE_LISTENER),
    IGNORED("permit-port-sharing", FLAG_SWITCH, ONE_LISTENER),
    IGNORED("vmodule", FLAG_TEXT, "-v sets one level for all logs"),
    IGNORED("log-flush-frequency", FLAG_TEXT, NO_BUFFER),
    IGNORED("log-json-info-buffer-size", FLAG_TEXT, NO_BUFFER),
    IGNORED("log-json-split-stream", FLAG_SWITCH, NO_BUFFER),
    IGNORED("log-text-info-buffer-size", FLAG_TEXT, NO_BUFFER),
    IGNORED("log-text-split-stream", FLAG_SWITCH, NO_BUFFER),
    IGNORED("logtostderr", FLAG_SWITCH, NO_FILES),
    IGNORED("alsologtostderr", FLAG_SWITCH, NO_FILES),
    IGNORED("stderrthreshold", FLAG_TEXT, NO_FILES),
    IGNORED("log-dir", FLAG_TEXT, NO_FILES),
    IGNORED("log-file", FLAG_TEXT, NO_FILES),
    IGNORED("log-file-max-size", FLAG_TEXT, NO_FILES),
    IGNORED("one-output", FLAG_SWITCH, NO_FILES),
    IGNORED("skip-log-headers", FLAG_SWITCH, NO_FILES),
    IGNORED("skip-headers", FLAG_SWITCH, NO_KLOG),
    IGNORED("add-dir-header", FLAG_SWITCH, NO_KLOG),
    IGNORED("log-backtrace-at", FLAG_TEXT, NO_KLOG),
    IGNORED("otel-collector-endpoint", FLAG_TEXT, NO_TRACES),
    IGNORED("otel-service-name", FLAG_TEXT, NO_TRACES),
    IGNORED("otel-sample-rate", FLAG_TEXT, NO_TRACES),
    IGNORED("otel-trace-namespace", FLAG_TEXT, NO_TRACES),
    IGNORED("otel-transport-ca-cert", FLAG_TEXT, NO_TRACES),
    IGNORED("otel-fallback-no-op-on-error", FLAG_SWITCH, NO_TRACES),
};

#define GROUP(group_title, table) {group_title, .flags = {table, COUNT_OF(table)}}

static const struct flag_group groups[] = {
    GROUP("Orders", orders),
    GROUP("Simulation", simulation),
    GROUP("Audit", audit),
    GROUP("History", history),
    GROUP("Snapshot", snapshot),
    GROUP("Policy", policy),
    GROUP("Cycle", cycle),
    GROUP("Cluster", cluster),
    GROUP("Results and logs", results),
    GROUP("Health and metrics", serving),
    GROUP("Leader election", election),
    {"descheduler's other flags", true, {ignored, COUNT_OF(ignored)}},
};
// clang-format on

/* Earlier releases of descheduler took these. To ignore one would change what is evicted. */
static const struct {
    const char *name;
    const char *successor;
} retired[] = {
    {"max-pods-to-evict-per-node", "maxNoOfPodsToEvictPerNode in the policy"},
    {"node-selector", "nodeSelector in the policy"},
    {"evict-local-storage-pods", "evictLocalStoragePods in the policy's DefaultEvictor args"},
    {"kubeconfig-file", "--kubeconfig"},
};

const char *flag_successor(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(retired); i++)
        if (text_eq(retired[i].name, name))
            return retired[i].successor;
    return NULL;
}

static const struct variable variables[] = {
    {"KUBECONFIG", "kubeconfig files to merge"},
    {"NO_COLOR", "turns a terminal's colour off"},
    {"TZDIR", "where time zones are, in place of /usr/share/zoneinfo"},
};

struct variables variables_all(void)
{
    return (struct variables){variables, COUNT_OF(variables)};
}

struct flag_groups flag_groups_all(void)
{
    return (struct flag_groups){groups, COUNT_OF(groups)};
}
