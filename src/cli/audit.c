#include "respread/audit.h"
#include "cli.h"
#include "respread/clock.h"
#include "respread/controller.h"
#include "respread/report.h"
#include "respread/simulate.h"

static void log_phase(const char *phase, int64_t *started_ms)
{
    int64_t now_ms = clock_steady_ms();
    log_timing(phase, now_ms - *started_ms);
    *started_ms = now_ms;
}

static bool fails(const struct options *options, const struct audit *audit)
{
    const char *threshold = options->fail_on;
    if (!threshold && options->fail_on_findings)
        threshold = finding_severity_name(FINDING_WARNING);
    bool counts = false;
    for (enum finding_severity severity = 0; severity < FINDING_SEVERITY_COUNT; severity++) {
        counts |= text_eq(threshold, finding_severity_name(severity));
        if (counts && audit->severities[severity])
            return true;
    }
    return false;
}

/* `proposal` may be NULL. No policy can be asked about pods that do not run yet. */
static int audit_cluster(const struct options *options, const struct inputs *inputs,
                         const struct simulation *proposal)
{
    static const enum report_format formats[] = {
        [OUTPUT_TEXT] = REPORT_TEXT, [OUTPUT_JSON] = REPORT_JSON, [OUTPUT_HTML] = REPORT_HTML};
    int64_t started_ms = clock_steady_ms();
    struct audit *audit = audit_new(&(struct audit_options){
        .store = inputs->store,
        .scheduler = &inputs->scheduler,
        .policies = proposal ? NULL : inputs->policies,
        .proposal = proposal,
        .topology_key = options->topology_key,
        .only_namespace = proposal || text_empty(options->namespace) ? NULL : options->namespace,
        .now_ms = inputs->now_ms,
    });
    log_phase("index", &started_ms);
    audit_outages(audit);
    log_phase("outages", &started_ms);
    audit_constraints(audit);
    log_phase("constraints", &started_ms);

    struct report_source source = {inputs->store, inputs->source, inputs->now_ms,
                                   inputs->assumptions};
    struct error error;
    bool written = report_audit(audit, &source, formats[options->output], stdout, &error);
    log_phase("report", &started_ms);
    bool failed = fails(options, audit);
    audit_free(audit);
    if (!written)
        return cli_fail(&error);
    return failed ? EXIT_FINDINGS : EXIT_DONE;
}

static int audit_manifests(const struct options *options, struct inputs *inputs)
{
    struct what_if what_if = {.store = inputs->store,
                              .scheduler = &inputs->scheduler,
                              .replicas = UNSET,
                              .now_ms = inputs->now_ms};
    struct simulation proposal = {0};
    struct error error;
    bool applied = inputs_read_manifests(options, inputs, &what_if.manifests, &error) &&
                   simulate_and_apply(&what_if, &proposal, &error);
    int code = applied ? audit_cluster(options, inputs, &proposal) : cli_fail(&error);
    simulation_free(&proposal);
    return code;
}

int command_audit(const struct options *options)
{
    struct inputs inputs = {0};
    int64_t started_ms = clock_steady_ms();
    int code = inputs_load(options, &inputs);
    log_phase("load", &started_ms);
    if (code == EXIT_DONE)
        code = options->filenames.count ? audit_manifests(options, &inputs)
                                        : audit_cluster(options, &inputs, NULL);
    inputs_free(&inputs);
    return code;
}
