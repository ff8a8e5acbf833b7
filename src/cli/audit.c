#include "respread/audit.h"
#include "cli.h"
#include "respread/clock.h"
#include "respread/controller.h"
#include "respread/report.h"

static void log_phase(const char *phase, int64_t *started_ms)
{
    int64_t now_ms = clock_steady_ms();
    log_timing(phase, now_ms - *started_ms);
    *started_ms = now_ms;
}

static int audit_cluster(const struct options *options, const struct inputs *inputs)
{
    static const enum report_format formats[] = {
        [OUTPUT_TEXT] = REPORT_TEXT, [OUTPUT_JSON] = REPORT_JSON, [OUTPUT_HTML] = REPORT_HTML};
    int64_t started_ms = clock_steady_ms();
    struct audit *audit = audit_new(&(struct audit_options){
        .store = inputs->store,
        .scheduler = &inputs->scheduler,
        .topology_key = options->topology_key,
        .only_namespace = text_empty(options->namespace) ? NULL : options->namespace,
        .now_ms = inputs->now_ms,
    });
    log_phase("index", &started_ms);
    audit_constraints(audit);
    log_phase("constraints", &started_ms);
    audit_outages(audit);
    log_phase("outages", &started_ms);

    struct report_source source = {inputs->store, inputs->source, inputs->now_ms,
                                   inputs->assumptions};
    struct error error;
    bool written = report_audit(audit, &source, formats[options->output], stdout, &error);
    log_phase("report", &started_ms);
    bool found = audit->severities[FINDING_WARNING] || audit->severities[FINDING_CRITICAL];
    audit_free(audit);
    if (!written)
        return cli_fail(&error);
    return found && options->fail_on_findings ? EXIT_FINDINGS : EXIT_DONE;
}

int command_audit(const struct options *options)
{
    struct inputs inputs = {0};
    int64_t started_ms = clock_steady_ms();
    int code = inputs_load(options, &inputs);
    log_phase("load", &started_ms);
    if (code == EXIT_DONE)
        code = audit_cluster(options, &inputs);
    inputs_free(&inputs);
    return code;
}
