/* Reports of a plan and of an audit: text for people, JSON for programs, and one HTML file. They
 * borrow everything they are given, and names from the cluster stay text in all three. */
#ifndef RESPREAD_REPORT_H
#define RESPREAD_REPORT_H

#include <stdio.h>

#include "respread/plan.h"
#include "respread/settings.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
    REPORT_HTML
};

/* Where a report's facts come from. */
struct report_source {
    struct store *store;
    const char *name;         /* the server or the snapshot's path; may be NULL */
    int64_t now_ms;           /* the moment that it describes, or 0 */
    struct texts assumptions; /* for JSON and HTML; beside text, the log has them */
};

/* What a dry run found by planning again with other settings. */
struct unlock {
    const char *setting;
    size_t cures; /* how many more violations */
    const char *message;
};

struct unlocks {
    struct VEC(struct unlock) list;
    const char *left_out; /* a sentence on what was not tried, or NULL */
};

struct plan_report {
    struct report_source source;
    const struct plan *plan;
    const struct policy_set *policies;
    bool dry_run;
    bool detailed;              /* the text also has the policies' settings, and each move's wave */
    const char *only_namespace; /* may be NULL */
    struct unlocks unlocks;
    const struct assignment *assignment; /* for an order, or NULL */
    bool refused;                        /* the order, so that nothing was changed */
};

struct audit;

/* Both flush `out`, and fail with ERROR_SYSTEM if it could not be written. */
MUST_CHECK bool report_plan(const struct plan_report *report, enum report_format format, FILE *out,
                            struct error *error);
MUST_CHECK bool report_audit(const struct audit *audit, const struct report_source *source,
                             enum report_format format, FILE *out, struct error *error);

#endif
