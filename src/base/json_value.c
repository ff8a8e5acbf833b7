#include "respread/json_value.h"

#include <glib.h>

json_t *json_value_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return json_string(valid);
}

static int add_piece(const char *bytes, size_t length, void *buffer)
{
    buffer_add(buffer, bytes, length);
    return 0;
}

void json_value_write(json_t *json, size_t flags, struct buffer *out)
{
    (void)json_dump_callback(json, add_piece, out, flags | JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(json);
}

void json_value_quote(const char *text, struct buffer *out)
{
    json_value_write(json_value_text(text), JSON_ENSURE_ASCII, out);
}
