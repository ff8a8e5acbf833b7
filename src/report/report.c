#include "respread/report.h"

#include "audit_report.h"
#include "page.h"
#include "picture.h"
#include "plan_digest.h"
#include "source.h"
#include "stream.h"

static struct json_writer begin_object(enum report_format format, FILE *out)
{
    struct json_writer json = {
        .out = out, .compact = format == REPORT_HTML, .in_script = format == REPORT_HTML};
    json_open_object(&json, NULL);
    return json;
}

static bool end_object(struct json_writer *json, struct error *error)
{
    json_close(json);
    if (!json_finish(json, error))
        return false;
    if (json->in_script)
        page_end(json->out);
    return stream_flush(json->out, error);
}

static bool write_plan(struct plan_digest *digest, enum report_format format, FILE *out,
                       struct error *error)
{
    const struct plan_report *report = digest->report;
    if (format == REPORT_TEXT) {
        struct terminal terminal = terminal_open(out);
        (report->assignment ? order_write_text : plan_write_text)(digest, &terminal);
        return terminal_finish(&terminal, error);
    }
    if (format == REPORT_HTML)
        page_begin(out, report->dry_run ? "respread dry run" : "respread cycle",
                   source_describe(&report->source, report->plan->node_count,
                                   report->plan->pod_count, &digest->arena),
                   digest->summary);
    struct json_writer json = begin_object(format, out);
    plan_write_json(digest, &json);
    if (format == REPORT_HTML)
        picture_write_plan(report->source.store, report->plan, &json);
    return end_object(&json, error);
}

bool report_plan(const struct plan_report *report, enum report_format format, FILE *out,
                 struct error *error)
{
    struct plan_digest digest;
    plan_digest_init(&digest, report);
    bool written = write_plan(&digest, format, out, error);
    plan_digest_free(&digest);
    return written;
}

bool report_audit(const struct audit *audit, const struct report_source *source,
                  enum report_format format, FILE *out, struct error *error)
{
    if (format == REPORT_TEXT) {
        struct terminal terminal = terminal_open(out);
        audit_write_text(audit, source, &terminal);
        return terminal_finish(&terminal, error);
    }
    if (format == REPORT_HTML) {
        struct arena arena = {0};
        page_begin(out, "respread audit",
                   source_describe(source, (size_t)sched_node_count(audit->sched),
                                   sched_pods(audit->sched)->count, &arena),
                   audit_summarize(audit, &arena));
        arena_free(&arena);
    }
    struct json_writer json = begin_object(format, out);
    if (format == REPORT_HTML)
        audit_write_page_data(audit, source, &json);
    else
        audit_write_json(audit, source, &json);
    return end_object(&json, error);
}
