/* YAML and JSON files as trees that remember where each value stood. Policies, kubeconfigs,
 * scheduler configurations and YAML snapshots are all read through here.
 *
 * A byte order mark, CRLF and UTF-16 are accepted. Aliases and merge keys are resolved, and empty
 * documents skipped. Errors are ERROR_INPUT, and begin "NAME:LINE:COLUMN: ". */
#ifndef RESPREAD_DOCUMENT_H
#define RESPREAD_DOCUMENT_H

#include <stdio.h>

#include "respread/buffer.h"
#include "respread/error.h"
#include "respread/text.h"

/* Limits on one configuration file, or on one object of a stream. */
enum {
    DOC_MAX_BYTES = 16 << 20,
    DOC_MAX_VALUES = 1000000,
    DOC_MAX_DEPTH = 200
};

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

/* A copy of the bytes, for a scalar's text. One that ended at a NUL could be valid without the
 * rest, so a byte that YAML refuses takes the NUL's place. */
NEVER_NULL char *doc_text_new(struct arena *arena, const char *bytes, size_t length);

/* Reads a whole file, or stdin for "-", refusing one of more than `limit` bytes. */
MUST_CHECK bool document_read_file(const char *path, size_t limit, struct buffer *out,
                                   struct error *error);
/* Appends the bytes as UTF-8 without a byte order mark, whatever they were saved in. */
MUST_CHECK bool document_to_utf8(const char *name, const char *bytes, size_t length,
                                 struct buffer *out, struct error *error);
/* Parses every document in `bytes` into `arena`. `name` is for errors. */
MUST_CHECK bool document_parse(struct arena *arena, const char *name, const char *bytes,
                               size_t length, struct docs *out, struct error *error);
/* The same for a stranger's text, whose aliases may repeat no more than `most_repeated` values. */
MUST_CHECK bool document_parse_within(struct arena *arena, const char *name, const char *bytes,
                                      size_t length, size_t most_repeated, struct docs *out,
                                      struct error *error);
/* Both steps, for a configuration file, under the size limit for those. */
MUST_CHECK bool document_load(struct arena *arena, const char *path, struct docs *out,
                              struct error *error);

/* Receives a stream piece by piece. Each tree is gone when the call returns. */
struct doc_visitor {
    /* An element of a document that is a list, or of a document's `items`. `head` is as much of
     * that document as came before. */
    bool (*item)(void *context, const struct doc *head, const struct doc *item,
                 struct error *error);
    /* A whole document, less the elements that `item` was given. */
    bool (*document)(void *context, const struct doc *document, struct error *error);
    void *context;
};

/* Reads YAML documents or concatenated JSON, holding one item at a time. */
MUST_CHECK bool document_stream(FILE *in, const char *name, const struct doc_visitor *visitor,
                                struct error *error);
MUST_CHECK bool document_stream_bytes(const char *bytes, size_t length, const char *name,
                                      const struct doc_visitor *visitor, struct error *error);

NEVER_NULL const struct doc *doc_copy(struct arena *arena, const struct doc *doc);
/* The last value of `key`; NULL if that is null or missing, or `map` is NULL or no map. */
const struct doc *doc_get(const struct doc *map, const char *key);
/* The text of that value, or "". */
const char *doc_get_text(const struct doc *map, const char *key);
/* A scalar as YAML 1.1 reads it (yes, off, 0x10, 1_000), quoted or not. */
MUST_CHECK bool doc_to_bool(const struct doc *doc, bool *value);
MUST_CHECK bool doc_to_int(const struct doc *doc, int64_t *value);

#endif
