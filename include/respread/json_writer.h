/* Writes one JSON value to a stream as it is built, so that a large report is never in memory.
 * `key` names a member of an object, and is NULL inside an array and at the top. */
#ifndef RESPREAD_JSON_WRITER_H
#define RESPREAD_JSON_WRITER_H

#include <stdio.h>

#include "respread/buffer.h"
#include "respread/error.h"
#include "respread/text.h"

/* Ready as `{.out = stream}`. Nests up to 64 deep. */
struct json_writer {
    FILE *out;
    bool compact;   /* no white space */
    bool in_script; /* escapes '<', so that no text can end an HTML script element */

    struct buffer scratch;
    uint64_t arrays; /* a bit for each open level: an array, or an object */
    int depth;
    bool has_member;
};

void json_open_object(struct json_writer *json, const char *key);
void json_open_array(struct json_writer *json, const char *key);
/* Closes whichever was opened last. */
void json_close(struct json_writer *json);

/* A NULL `value` leaves a member out, and is null in an array. */
void json_put_text(struct json_writer *json, const char *key, const char *value);
void json_put_texts(struct json_writer *json, const char *key, struct texts values);
void json_put_int(struct json_writer *json, const char *key, int64_t value);
/* A finite one, to 12 significant digits. */
void json_put_number(struct json_writer *json, const char *key, double value);
void json_put_bool(struct json_writer *json, const char *key, bool value);

/* Ends the line, frees the writer and flushes. ERROR_SYSTEM if anything could not be written. */
MUST_CHECK bool json_finish(struct json_writer *json, struct error *error);

#endif
