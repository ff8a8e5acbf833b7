#include "respread/json_writer.h"

#include <assert.h>
#include <inttypes.h>

#include "respread/json_value.h"
#include "stream.h"

static void write_string(struct json_writer *json, const char *text)
{
    buffer_clear(&json->scratch);
    json_value_quote(text, &json->scratch);
    for (const char *at = buffer_text(&json->scratch); *at;) {
        size_t length = json->in_script ? strcspn(at, "<") : json->scratch.length;
        fwrite(at, 1, length, json->out);
        for (at += length; *at == '<'; at++)
            fputs("\\u003c", json->out);
    }
}

static void new_line(struct json_writer *json)
{
    if (!json->compact)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void begin_value(struct json_writer *json, const char *key)
{
    if (json->has_member)
        fputc(',', json->out);
    if (json->depth)
        new_line(json);
    if (key) {
        write_string(json, key);
        fputs(json->compact ? ":" : ": ", json->out);
    }
    json->has_member = true;
}

static void open_level(struct json_writer *json, const char *key, bool array)
{
    assert(json->depth < 64);
    begin_value(json, key);
    fputc(array ? '[' : '{', json->out);
    json->arrays = json->arrays << 1 | array;
    json->depth++;
    json->has_member = false;
}

void json_open_object(struct json_writer *json, const char *key)
{
    open_level(json, key, false);
}

void json_open_array(struct json_writer *json, const char *key)
{
    open_level(json, key, true);
}

void json_close(struct json_writer *json)
{
    assert(json->depth > 0);
    json->depth--;
    if (json->has_member)
        new_line(json);
    fputc(json->arrays & 1 ? ']' : '}', json->out);
    json->arrays >>= 1;
    json->has_member = true;
}

void json_put_text(struct json_writer *json, const char *key, const char *value)
{
    if (key && !value)
        return;
    begin_value(json, key);
    if (value)
        write_string(json, value);
    else
        fputs("null", json->out);
}

void json_put_texts(struct json_writer *json, const char *key, struct texts values)
{
    json_open_array(json, key);
    EACH (value, values)
        json_put_text(json, NULL, *value);
    json_close(json);
}

void json_put_int(struct json_writer *json, const char *key, int64_t value)
{
    begin_value(json, key);
    fprintf(json->out, "%" PRId64, value);
}

void json_put_number(struct json_writer *json, const char *key, double value)
{
    begin_value(json, key);
    fprintf(json->out, "%.12g", value);
}

void json_put_bool(struct json_writer *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}

bool json_finish(struct json_writer *json, struct error *error)
{
    assert(json->depth == 0);
    fputc('\n', json->out);
    buffer_free(&json->scratch);
    return stream_flush(json->out, error);
}
