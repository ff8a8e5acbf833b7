/* Reading files, and telling JSON from YAML. */
#include "respread/document.h"

#include <errno.h>

#include "yaml_reader.h"

enum {
    LOOKAHEAD_BYTES = 4096
};

static const char spaces[] = " \t\r\n";

bool document_read_file(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    bool is_stdin = text_eq(path, "-");
    FILE *file = is_stdin ? stdin : fopen(path, "rbe");
    if (!file)
        return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
    char piece[16 * 1024];
    size_t total = 0, length;
    do {
        length = fread(piece, 1, sizeof piece, file);
        total += length;
        buffer_add(out, piece, length);
    } while (length == sizeof piece && total <= limit);
    int failure = ferror(file) ? errno : 0;
    if (!is_stdin)
        (void)fclose(file);

    if (failure)
        return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(failure));
    if (total > limit)
        return error_set(error, ERROR_INPUT, "%s: larger than the limit of %zu %s", path,
                         limit >> (limit >> 20 ? 20 : 10), limit >> 20 ? "MiB" : "KiB");
    return true;
}

bool document_to_utf8(const char *name, const char *bytes, size_t length, struct buffer *out,
                      struct error *error)
{
    struct source source = {.name = name, .memory = {bytes, length}};
    bool ok = source_fill(&source, SIZE_MAX, error);
    if (ok)
        buffer_add(out, source_text(&source), source_length(&source));
    source_free(&source);
    return ok;
}

/* YAML's flow style begins with a brace too, but seldom quotes its first key. */
static bool looks_like_json(const char *text)
{
    text += strspn(text, spaces);
    if (*text == '[')
        text += 1 + strspn(text + 1, spaces);
    return *text == '{' && text[1 + strspn(text + 1, spaces)] == '"';
}

struct collection {
    struct arena *arena;
    struct VEC(const struct doc *) docs;
};

static bool collect(void *context, const struct doc *document, struct error *error)
{
    struct collection *collection = context;
    (void)error;
    VEC_PUSH(collection->arena, &collection->docs, document);
    return true;
}

/* libyaml trips over some JSON, such as surrogate pairs, so jansson goes first. What jansson
 * refuses may still be YAML: a comment, a trailing comma, a repeated key. */
static bool parse_whole(struct source *source, struct collection *found, struct error *error)
{
    const struct doc_visitor visitor = {.document = collect, .context = found};
    if (!looks_like_json(source_text(source)))
        return yaml_reader_run(source, TEXT_START, found->arena, &visitor, error);

    const struct doc *doc;
    struct error as_json, as_yaml;
    if (json_reader_parse(found->arena, source->name, TEXT_START, source_text(source),
                          source_length(source), &doc, &as_json))
        return collect(found, doc, error);
    if (yaml_reader_run(source, TEXT_START, found->arena, &visitor, &as_yaml))
        return true;
    *error = as_json;
    return false;
}

bool document_parse(struct arena *arena, const char *name, const char *bytes, size_t length,
                    struct docs *out, struct error *error)
{
    return document_parse_within(arena, name, bytes, length, 0, out, error);
}

bool document_parse_within(struct arena *arena, const char *name, const char *bytes, size_t length,
                           size_t most_repeated, struct docs *out, struct error *error)
{
    struct source source = {
        .name = name, .memory = {bytes, length}, .most_repeated = most_repeated};
    struct collection found = {.arena = arena};
    bool ok = source_fill(&source, SIZE_MAX, error) && parse_whole(&source, &found, error);
    source_free(&source);
    *out = (struct docs){found.docs.items, found.docs.count};
    return ok;
}

bool document_load(struct arena *arena, const char *path, struct docs *out, struct error *error)
{
    struct buffer text = {0};
    bool ok = document_read_file(path, DOC_MAX_BYTES, &text, error) &&
              document_parse(arena, path, text.bytes, text.length, out, error);
    buffer_free(&text);
    return ok;
}

/* Skips blank lines, but not the indentation of the next, which matters to YAML. */
static bool skip_blank_lines(struct source *source, struct text_position *at, struct error *error)
{
    while (source_fill(source, LOOKAHEAD_BYTES, error)) {
        const char *text = source_text(source);
        size_t blank = strspn(text, " \t\r");
        if (text_starts(text, BYTE_ORDER_MARK)) {
            source->taken += strlen(BYTE_ORDER_MARK);
        } else if (text[blank] == '\n') {
            source->taken += blank + 1;
            *at = (struct text_position){MIN(at->line + 1, INT32_MAX / 2), 1};
        } else {
            source->taken += source->ended && blank == source_length(source) ? blank : 0;
            return true;
        }
    }
    return false;
}

static bool stream_json(struct source *source, struct text_position *at,
                        const struct doc_visitor *visitor, struct error *error)
{
    struct json_reader *reader = json_reader_new(source->name, *at, visitor);
    bool ok = true;
    while (ok && !json_reader_is_done(reader)) {
        size_t used = 0;
        ok = source_fill(source, 1, error) &&
             json_reader_feed(reader, source_text(source), source_length(source), &used, error);
        *at = json_reader_position(reader);
        if (ok && !source_length(source))
            ok = error_set(error, ERROR_INPUT,
                           "%s:%d:%d: not valid JSON: the file is cut off, or a bracket is missing",
                           source->name, at->line, at->column);
        source->taken += used;
    }
    /* A stream cannot be read a second time, as a whole file is. */
    if (json_reader_is_unparsable(reader))
        error_format(error, error->kind, "%s; if it is YAML, begin it with a line of ---",
                     error->text);
    json_reader_free(reader);
    return ok;
}

static bool stream(struct source *source, const struct doc_visitor *visitor, struct error *error)
{
    struct text_position at = TEXT_START;
    bool ok = skip_blank_lines(source, &at, error);
    while (ok && looks_like_json(source_text(source)))
        ok = stream_json(source, &at, visitor, error) && skip_blank_lines(source, &at, error);
    ok = ok && yaml_reader_run(source, at, NULL, visitor, error);
    source_free(source);
    return ok;
}

bool document_stream(FILE *in, const char *name, const struct doc_visitor *visitor,
                     struct error *error)
{
    return stream(&(struct source){.name = name, .file = in}, visitor, error);
}

bool document_stream_bytes(const char *bytes, size_t length, const char *name,
                           const struct doc_visitor *visitor, struct error *error)
{
    return stream(&(struct source){.name = name, .memory = {bytes, length}}, visitor, error);
}
