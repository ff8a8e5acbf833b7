/* What every report opens with: where its facts come from. */
#ifndef REPORT_SOURCE_H
#define REPORT_SOURCE_H

#include "respread/json_writer.h"
#include "respread/report.h"

/* "cluster.yaml: 3 nodes, 6 pods" */
NEVER_NULL const char *source_describe(const struct report_source *source, size_t nodes,
                                       size_t pods, struct arena *arena);
/* The members that open a JSON report. */
void source_write_json(const struct report_source *source, const char *kind,
                       struct json_writer *json);

#endif
