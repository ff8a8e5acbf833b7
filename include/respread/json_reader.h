/* Strict JSON as the trees of document.h, for files and for servers that answer JSON. jansson
 * parses one object at a time, so a list of any length takes the memory of one item.
 * Errors are ERROR_INPUT, and begin "NAME:LINE:COLUMN: ". */
#ifndef RESPREAD_JSON_READER_H
#define RESPREAD_JSON_READER_H

#include "respread/document.h"

struct text_position {
    int line; /* both from 1 */
    int column;
};
#define TEXT_START ((struct text_position){1, 1})

/* Parses UTF-8 text that holds one object or array, and stands at `start` in its file. */
MUST_CHECK bool json_reader_parse(struct arena *arena, const char *name, struct text_position start,
                                  const char *bytes, size_t length, const struct doc **out,
                                  struct error *error);
/* The length up to the end of the first object or array, or 0 if it is not all there. */
size_t json_reader_measure(const char *bytes, size_t length);

/* Takes one document in pieces of any size, and hands its items and then itself to a visitor. */
struct json_reader;

/* `name` and `visitor` are borrowed. */
NEVER_NULL struct json_reader *json_reader_new(const char *name, struct text_position start,
                                               const struct doc_visitor *visitor);
/* Stops where the document ends, and sets `used` to the number of bytes it took. */
MUST_CHECK bool json_reader_feed(struct json_reader *reader, const char *bytes, size_t length,
                                 size_t *used, struct error *error);
bool json_reader_is_done(const struct json_reader *reader);
/* After a failure: whether the parser refused the text, rather than the visitor an object. */
bool json_reader_is_unparsable(const struct json_reader *reader);
/* Of the next byte. */
struct text_position json_reader_position(const struct json_reader *reader);
void json_reader_free(struct json_reader *reader);

#endif
