/* Turns what the API server sends into objects interned in a pool. One table per kind drives both
 * the protobuf reader and the JSON one. Nothing here keeps the caller's bytes. */
#ifndef RESPREAD_DECODE_H
#define RESPREAD_DECODE_H

#include "respread/document.h"
#include "respread/store.h"

enum encoding {
    ENCODING_PROTOBUF,
    ENCODING_JSON
};

/* A whole response body that holds one object. */
MUST_CHECK bool decode_object(struct pool *pool, enum kind kind, enum encoding encoding,
                              const char *bytes, size_t length, const void **object,
                              struct error *error);

/* An object of a file. If it is of a namespaced kind and names no namespace, it gets `namespace`.
 * The error is ERROR_INPUT and names the field; `culprit` is then the value at fault. */
MUST_CHECK bool decode_document(struct pool *pool, enum kind kind, const struct doc *doc,
                                const char *namespace, const void **object,
                                const struct doc **culprit, struct error *error);

/* A Status, which the server sends in place of an object when it says no. */
struct api_status {
    int code;
    char reason[64];
    char cause[64]; /* details.causes[0].reason */
    char message[512];
};

/* Tells the encoding by the magic number. False if the body is no Status. */
MUST_CHECK bool decode_status(const char *bytes, size_t length, struct api_status *status);

/* Reads one list response in pieces of any size, holding no more than one item's bytes. */
struct list_reader;

struct list_page {
    struct objects objects; /* all three are the reader's, until it is freed */
    const char *resource_version;
    const char *continue_token; /* "" on the last page */
};

NEVER_NULL struct list_reader *list_reader_new(struct pool *pool, enum kind kind,
                                               enum encoding encoding);
MUST_CHECK bool list_reader_feed(struct list_reader *reader, const char *bytes, size_t length,
                                 struct error *error);
/* Fails if the list was cut off. */
MUST_CHECK bool list_reader_finish(struct list_reader *reader, struct list_page *page,
                                   struct error *error);
void list_reader_free(struct list_reader *reader);

enum watch_type {
    WATCH_PUT,
    WATCH_DELETE,
    WATCH_BOOKMARK,
    WATCH_ERROR
};

struct watch_event {
    enum watch_type type;
    const void *object; /* for a put or a delete */
    char resource_version[128];
    struct api_status status; /* for an error */
};

/* Decodes the first event of a watch stream, and sets `used` to its length, or to 0 if the event
 * is not all there yet. */
MUST_CHECK bool decode_watch_event(struct pool *pool, enum kind kind, enum encoding encoding,
                                   const char *bytes, size_t length, size_t *used,
                                   struct watch_event *event, struct error *error);

#endif
