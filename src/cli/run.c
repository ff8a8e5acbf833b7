/* respread, with no command: rebalance the cluster, or show what that would do. And its cleanup. */
#include "run.h"

#include <stdlib.h>
#include <unistd.h>

#include "respread/clock.h"

static const enum report_format formats[] = {
    [OUTPUT_TEXT] = REPORT_TEXT, [OUTPUT_JSON] = REPORT_JSON, [OUTPUT_HTML] = REPORT_HTML};

bool run_is_watched(const struct options *options)
{
    return options->log_format == LOG_FORMAT_PLAIN && isatty(STDERR_FILENO) &&
           !text_eq(getenv("TERM"), "dumb");
}

static struct controller_options translate(const struct options *options, struct inputs *inputs)
{
    return (struct controller_options){
        .policies = &inputs->policies,
        .policy_paths = options->policy,
        .strict = options->strict,
        .scheduler = &inputs->scheduler,
        .cluster = {.path = options->kubeconfig, .context = options->context},
        .client = {.qps = options->qps,
                   .burst = options->burst,
                   .timeout_ms = options->request_timeout_ms},
        .dry_run = options->dry_run,
        .detailed = options->verbosity > 0,
        .now_ms = options->dry_run ? options->now_ms : UNSET,
        .interval_ms = options->snapshot ? 0 : options->interval_ms,
        .cycle_timeout_ms = options->cycle_timeout_ms,
        .only_namespace = options->namespace,
        .own_namespace = options->own_namespace,
        /* A container runtime sets it to the name of the pod. */
        .own_pod = options->snapshot ? NULL : getenv("HOSTNAME"),
        .state_name = options->state_configmap,
        .nominations_name = options->nomination_configmap,
        .pushgateway = options->pushgateway,
        .format = formats[options->output],
        .brief_log = options->log_format == LOG_FORMAT_PLAIN && isatty(STDERR_FILENO),
        .displays = run_is_watched(options),
        .serving = {.address = options->bind_address,
                    .port = (int)options->secure_port,
                    .cert_file = options->tls_cert_file,
                    .key_file = options->tls_private_key_file,
                    .only_tls13 = text_eq(options->tls_min_version, "VersionTLS13"),
                    .without_metrics = options->disable_metrics},
        .elect = options->leader_elect && !options->dry_run,
        .lease = {.namespace = options->lease_namespace,
                  .name = options->lease_name,
                  .duration_ms = options->lease_duration_ms,
                  .renew_deadline_ms = options->renew_deadline_ms,
                  .retry_ms = options->retry_period_ms},
    };
}

static int load_snapshot(const struct options *options, struct inputs *inputs,
                         struct controller_options *wanted)
{
    int64_t started_ms = clock_steady_ms();
    int code = inputs_load_cluster(options, inputs);
    log_timing("load", clock_steady_ms() - started_ms);
    wanted->now_ms = inputs->now_ms;
    wanted->snapshot = (struct report_source){
        .store = inputs->store, .name = inputs->source, .assumptions = inputs->assumptions};
    return code;
}

int run_controller(const struct options *options, struct inputs *inputs, struct order_source order)
{
    struct controller_options wanted = translate(options, inputs);
    wanted.order = order;
    if (wanted.interval_ms)
        wanted.policy_fingerprint = policy_fingerprint(options->policy);
    int code = inputs_load_settings(options, inputs);
    if (code != EXIT_DONE)
        controller_push_rejection(&wanted);
    else if (options->snapshot)
        code = load_snapshot(options, inputs, &wanted);
    if (code != EXIT_DONE)
        return code;

    struct error error;
    size_t findings;
    if (!controller_run(&wanted, &findings, &error))
        return cli_fail(&error);
    return options->fail_on_findings && findings ? EXIT_FINDINGS : EXIT_DONE;
}

int command_run(const struct options *options)
{
    if (!options->dry_run && !options->policy.file) {
        log_error("evicting needs an explicit policy: pass --policy-config-file, or see what the "
                  "built-in one would do with --dry-run");
        return EXIT_USAGE;
    }
    struct inputs inputs = {0};
    int code = run_controller(options, &inputs, (struct order_source){0});
    inputs_free(&inputs);
    return code;
}

int command_cleanup(const struct options *options)
{
    const struct controller_options wanted = translate(options, &(struct inputs){0});
    struct error error;
    return controller_cleanup(&wanted, options->all, &error) ? EXIT_DONE : cli_fail(&error);
}
