/* YAML and JSON files as trees that remember where each value stood. Policies, kubeconfigs,
 * scheduler configurations and YAML snapshots are all read through here.
 *
 * A byte order mark, CRLF and UTF-16 are accepted. Aliases and merge keys are resolved, and empty
 * documents skipped. Errors are ERROR_INPUT, and begin "NAME:LINE:COLUMN: ". */
#ifndef RESPREAD_DOCUMENT_H
#define RESPREAD_DOCUMENT_H

#include "respread/buffer.h"
#include "respread/error.h"
#include "respread/text.h"

enum doc_type {
    DOC_NULL,
    DOC_SCALAR,
    DOC_LIST,
    DOC_MAP
};

struct doc_entry {
    const struct doc *key; /* a scalar; NULL in a list */
    const struct doc *value;
};

struct doc {
    enum doc_type type;
    int line; /* from 1 */
    int column;
    bool quoted;      /* a scalar that is a string whatever it looks like */
    const char *text; /* a scalar's; "" otherwise */
    /* In written order, merged ones first. A repeated key stays, so that it can be reported. */
    struct LIST(struct doc_entry) entries;
};
struct docs LIST(const struct doc *);

/* Reads a whole file, or stdin for "-", refusing one of more than `limit` bytes. */
MUST_CHECK bool document_read_file(const char *path, size_t limit, struct buffer *out,
                                   struct error *error);
/* Parses every document in `bytes` into `arena`. `name` is for errors. */
MUST_CHECK bool document_parse(struct arena *arena, const char *name, const char *bytes,
                               size_t length, struct docs *out, struct error *error);
/* Both steps, for a configuration file, under the size limit for those. */
MUST_CHECK bool document_load(struct arena *arena, const char *path, struct docs *out,
                              struct error *error);

/* The last value of `key`; NULL if that is null or missing, or `map` is NULL or no map. */
const struct doc *doc_get(const struct doc *map, const char *key);
/* The text of that value, or "". */
const char *doc_get_text(const struct doc *map, const char *key);
/* A scalar as YAML 1.1 reads it (yes, off, 0x10, 1_000), quoted or not. */
MUST_CHECK bool doc_to_bool(const struct doc *doc, bool *value);
MUST_CHECK bool doc_to_int(const struct doc *doc, int64_t *value);

#endif
