/* What `respread history` shows: the moves of past cycles, and how the last run ended.
 *
 * It is for people only. No decision reads it, unlike the back-offs of history.h. Its texts are
 * borrowed, and may be NULL unless a comment says otherwise. docs/history.md has the stored form.
 */
#ifndef RESPREAD_LOGBOOK_H
#define RESPREAD_LOGBOOK_H

#include "respread/error.h"
#include "respread/json_value.h"
#include "respread/text.h"

#define LOGBOOK_KEY "history.json"
#define LOGBOOK_VERSION 1
#define LOGBOOK_MAX_BYTES ((size_t)512 * 1024)

struct logged_move {
    int64_t at_ms;
    int64_t settled_ms;    /* or 0 */
    const char *namespace; /* these five are never NULL */
    const char *pod;
    const char *from;
    const char *strategy;
    const char *outcome;
    const char *workload;
    const char *rule;
    const char *violation;
    const char *method;
    const char *to;
    const char *replacement;
    const char *note;
};

struct violation_count {
    const char *namespace; /* NULL for the whole cluster */
    int64_t before;
    int64_t after;
};

/* A cycle that moved something, or an order. */
struct logged_cycle {
    const char *id;      /* never NULL; a cycle is stored again and again while it lasts */
    const char *command; /* never NULL: run, or the order's */
    int64_t started_ms;
    int64_t finished_ms; /* 0 if it is under way, or its process died */
    const char *ended;   /* why it was cut short */
    /* The cluster's, and those of the namespaces that it moved pods in. None until it finishes,
     * and none for an order. */
    struct VEC(struct violation_count) violations;
    struct VEC(struct logged_move) moves;
};

struct last_run {
    int64_t at_ms; /* 0 if there was none */
    bool enforces; /* in any namespace */
    int64_t moves;
    int64_t violations_left;
    const char *failure;
    struct VEC(const char *) brakes; /* each as a clause */
};

/* Ready when zeroed. */
struct logbook {
    struct last_run last_run;
    struct VEC(struct logged_cycle) cycles; /* oldest first */
    int64_t dropped_until_ms;               /* the time of the latest move that it has lost, or 0 */
};

/* The name of its ConfigMap, from that of the state's; NULL if that is empty. */
const char *logbook_name(const char *state_name, struct arena *arena);

/* Adds a cycle, in place of any with the same id. */
void logbook_put(struct logbook *book, const struct logged_cycle *cycle, struct arena *arena);
/* Leaves only the moves from that time on, of one namespace unless that is NULL. */
void logbook_narrow(struct logbook *book, int64_t since_ms, const char *namespace);
/* The latest time that it names, or 0. */
int64_t logbook_latest_ms(const struct logbook *book);

/* A new object. Long texts are cut. */
NEVER_NULL json_t *logbook_to_json(const struct logbook *book);
/* The stored form, after dropping the oldest moves until that has LOGBOOK_MAX_BYTES at most. */
NEVER_NULL const char *logbook_encode(struct logbook *book, struct arena *arena);
/* All that it fills in is in `arena`. */
MUST_CHECK bool logbook_decode(const char *text, struct logbook *book, struct arena *arena,
                               struct error *error);

#endif
