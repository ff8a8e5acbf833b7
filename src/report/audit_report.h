/* An audit in the three formats, and the sentences that they share. */
#ifndef REPORT_AUDIT_REPORT_H
#define REPORT_AUDIT_REPORT_H

#include "respread/audit.h"
#include "respread/json_writer.h"
#include "respread/report.h"
#include "respread/simulate.h"
#include "respread/terminal.h"

/* The worst outage and the count of findings, in two sentences. */
NEVER_NULL const char *audit_summarize(const struct audit *audit, struct arena *arena);
/* What the audit is confined to, as in "only namespace shop"; or NULL. */
const char *audit_scope(const struct audit *audit, struct arena *arena);
/* The reasons for an outage's verdict, in sentences that do not name its domain. */
void outage_describe(const struct outage *outage, struct buffer *out);
/* All that an outage does to a workload, in sentences that do not name the workload. */
void impact_describe(const struct impact *impact, struct buffer *out);

void audit_write_text(const struct audit *audit, const struct report_source *source,
                      struct terminal *terminal);
/* The members of the report's object. */
void audit_write_json(const struct audit *audit, const struct report_source *source,
                      struct json_writer *json);
/* The same for the page, with a picture. Its outages are packed, since a cluster of 5,000 nodes has
 * 150,000 impacts by hostname. */
void audit_write_page_data(const struct audit *audit, const struct report_source *source,
                           struct json_writer *json);

#endif
