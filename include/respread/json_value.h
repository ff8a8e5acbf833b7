/* Between our strings and jansson's values, for the JSON that respread sends, stores and logs. */
#ifndef RESPREAD_JSON_VALUE_H
#define RESPREAD_JSON_VALUE_H

#include <jansson.h>

#include "respread/buffer.h"

/* A new string, even of text that jansson would refuse: broken UTF-8 becomes U+FFFD. */
json_t *json_value_text(const char *text);
/* Adds `json` on one line, and releases it. `flags` are those of json_dumps. */
void json_value_write(json_t *json, size_t flags, struct buffer *out);

/* Adds a quoted JSON string, in ASCII, which is safe on a terminal too. */
void json_value_quote(const char *text, struct buffer *out);

#endif
