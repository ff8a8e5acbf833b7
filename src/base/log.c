#include "respread/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "respread/clock.h"
#include "respread/json_value.h"
#include "respread/list.h"

static const char *const level_names[] = {"debug", "info", "warning", "error"};

static struct {
    enum log_format format;
    enum log_level lowest;
    struct buffer footer; /* these two are under the lock of stderr */
    size_t footer_lines;
} logger = {.format = LOG_FORMAT_PLAIN, .lowest = LOG_LEVEL_INFO};

void log_configure(enum log_format format, enum log_level lowest)
{
    logger.format = format;
    logger.lowest = lowest;
}

static void write_json(struct buffer *line, enum log_level level, const char *message,
                       const struct log_field *fields, size_t count)
{
    json_t *record = json_pack("{ss ss so}", "time", clock_time(clock_wall_ms()).text, "level",
                               level_names[level], "msg", json_value_text(message));
    for (size_t i = 0; i < count; i++)
        if (fields[i].value)
            json_object_set_new(record, fields[i].key, json_value_text(fields[i].value));
    /* As ASCII, no name can reorder the line or command a terminal. */
    json_value_write(record, JSON_ENSURE_ASCII, line);
}

static void write_text(struct buffer *line, enum log_level level, const char *message,
                       const struct log_field *fields, size_t count)
{
    if (logger.format == LOG_FORMAT_STAMPED)
        buffer_printf(line, "%s ", clock_time(clock_wall_ms()).text);
    if (level != LOG_LEVEL_INFO)
        buffer_printf(line, "%s: ", level_names[level]);
    buffer_add_printable(line, message);
    for (size_t i = 0; i < count; i++) {
        const char *value = fields[i].value;
        if (!value)
            continue;
        buffer_printf(line, " %s=", fields[i].key);
        if (!*value || strpbrk(value, " \"="))
            json_value_quote(value, line);
        else
            buffer_add_printable(line, value);
    }
}

static void erase_footer(void)
{
    if (logger.footer_lines)
        (void)fprintf(stderr, "\r\033[%zuA\033[J", logger.footer_lines);
}

/* With wrapping off, each line takes one row whatever the terminal's width. */
static void draw_footer(void)
{
    if (logger.footer_lines)
        (void)fprintf(stderr, "\033[?7l%s\033[?7h", buffer_text(&logger.footer));
}

void log_set_footer(struct texts lines)
{
    flockfile(stderr);
    erase_footer();
    buffer_free(&logger.footer);
    EACH (line, lines) {
        buffer_add_printable(&logger.footer, *line);
        buffer_add_text(&logger.footer, "\n");
    }
    logger.footer_lines = lines.count;
    draw_footer();
    funlockfile(stderr);
}

void log_record(enum log_level level, const char *message, const struct log_field *fields,
                size_t count)
{
    if (level < logger.lowest)
        return;
    struct buffer line = {0};
    (logger.format == LOG_FORMAT_JSON ? write_json : write_text)(&line, level, message, fields,
                                                                 count);
    buffer_add_text(&line, "\n");
    flockfile(stderr);
    erase_footer();
    (void)fwrite(line.bytes, 1, line.length, stderr);
    draw_footer();
    funlockfile(stderr);
    buffer_free(&line);
}

void log_printf(enum log_level level, const char *format, ...)
{
    if (level < logger.lowest)
        return;
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    log_record(level, buffer_text(&message), NULL, 0);
    buffer_free(&message);
}

void log_timing(const char *phase, int64_t duration_ms)
{
    char milliseconds[24];
    (void)snprintf(milliseconds, sizeof milliseconds, "%" PRId64, duration_ms);
    const struct log_field fields[] = {{"phase", phase}, {"ms", milliseconds}};
    log_record(LOG_LEVEL_DEBUG, "timing", fields, COUNT_OF(fields));
}
