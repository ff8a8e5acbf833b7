/* Cuts a JSON document into its items and the rest, its head, by counting brackets. Whether the
 * pieces are valid is for jansson to say. */
#include "respread/json_reader.h"

#include <stdlib.h>

/* Positions stop here, so that adding those within one object cannot overflow. */
#define MAX_POSITION (INT32_MAX / 2)

struct nesting {
    int64_t depth;
    bool in_string;
    bool escaped;
};

enum state {
    IN_HEAD,
    BEFORE_FIRST_ITEM,
    IN_ITEM,
    AFTER_ITEM,
    AFTER_COMMA,
    DONE
};

struct json_reader {
    const char *name;
    const struct doc_visitor *visitor;
    enum state state;
    struct nesting nesting;
    int64_t items_depth;
    struct text_position position;
    bool unparsable; /* jansson refused a piece */

    struct buffer head;
    struct text_position head_start;
    int items_line; /* where the items began */
    int cut_lines;  /* how many lines they took, which `head` lacks */
    struct arena arena;
    const struct doc *head_so_far; /* NULL until the items begin */

    struct buffer item;
    struct text_position item_start;
};

/* Returns whether `c` is a bracket that counts. */
static inline bool nest(struct nesting *nesting, char c)
{
    if (nesting->in_string) {
        nesting->in_string = nesting->escaped || c != '"';
        nesting->escaped = !nesting->escaped && c == '\\';
        return false;
    }
    nesting->in_string = c == '"';
    int step = (c == '{' || c == '[') - (c == '}' || c == ']');
    nesting->depth += step;
    return step != 0;
}

size_t json_reader_measure(const char *bytes, size_t length)
{
    struct nesting nesting = {0};
    for (size_t i = 0; i < length; i++)
        if (nest(&nesting, bytes[i]) && nesting.depth <= 0)
            return i + 1;
    return 0;
}

struct json_reader *json_reader_new(const char *name, struct text_position start,
                                    const struct doc_visitor *visitor)
{
    struct json_reader *reader = memory_alloc(1, sizeof *reader);
    *reader = (struct json_reader){
        .name = name, .visitor = visitor, .position = start, .head_start = start};
    return reader;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline void move_past(struct text_position *position, char c)
{
    if (c == '\n')
        *position = (struct text_position){MIN(position->line + 1, MAX_POSITION), 1};
    else
        position->column += position->column < MAX_POSITION;
}

static bool refuse(const struct json_reader *reader, const char *problem, struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s:%d:%d: not valid JSON: %s", reader->name,
                     reader->position.line, reader->position.column, problem);
}

/* Steps back over spaces and then `word`, if that is what comes before `*end`. */
static bool follows(const char *text, size_t *end, const char *word)
{
    size_t length = strlen(word);
    while (*end > 0 && is_space(text[*end - 1]))
        --*end;
    if (*end < length || memcmp(text + *end - length, word, length) != 0)
        return false;
    *end -= length;
    return true;
}

/* Whether the bracket that ends the head opens the items. */
static bool opens_items(const struct json_reader *reader)
{
    const char *text = reader->head.bytes;
    size_t end = reader->head.length - 1;
    if (text[end] != '[' || reader->head_so_far)
        return false;
    return reader->nesting.depth == 1 || (reader->nesting.depth == 2 && follows(text, &end, ":") &&
                                          follows(text, &end, "\"items\""));
}

static bool parse(struct json_reader *reader, struct arena *arena, struct text_position start,
                  const struct buffer *piece, const struct doc **out, struct error *error)
{
    reader->unparsable =
        !json_reader_parse(arena, reader->name, start, piece->bytes, piece->length, out, error);
    return !reader->unparsable;
}

static bool begin_items(struct json_reader *reader, struct error *error)
{
    struct buffer closed = {0};
    buffer_add(&closed, reader->head.bytes, reader->head.length);
    buffer_add_text(&closed, reader->nesting.depth == 1 ? "]" : "]}");
    bool ok =
        parse(reader, &reader->arena, reader->head_start, &closed, &reader->head_so_far, error);
    buffer_free(&closed);
    reader->state = BEFORE_FIRST_ITEM;
    reader->items_depth = reader->nesting.depth;
    reader->items_line = reader->position.line;
    return ok;
}

/* Parses the head again with the lines of the items put back, so that the error has its own. */
static bool explain_head(struct json_reader *reader, struct error *error)
{
    struct text_position start = reader->head_start;
    const struct doc *unused;
    start.line += reader->cut_lines;
    return parse(reader, &reader->arena, start, &reader->head, &unused, error);
}

static bool end_document(struct json_reader *reader, struct error *error)
{
    const struct doc *doc;
    reader->state = DONE;
    if (!parse(reader, &reader->arena, reader->head_start, &reader->head, &doc, error))
        return explain_head(reader, error);
    return reader->visitor->document(reader->visitor->context, doc, error);
}

static bool end_item(struct json_reader *reader, struct error *error)
{
    struct arena arena = {0};
    const struct doc *item;
    bool ok = parse(reader, &arena, reader->item_start, &reader->item, &item, error) &&
              reader->visitor->item(reader->visitor->context, reader->head_so_far, item, error);
    arena_free(&arena);
    buffer_clear(&reader->item);
    reader->state = AFTER_ITEM;
    return ok;
}

/* Copies bytes to the head or the item, up to a bracket that leaves `depth` or fewer open. */
static bool copy_until(struct json_reader *reader, int64_t depth, struct buffer *into,
                       const char **at, const char *end)
{
    struct nesting nesting = reader->nesting;
    struct text_position position = reader->position;
    const char *next = *at;
    bool found = false;
    while (next < end && !found) {
        if (nesting.in_string && !nesting.escaped) {
            const char *from = next;
            while (next + 1 < end && *next != '"' && *next != '\\' && *next != '\n')
                next++;
            position.column = (int)MIN(position.column + (next - from), MAX_POSITION);
        }
        /* No string holds a line break. Stopping there has jansson name a missing quote. */
        found = nest(&nesting, *next) ? nesting.depth <= depth : nesting.in_string && *next == '\n';
        move_past(&position, *next++);
    }
    buffer_add(into, *at, (size_t)(next - *at));
    reader->nesting = nesting;
    reader->position = position;
    *at = next;
    return found;
}

static bool read_between_items(struct json_reader *reader, const char **at, struct error *error)
{
    char c = **at;
    if (c == '{' && reader->state != AFTER_ITEM) {
        reader->item_start = reader->position;
        reader->state = IN_ITEM;
    } else if (c == ']' && reader->state != AFTER_COMMA) {
        reader->cut_lines = reader->position.line - reader->items_line;
        reader->state = IN_HEAD;
    } else if (is_space(c) || (c == ',' && reader->state == AFTER_ITEM)) {
        reader->state = c == ',' ? AFTER_COMMA : reader->state;
        move_past(&reader->position, *(*at)++);
    } else {
        return refuse(reader,
                      reader->state == AFTER_ITEM ? "',' or ']' expected after an item"
                                                  : "an object expected as the next item",
                      error);
    }
    return true;
}

static bool read_some(struct json_reader *reader, const char **at, const char *end,
                      struct error *error)
{
    if (reader->state == IN_ITEM)
        return !copy_until(reader, reader->items_depth, &reader->item, at, end) ||
               end_item(reader, error);
    if (reader->state != IN_HEAD)
        return read_between_items(reader, at, error);
    if (!copy_until(reader, 2, &reader->head, at, end))
        return true;
    if (reader->nesting.depth <= 0 || reader->nesting.in_string)
        return end_document(reader, error);
    return !opens_items(reader) || begin_items(reader, error);
}

bool json_reader_feed(struct json_reader *reader, const char *bytes, size_t length, size_t *used,
                      struct error *error)
{
    for (*used = 0; *used < length && reader->state != DONE;) {
        const char *at = bytes + *used;
        if (!read_some(reader, &at, bytes + length, error))
            return false;
        *used = (size_t)(at - bytes);
        struct text_position start = reader->item.length ? reader->item_start : reader->head_start;
        if (MAX(reader->item.length, reader->head.length) > DOC_MAX_BYTES)
            return error_set(error, ERROR_INPUT,
                             "%s:%d:%d: one object is larger than the limit of %d MiB",
                             reader->name, start.line, start.column, DOC_MAX_BYTES >> 20);
        if (reader->nesting.depth > DOC_MAX_DEPTH)
            return error_set(error, ERROR_INPUT,
                             "%s:%d:%d: nested deeper than the limit of %d levels", reader->name,
                             start.line, start.column, DOC_MAX_DEPTH);
    }
    return true;
}

bool json_reader_is_done(const struct json_reader *reader)
{
    return reader->state == DONE;
}

bool json_reader_is_unparsable(const struct json_reader *reader)
{
    return reader->unparsable;
}

struct text_position json_reader_position(const struct json_reader *reader)
{
    return reader->position;
}

void json_reader_free(struct json_reader *reader)
{
    if (!reader)
        return;
    buffer_free(&reader->head);
    buffer_free(&reader->item);
    arena_free(&reader->arena);
    free(reader);
}
