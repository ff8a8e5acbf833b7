/* The results of explain and simulate, for people and for programs. The text shows as much as a
 * screen holds, and the JSON everything. Each flushes `out`, and fails with ERROR_SYSTEM if it
 * could not be written. */
#ifndef RESPREAD_INSPECT_REPORT_H
#define RESPREAD_INSPECT_REPORT_H

#include "respread/explain.h"
#include "respread/report.h"
#include "respread/simulate.h"

MUST_CHECK bool explanation_write_text(const struct explanation *explanation, FILE *out,
                                       struct error *error);
MUST_CHECK bool explanation_write_json(const struct explanation *explanation,
                                       const struct report_source *source, FILE *out,
                                       struct error *error);
MUST_CHECK bool simulation_write_text(const struct simulation *simulation, FILE *out,
                                      struct error *error);
MUST_CHECK bool simulation_write_json(const struct simulation *simulation,
                                      const struct report_source *source, FILE *out,
                                      struct error *error);

#endif
