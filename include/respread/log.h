/* Logs to stderr, one line a record, as text or JSON. Any thread may log. Nothing that reaches
 * the terminal from here can carry an escape sequence. */
#ifndef RESPREAD_LOG_H
#define RESPREAD_LOG_H

#include <stdint.h>

#include <stdbool.h>

#include "respread/text.h"

enum log_level {
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_ERROR
};

enum log_format {
    LOG_FORMAT_PLAIN,   /* for a person who ran a command */
    LOG_FORMAT_STAMPED, /* the same after the time, for a long-lived process */
    LOG_FORMAT_JSON,
};

struct log_field {
    const char *key;
    const char *value; /* NULL leaves the field out */
};

/* Call before starting threads. Until then: plain, from info up. */
void log_configure(enum log_format format, enum log_level lowest);
void log_record(enum log_level level, const char *message, const struct log_field *fields,
                size_t count);
void log_printf(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

/* Lines that stay below the log on a terminal, in place of those before. None takes them away. */
void log_set_footer(struct texts lines);

/* One debug record of how long a phase took: load, plan, report, or the whole cycle. */
void log_timing(const char *phase, int64_t duration_ms);

#define log_debug(...) log_printf(LOG_LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_printf(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_printf(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_printf(LOG_LEVEL_ERROR, __VA_ARGS__)

#endif
