/* A log may hold anything, JSON and YAML included, so it is blanked before a parser sees it. */
#define _GNU_SOURCE /* NOLINT: for fopencookie and memmem */
#include "respread/cluster_dump.h"

#include <errno.h>

#include "source.h"

#define LOG_START "==== START"
#define LOG_END "==== END"
#define LOG_TITLE " logs for container "
/* The last line of an older kubectl's dump. */
#define FAREWELL "Cluster info dumped to "

enum {
    /* More than a log's first or last line, which names a container, a namespace and a pod. */
    MARKER_BYTES = 1024
};

struct dump {
    struct source source;
    bool mid_line;
    struct buffer log_end; /* what ends the log at hand; empty outside one */
    struct error failure;
};

/* Of what is waiting, the first line or as much of it as has come. */
static size_t line_length(const struct source *source)
{
    const char *newline = memchr(source_text(source), '\n', source_length(source));
    return newline ? (size_t)(newline + 1 - source_text(source)) : source_length(source);
}

static void begin_log(struct dump *dump)
{
    const char *title = source_text(&dump->source) + strlen(LOG_START);
    buffer_add_text(&dump->log_end, LOG_END);
    buffer_add(&dump->log_end, title, MIN(strcspn(title, "\r\n"), MARKER_BYTES / 2));
}

/* How much of the line to drop. Its end is kept, and so is what may be half of the marker. */
static size_t skip_log(struct dump *dump, size_t length)
{
    const char *line = source_text(&dump->source);
    bool whole = line[length - 1] == '\n';
    /* A log need not end in a newline, so the marker may stand anywhere. */
    if (memmem(line, length, dump->log_end.bytes, dump->log_end.length))
        buffer_clear(&dump->log_end);
    return whole || dump->source.ended ? length - whole : length - dump->log_end.length;
}

/* Copies a line, or a part of one, and gives the number of bytes. */
static size_t copy_line(struct dump *dump, char *out, size_t room)
{
    struct source *source = &dump->source;
    const char *line = source_text(source);
    size_t length = line_length(source), dropped = 0;
    bool may_be_marker = !dump->mid_line && !dump->log_end.length;
    if (may_be_marker && text_starts(line, LOG_START LOG_TITLE))
        begin_log(dump);
    else if (may_be_marker && text_starts(line, FAREWELL))
        dropped = length;

    size_t copied = MIN(length - dropped, room);
    if (dump->log_end.length) {
        dropped = skip_log(dump, length);
        copied = line[length - 1] == '\n';
    }
    memcpy(out, line + dropped, copied);
    source->taken += dropped + copied;
    dump->mid_line = line[dropped + copied - 1] != '\n';
    return copied;
}

static ssize_t read_without_logs(void *cookie, char *out, size_t room)
{
    struct dump *dump = cookie;
    size_t filled = 0;
    while (filled < room) {
        if (!source_fill(&dump->source, MARKER_BYTES, &dump->failure))
            return -1;
        if (!source_length(&dump->source))
            break;
        filled += copy_line(dump, out + filled, room - filled);
    }
    return (ssize_t)filled;
}

bool cluster_dump_stream(FILE *in, const char *name, const struct doc_visitor *visitor,
                         struct error *error)
{
    struct dump dump = {.source = {.name = name, .file = in}};
    FILE *text = fopencookie(&dump, "r", (cookie_io_functions_t){.read = read_without_logs});
    if (!text)
        return error_set(error, ERROR_SYSTEM, "%s: %s", name, strerror(errno));
    bool ok = document_stream(text, name, visitor, error);
    if (dump.failure.kind) {
        *error = dump.failure;
        ok = false;
    } else if (ok && dump.log_end.length) {
        ok = error_set(error, ERROR_INPUT, "%s: the file is cut off before \"%s\"", name,
                       buffer_text(&dump.log_end));
    }
    (void)fclose(text);
    buffer_free(&dump.log_end);
    source_free(&dump.source);
    return ok;
}
