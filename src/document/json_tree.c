/* jansson's values do not know where they stood, but they keep their order. So a cursor follows
 * them through the text, one token for each, and picks up lines and the spelling of numbers. */
#include "respread/json_reader.h"

#include <jansson.h>

struct cursor {
    struct arena *arena;
    const char *at;
    const char *end;
    const char *line_start;
    struct text_position line; /* of line_start */
};

static void skip_punctuation(struct cursor *cursor)
{
    for (; cursor->at < cursor->end; cursor->at++) {
        char c = *cursor->at;
        if (c == '\n') {
            cursor->line = (struct text_position){cursor->line.line + 1, 1};
            cursor->line_start = cursor->at + 1;
        } else if (c > ' ' && c != ',' && c != ':' && c != ']' && c != '}') {
            return;
        }
    }
}

/* The text is known to be valid and to end in a bracket, which stops every loop here. */
static const char *token_end(const char *at)
{
    if (*at == '{' || *at == '[')
        return at + 1;
    if (*at != '"') {
        while (*at > ' ' && *at != ',' && *at != ']' && *at != '}')
            at++;
        return at;
    }
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

/* Without a `text`, a scalar is the token as it was written. */
static struct doc *take_token(struct cursor *cursor, enum doc_type type, const char *text,
                              size_t length)
{
    skip_punctuation(cursor);
    const char *token = cursor->at;
    cursor->at = token_end(token);
    struct doc *doc = ARENA_NEW(cursor->arena, struct doc);
    *doc = (struct doc){.type = type,
                        .line = cursor->line.line,
                        .column = cursor->line.column + (int)(token - cursor->line_start),
                        .quoted = text != NULL,
                        .text = ""};
    if (type == DOC_SCALAR)
        doc->text = text ? doc_text_new(cursor->arena, text, length)
                         : arena_text_n(cursor->arena, token, (size_t)(cursor->at - token));
    return doc;
}

/* NULL if it is nested too deeply. */
static const struct doc *convert(struct cursor *cursor, json_t *json, int depth)
{
    if (depth > DOC_MAX_DEPTH)
        return NULL;
    if (!json_is_object(json) && !json_is_array(json))
        return take_token(cursor, json_is_null(json) ? DOC_NULL : DOC_SCALAR,
                          json_string_value(json), json_string_length(json));

    struct doc *doc = take_token(cursor, json_is_object(json) ? DOC_MAP : DOC_LIST, NULL, 0);
    size_t count = json_object_size(json) + json_array_size(json);
    struct doc_entry *entries = ARENA_ARRAY(cursor->arena, struct doc_entry, count);
    void *member = json_object_iter(json);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next(json, member)) {
        if (member)
            entries[i].key = take_token(cursor, DOC_SCALAR, json_object_iter_key(member),
                                        strlen(json_object_iter_key(member)));
        entries[i].value = convert(
            cursor, member ? json_object_iter_value(member) : json_array_get(json, i), depth + 1);
        if (!entries[i].value)
            return NULL;
    }
    doc->entries.items = entries;
    doc->entries.count = count;
    return doc;
}

/* Counts commas, so that jansson is never asked to build millions of tiny values. */
static bool has_too_many_values(const char *bytes, size_t length)
{
    size_t commas = 0;
    for (size_t i = 0; length > DOC_MAX_VALUES && i < length; i++)
        commas += bytes[i] == ',' || bytes[i] == '[' || bytes[i] == '{';
    return commas > DOC_MAX_VALUES;
}

static bool too_deep(const char *name, int line, struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s:%d:1: nested deeper than the limit of %d levels", name,
                     line, DOC_MAX_DEPTH);
}

bool json_reader_parse(struct arena *arena, const char *name, struct text_position start,
                       const char *bytes, size_t length, const struct doc **out,
                       struct error *error)
{
    if (length > DOC_MAX_BYTES || has_too_many_values(bytes, length))
        return error_set(error, ERROR_INPUT, "%s:%d:%d: past the limit of %d MiB or %d values",
                         name, start.line, start.column, DOC_MAX_BYTES >> 20, DOC_MAX_VALUES);
    json_error_t failure;
    json_t *json =
        json_loadb(length ? bytes : "", length,
                   JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &failure);
    if (!json) {
        int line = start.line + MAX(failure.line, 1) - 1;
        int column = MAX(failure.column, 1) + (line == start.line ? start.column - 1 : 0);
        if (json_error_code(&failure) == json_error_stack_overflow)
            return too_deep(name, line, error);
        return error_set(error, ERROR_INPUT, "%s:%d:%d: not valid JSON: %s", name, line, column,
                         failure.text);
    }
    struct cursor cursor = {arena, bytes, bytes + length, bytes, start};
    *out = convert(&cursor, json, 0);
    json_decref(json);
    return *out || too_deep(name, cursor.line.line, error);
}
