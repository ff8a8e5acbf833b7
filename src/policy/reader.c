/* Finds the document to read, and reports problems at their place in the file. */
#include "reader.h"

#include <stdlib.h>

#include "respread/spelling.h"

static void report(struct reader *reader, struct file_problem problem)
{
    if (reader->reports++ >= READER_MOST_REPORTS)
        problem = (struct file_problem){SEVERITY_ERROR, .message = "too many problems to list"};
    problem.file = reader->file;
    if (problem.line) {
        problem.line += reader->line_offset;
        problem.column += reader->column_offset;
    }
    reader->errors += problem.severity == SEVERITY_ERROR || reader->problems->strict;
    problems_add(reader->problems, problem);
}

void value_report(struct value value, enum severity severity, const char *message, const char *fix)
{
    report(value.reader, (struct file_problem){.severity = severity,
                                               .line = value.at ? value.at->line : 0,
                                               .column = value.at ? value.at->column : 0,
                                               .message = message,
                                               .fix = fix});
}

void value_error(struct value value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(&value.reader->documents, format, arguments);
    va_end(arguments);
    value_report(value, SEVERITY_ERROR, message, NULL);
}

void value_warning(struct value value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(&value.reader->documents, format, arguments);
    va_end(arguments);
    value_report(value, SEVERITY_WARNING, message, NULL);
}

void value_refuse(struct value value, const char *wanted)
{
    if (value.doc && value.doc->type == DOC_SCALAR)
        value_error(value, "%s must be %s, not \"%.80s\"", value.name, wanted, value.doc->text);
    else
        value_error(value, "%s must be %s, not %s", value.name, wanted,
                    !value.doc                    ? "empty"
                    : value.doc->type == DOC_LIST ? "a list"
                                                  : "a map");
}

const char *value_hint(struct value value, const char *typed, const char *const *choices)
{
    struct spelling spelling = {.typed = typed};
    for (size_t i = 0; choices[i]; i++)
        spelling_offer(&spelling, choices[i]);
    if (spelling.meant)
        return arena_printf(&value.reader->documents, "; did you mean %s?", spelling.meant);
    struct buffer hint = {0};
    for (size_t i = 0; choices[i]; i++)
        buffer_printf(&hint, "%s%s", !i ? "; write " : choices[i + 1] ? ", " : " or ", choices[i]);
    return buffer_finish(&hint, &value.reader->documents);
}

/* Takes "FILE:LINE:COLUMN: " or "FILE: " off the front of a document's error. */
static struct file_problem problem_from(const char *file, const struct error *error)
{
    struct file_problem problem = {
        .severity = SEVERITY_ERROR, .file = file, .message = error->text};
    if (!text_starts(error->text, file) || error->text[strlen(file)] != ':')
        return problem;
    const char *at = error->text + strlen(file) + 1;
    int *const numbers[] = {&problem.line, &problem.column};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end;
        long number = strtol(at, &end, 10);
        if (end == at || *end != ':')
            break;
        *numbers[i] = (int)number;
        at = end + 1;
    }
    problem.message = at + strspn(at, " ");
    return problem;
}

bool reader_load(const char *path, struct buffer *out, struct problems *problems)
{
    struct error error = {0};
    if (document_read_file(path, READER_MOST_BYTES, out, &error))
        return true;
    problems_add(problems, problem_from(path, &error));
    return false;
}

static bool parse(struct reader *reader, const char *bytes, size_t length, struct docs *docs)
{
    struct error error = {0};
    if (!document_parse_within(&reader->documents, reader->file, bytes, length,
                               reader->most_repeated, docs, &error)) {
        report(reader, problem_from(reader->file, &error));
        return false;
    }
    if (!docs->count)
        value_error((struct value){.reader = reader}, "the file is empty");
    return docs->count > 0;
}

static bool is_kind(const struct doc *doc, const char *kind)
{
    return text_eq(doc_get_text(doc, "kind"), kind);
}

/* The entry of a ConfigMap that holds a document of this kind, or NULL. */
static const struct doc_entry *wrapped_entry(const struct doc *doc, const char *kind)
{
    const struct doc *data = doc_get(doc, "data");
    const struct doc_entry *found = NULL;
    if (!is_kind(doc, "ConfigMap") || !data || data->type != DOC_MAP)
        return NULL;
    EACH (entry, data->entries)
        if (strstr(entry->value->text, kind) &&
            (!found || text_eq(entry->key->text, "policy.yaml")))
            found = entry;
    return found;
}

/* The first document that is of this kind or wraps one, as among those that a chart renders. */
static const struct doc *choose(struct reader *reader, struct docs docs, const char *kind)
{
    const struct doc *chosen = NULL;
    EACH (doc, docs) {
        bool fits = is_kind(*doc, kind) || wrapped_entry(*doc, kind);
        if (fits && !chosen)
            chosen = *doc;
        else if (fits)
            value_warning((struct value){.reader = reader, .at = *doc},
                          "only the first %s of a file is read; this one is ignored", kind);
        else if (docs.count > 1 && !doc_get(*doc, "kind"))
            value_error((struct value){.reader = reader, .at = *doc},
                        "this document has no kind and would be ignored; if it is part of the %s, "
                        "remove the --- between them",
                        kind);
    }
    return chosen ? chosen : docs.items[0];
}

/* If the scalar is written as a | block, whose lines are those of the file, its indent; else 0. */
static int block_indent(const char *bytes, size_t length, const struct doc *scalar)
{
    size_t at = 0;
    for (int line = 1; at < length && line < scalar->line; at++)
        line += bytes[at] == '\n';
    at += (size_t)scalar->column - 1;
    if (at >= length || bytes[at] != '|')
        return 0;
    while (at < length && bytes[at] != '\n')
        at++;
    int indent = 0;
    for (; at < length && (bytes[at] == ' ' || bytes[at] == '\r' || bytes[at] == '\n'); at++)
        indent = bytes[at] == ' ' ? indent + 1 : 0;
    return indent;
}

struct value reader_open(struct reader *reader, const char *bytes, size_t length, const char *kind)
{
    struct value top = {.reader = reader, .name = arena_printf(&reader->documents, "a %s", kind)};
    struct docs docs;
    reader->first_problem = reader->problems->list.count;
    if (!parse(reader, bytes, length, &docs))
        return top;
    const struct doc *doc = choose(reader, docs, kind);

    const struct doc_entry *wrapped = wrapped_entry(doc, kind);
    if (wrapped) {
        reader->column_offset = block_indent(bytes, length, wrapped->value);
        if (reader->column_offset)
            reader->line_offset = wrapped->value->line;
        else
            reader->file =
                arena_printf(&reader->documents, "%s[%.80s]", reader->file, wrapped->key->text);
        if (!parse(reader, wrapped->value->text, strlen(wrapped->value->text), &docs))
            return top;
        doc = choose(reader, docs, kind);
    }

    top.doc = top.at = doc;
    struct value written = value_get(top, "kind");
    if (!value_is(top, DOC_MAP)) {
        top.doc = NULL;
    } else if (is_kind(doc, "ConfigMap")) {
        value_error(written, "this ConfigMap holds no %s in its data", kind);
        top.doc = NULL;
    } else if (written.doc && !text_eq(value_text(written), kind)) {
        value_refuse(written, kind);
        top.doc = NULL;
    }
    return top;
}

bool reader_finish(struct reader *reader)
{
    problems_sort_from(reader->problems, reader->first_problem);
    arena_free(&reader->documents);
    return !reader->errors;
}
