/* The result of `respread history`. Everything is borrowed. */
#ifndef RESPREAD_LOGBOOK_REPORT_H
#define RESPREAD_LOGBOOK_REPORT_H

#include "respread/logbook.h"
#include "respread/report.h"

/* A workload, or with no `workload` a whole namespace, that is left alone after a miss. */
struct back_off {
    const char *namespace;
    const char *workload;
    int64_t until_ms;
};

/* How one installation stands, and what it has done. */
struct installation_story {
    const char *workload;   /* NULL for runs from outside the cluster, and for a file */
    const char *namespace;  /* these two name its ConfigMap; NULL for a file */
    const char *name;       /* NULL too if it keeps none */
    const char *unreadable; /* why the logbook is, or NULL */
    bool suspended;
    bool paused;
    struct VEC(struct back_off) back_offs;
    struct logbook book;
};

struct logbook_report {
    struct report_source source; /* without a store */
    int64_t since_ms;            /* or 0 */
    const char *only_namespace;  /* may be NULL */
    bool knows_pauses;
    struct VEC(const char *) paused_namespaces;
    struct VEC(struct installation_story) stories;
};

MUST_CHECK bool logbook_report_text(const struct logbook_report *report, FILE *out,
                                    struct error *error);
MUST_CHECK bool logbook_report_json(const struct logbook_report *report, FILE *out,
                                    struct error *error);

#endif
