#include "respread/report.h"

#include "plan_digest.h"

bool report_plan(const struct plan_report *report, enum report_format format, FILE *out,
                 struct error *error)
{
    struct plan_digest digest;
    plan_digest_init(&digest, report);
    bool written;
    if (format == REPORT_TEXT) {
        struct terminal terminal = terminal_open(out);
        plan_write_text(&digest, &terminal);
        written = terminal_finish(&terminal, error);
    } else {
        struct json_writer json = {.out = out};
        json_open_object(&json, NULL);
        plan_write_json(&digest, &json);
        json_close(&json);
        written = json_finish(&json, error);
    }
    plan_digest_free(&digest);
    return written;
}
