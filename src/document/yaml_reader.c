#include "yaml_reader.h"

#include <yaml.h>

#include "respread/map.h"

enum {
    /* Aliases may repeat DOC_MAX_VALUES values, and this many more for each one written out. */
    REPEATS_PER_VALUE = 10,
    /* A long scalar weighs one value more for each of these. */
    BYTES_PER_VALUE = 64,
    /* libyaml compares each %TAG directive with all before it. */
    MAX_DIRECTIVES = 1000,
    SLIP_REACH_LINES = 3
};

struct anchor {
    const struct doc *doc;
    uint64_t weight;
    int height;
};

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    struct source *source;
    const struct doc_visitor *visitor;
    struct error *error;
    bool streaming;

    struct text_position start;
    int input_line;   /* of the bytes that libyaml was given last */
    bool line_ended;  /* and whether they were the last of it */
    bool input_broke; /* the error is set already */
    int directives;
    const char *slip; /* the last that was seen, which may explain an error soon after it */
    int slip_line;

    struct arena *lasting; /* lives as long as the document */
    struct map anchors;
    int deepest;
    uint64_t written; /* weights, over the whole stream */
    uint64_t repeated;
    size_t held_values; /* in memory now */
    size_t lasting_values;
    size_t object_bytes; /* read since the last item or document */
};

struct entries VEC(struct doc_entry);

static struct text_position locate(const struct reader *reader, yaml_mark_t mark)
{
    size_t column = mark.column + (mark.line ? 1 : (size_t)reader->start.column);
    return (struct text_position){(int)MIN(mark.line + (size_t)reader->start.line, INT32_MAX),
                                  (int)MIN(column, INT32_MAX)};
}

static void blame(struct reader *reader, yaml_mark_t mark)
{
    struct text_position at = locate(reader, mark);
    error_prefix(reader->error, "%s:%d:%d", reader->source->name, at.line, at.column);
}

/* Gives false, as error_set does. */
#define refuse(reader, mark, ...)                                                                  \
    (error_format((reader)->error, ERROR_INPUT, __VA_ARGS__), blame(reader, mark), error_failed())

/* What pasting leaves in a file, and libyaml's messages do not name. */
static void look_for_slips(struct reader *reader, const char *line, size_t length)
{
    const char *slip = NULL, *words = line + strspn(line, " ");
    const char *lead = memchr(line, '\xc2', length);
    if (lead && lead[1] == '\xa0')
        slip = "a no-break space";
    else if (*words == '`' && text_starts(words, "```"))
        slip = "a Markdown fence";
    else if (*words == '/' && text_starts(words, "//"))
        slip = "a // comment";
    if (slip) {
        reader->slip = slip;
        reader->slip_line = reader->input_line;
    }
}

static bool prepare_input(struct reader *reader)
{
    struct source *source = reader->source;
    if (!source_fill(source, strlen("%TAG"), reader->error))
        return false;
    if (reader->line_ended && source_length(source)) {
        reader->input_line += reader->input_line < INT32_MAX;
        /* Files that were joined keep their byte order marks. */
        if (text_starts(source_text(source), BYTE_ORDER_MARK))
            source->taken += strlen(BYTE_ORDER_MARK);
        if (text_starts(source_text(source), "%TAG") && ++reader->directives > MAX_DIRECTIVES)
            return error_set(reader->error, ERROR_INPUT, "%s:%d:1: more than %d %%TAG directives",
                             source->name, reader->input_line, MAX_DIRECTIVES);
    }
    if (reader->streaming && reader->object_bytes > DOC_MAX_BYTES)
        return error_set(reader->error, ERROR_INPUT,
                         "%s:%d:1: one object is larger than the limit of %d MiB", source->name,
                         reader->input_line, DOC_MAX_BYTES >> 20);
    return source_fill(source, 1, reader->error);
}

/* Gives libyaml one line at a time, since it does not say on which line it met a bad byte. */
static int give_input(void *context, unsigned char *out, size_t room, size_t *given)
{
    struct reader *reader = context;
    reader->input_broke = !prepare_input(reader);
    if (reader->input_broke)
        return 0;
    const char *text = source_text(reader->source);
    size_t length = MIN(source_length(reader->source), room);
    const char *newline = memchr(text, '\n', length);
    *given = newline ? (size_t)(newline - text) + 1 : length;
    memcpy(out, text, *given);
    look_for_slips(reader, text, *given);
    reader->source->taken += *given;
    reader->object_bytes += *given;
    reader->line_ended = newline != NULL;
    return 1;
}

static bool explain_failure(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (reader->input_broke)
        return false;
    if (parser->error == YAML_READER_ERROR)
        return error_set(reader->error, ERROR_INPUT, "%s:%d:1: not UTF-8 text: %s",
                         reader->source->name, reader->input_line, problem);
    if (parser->error == YAML_SCANNER_ERROR && parser->unread && *parser->buffer.pointer == '\t')
        return refuse(reader, parser->problem_mark, "not valid YAML: indent with spaces, not tabs");
    if (reader->slip && reader->input_line - reader->slip_line <= SLIP_REACH_LINES)
        return refuse(reader, parser->problem_mark, "not valid YAML: %s; line %d has %s", problem,
                      reader->slip_line, reader->slip);
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        return refuse(reader, parser->problem_mark, "not valid YAML: %s %s from line %d", problem,
                      parser->context, locate(reader, parser->context_mark).line);
    return refuse(reader, parser->problem_mark, "not valid YAML: %s", problem);
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || explain_failure(reader);
}

/* Each of these starts at the first event of its value, and stops at the last. */
static bool read_value(struct reader *reader, struct arena *arena, int depth,
                       const struct doc *head, const struct doc **out);

static void read_scalar(struct reader *reader, struct arena *arena, struct doc *doc)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
    const char *text = (const char *)reader->event.data.scalar.value;
    const char *tag = (const char *)reader->event.data.scalar.tag;
    reader->written += reader->event.data.scalar.length / BYTES_PER_VALUE;
    doc->quoted = tag ? text_eq(tag, YAML_STR_TAG) || text_eq(tag, "!")
                      : reader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (doc->quoted || !texts_have((struct texts){nulls, COUNT_OF(nulls)}, text)) {
        doc->type = DOC_SCALAR;
        doc->text = doc_text_new(arena, text, reader->event.data.scalar.length);
    }
}

static bool read_alias(struct reader *reader, int depth, const struct doc **out)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct anchor *anchor = map_get_text(&reader->anchors, name);
    yaml_mark_t mark = reader->event.start_mark;
    if (!anchor)
        return refuse(reader, mark, "alias *%s has no finished anchor before it", name);
    *out = anchor->doc;
    reader->repeated += anchor->weight;
    reader->deepest = MAX(reader->deepest, depth + anchor->height);
    if (reader->deepest > DOC_MAX_DEPTH)
        return refuse(reader, mark, "nested deeper than the limit of %d levels", DOC_MAX_DEPTH);
    size_t most = reader->source->most_repeated;
    if (reader->repeated > (most ? most : DOC_MAX_VALUES + reader->written * REPEATS_PER_VALUE))
        return refuse(reader, mark, "aliases expand past the limit of %zu values",
                      most ? most : DOC_MAX_VALUES);
    return true;
}

static bool stream_item(struct reader *reader, int depth, const struct doc *head)
{
    struct arena arena = {0};
    const struct doc *item = NULL;
    size_t others = reader->held_values - reader->lasting_values;
    bool ok = read_value(reader, &arena, depth, NULL, &item) &&
              reader->visitor->item(reader->visitor->context, head, item, reader->error);
    reader->held_values = others + reader->lasting_values;
    reader->object_bytes = 0;
    arena_free(&arena);
    return ok;
}

/* With a `head`, the elements go to the visitor and the list stays empty. */
static bool read_list(struct reader *reader, struct arena *arena, int depth, const struct doc *head,
                      struct doc *list)
{
    struct entries entries = {0};
    list->type = DOC_LIST;
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        struct doc_entry entry = {0};
        if (head ? !stream_item(reader, depth + 1, head)
                 : !read_value(reader, arena, depth + 1, NULL, &entry.value))
            return false;
        if (!head)
            VEC_PUSH(arena, &entries, entry);
        list->entries.items = entries.items;
        list->entries.count = entries.count;
    }
    return false;
}

static bool is_merge(const struct doc_entry *entry)
{
    return !entry->key->quoted && text_eq(entry->key->text, "<<");
}

/* Adds the entries of `from` whose keys are not yet taken. */
static bool merge_one(struct arena *arena, const struct doc *from, struct map *taken,
                      struct entries *merged)
{
    if (from->type != DOC_MAP)
        return false;
    EACH (entry, from->entries) {
        void **owner = map_slot_text(taken, entry->key->text);
        if (!*owner)
            *owner = (void *)from;
        if (*owner == from)
            VEC_PUSH(arena, merged, *entry);
    }
    return true;
}

/* A map's own keys win over merged ones, and earlier merged maps over later ones. */
static bool resolve_merges(struct reader *reader, struct arena *arena, struct doc *map)
{
    struct arena scratch = {0};
    struct map taken = {.arena = &scratch};
    struct entries merged = {0};
    const struct doc *bad = NULL;
    EACH (entry, map->entries)
        *map_slot_text(&taken, entry->key->text) = map;
    EACH (entry, map->entries) {
        if (!is_merge(entry))
            continue;
        if (entry->value->type == DOC_LIST) {
            EACH (each, entry->value->entries)
                bad = merge_one(arena, each->value, &taken, &merged) ? bad : entry->key;
        } else if (!merge_one(arena, entry->value, &taken, &merged)) {
            bad = entry->key;
        }
    }
    arena_free(&scratch);
    if (bad)
        return error_set(reader->error, ERROR_INPUT, "%s:%d:%d: << takes a map or a list of maps",
                         reader->source->name, bad->line, bad->column);
    EACH (entry, map->entries)
        if (!is_merge(entry))
            VEC_PUSH(arena, &merged, *entry);
    map->entries.items = merged.items;
    map->entries.count = merged.count;
    return true;
}

static bool read_key(struct reader *reader, struct arena *arena, int depth, const struct doc **key)
{
    yaml_mark_t mark = reader->event.start_mark;
    if (!read_value(reader, arena, depth, NULL, key))
        return false;
    if ((*key)->type == DOC_MAP)
        return refuse(reader, mark, "a key must be text; is this a template with {{ }} left in?");
    if ((*key)->type == DOC_LIST)
        return refuse(reader, mark, "a key must be text, not a list");
    if ((*key)->type == DOC_NULL)
        *key = arena_copy(arena,
                          &(struct doc){DOC_SCALAR, (*key)->line, (*key)->column, .text = "null"},
                          sizeof **key);
    return true;
}

static bool read_map(struct reader *reader, struct arena *arena, int depth, struct doc *map)
{
    struct entries entries = {0};
    bool merges = false;
    map->type = DOC_MAP;
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return !merges || resolve_merges(reader, arena, map);
        struct doc_entry entry = {0};
        if (!read_key(reader, arena, depth + 1, &entry.key) || !advance(reader))
            return false;
        bool streamed = reader->streaming && depth == 0 && text_eq(entry.key->text, "items");
        if (!read_value(reader, arena, depth + 1, streamed ? map : NULL, &entry.value))
            return false;
        merges = merges || is_merge(&entry);
        VEC_PUSH(arena, &entries, entry);
        map->entries.items = entries.items;
        map->entries.count = entries.count;
    }
    return false;
}

static bool read_content(struct reader *reader, struct arena *arena, int depth,
                         const struct doc *head, const struct doc **out)
{
    yaml_mark_t mark = reader->event.start_mark;
    struct text_position at = locate(reader, mark);
    struct doc *doc = ARENA_NEW(arena, struct doc);
    *doc = (struct doc){DOC_NULL, at.line, at.column, .text = ""};
    *out = doc;
    reader->written++;
    reader->deepest = MAX(reader->deepest, depth);
    if (depth > DOC_MAX_DEPTH)
        return refuse(reader, mark, "nested deeper than the limit of %d levels", DOC_MAX_DEPTH);
    if (++reader->held_values > DOC_MAX_VALUES)
        return refuse(reader, mark, "more values than the limit of %d", DOC_MAX_VALUES);
    reader->lasting_values += arena == reader->lasting;

    if (reader->event.type == YAML_MAPPING_START_EVENT)
        return read_map(reader, arena, depth, doc);
    if (reader->event.type == YAML_SEQUENCE_START_EVENT)
        return read_list(reader, arena, depth, reader->streaming && depth == 0 ? doc : head, doc);
    read_scalar(reader, arena, doc);
    return true;
}

static const char *anchor_name(const yaml_event_t *event)
{
    if (event->type == YAML_MAPPING_START_EVENT)
        return (const char *)event->data.mapping_start.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return (const char *)event->data.sequence_start.anchor;
    return (const char *)event->data.scalar.anchor;
}

static bool read_value(struct reader *reader, struct arena *arena, int depth,
                       const struct doc *head, const struct doc **out)
{
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth, out);
    const char *name = anchor_name(&reader->event);
    if (!name)
        return read_content(reader, arena, depth, head, out);

    /* A later item may refer to this value, so it has to outlive its own. */
    void **slot = map_slot_text(&reader->anchors, name);
    struct anchor *anchor = ARENA_NEW(reader->lasting, struct anchor);
    uint64_t weight_before = reader->written + reader->repeated;
    int deepest_before = reader->deepest;
    reader->deepest = depth;
    if (!read_content(reader, reader->lasting, depth, NULL, out))
        return false;
    *anchor = (struct anchor){*out, reader->written + reader->repeated - weight_before,
                              reader->deepest - depth};
    *slot = anchor;
    reader->deepest = MAX(reader->deepest, deepest_before);
    return true;
}

static bool read_document(struct reader *reader, struct arena *arena)
{
    struct arena own = {0};
    const struct doc *doc = NULL;
    reader->lasting = arena ? arena : &own;
    reader->anchors = (struct map){.arena = reader->lasting};
    if (reader->streaming)
        reader->held_values = reader->lasting_values = reader->object_bytes = 0;
    bool ok = advance(reader) && read_value(reader, reader->lasting, 0, NULL, &doc) &&
              advance(reader) &&
              (doc->type == DOC_NULL ||
               reader->visitor->document(reader->visitor->context, doc, reader->error));
    arena_free(&own);
    reader->lasting = reader->anchors.arena = NULL;
    return ok;
}

bool yaml_reader_run(struct source *source, struct text_position start, struct arena *arena,
                     const struct doc_visitor *visitor, struct error *error)
{
    struct reader reader = {.source = source,
                            .visitor = visitor,
                            .error = error,
                            .streaming = !arena,
                            .start = start,
                            .input_line = start.line};
    if (!yaml_parser_initialize(&reader.parser))
        return error_set(error, ERROR_SYSTEM, "%s: out of memory", source->name);
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input(&reader.parser, give_input, &reader);

    bool ok = true;
    while (ok && reader.event.type != YAML_STREAM_END_EVENT)
        ok = advance(&reader) &&
             (reader.event.type != YAML_DOCUMENT_START_EVENT || read_document(&reader, arena));
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok;
}
