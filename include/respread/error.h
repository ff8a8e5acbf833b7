/* A caller-owned error. The function that fails sets it, callers add context on the way up, and
 * the top logs it once. Branch on the kind, never on the text. */
#ifndef RESPREAD_ERROR_H
#define RESPREAD_ERROR_H

#include <stdbool.h>

#include "respread/memory.h"

enum error_kind {
    ERROR_NONE,
    ERROR_INPUT,     /* bad usage, policy or file: exit 2 */
    ERROR_SYSTEM,    /* the operating system refused */
    ERROR_NETWORK,   /* no answer, or half of one */
    ERROR_SERVER,    /* an answer that says no, or makes no sense */
    ERROR_CANCELLED, /* a signal or a deadline */
};

struct error {
    enum error_kind kind;
    int status; /* the HTTP status behind an ERROR_SERVER, or 0 */
    char text[1024];
};

void error_format(struct error *error, enum error_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_failed(void)
{
    return false;
}

/* Both give false, so that `return error_set(...)` reads well. error_wrap puts "context: " first.
 * They are macros so that static analysis sees the false. */
#define error_set(...) (error_format(__VA_ARGS__), error_failed())
#define error_wrap(...) (error_prefix(__VA_ARGS__), error_failed())

#endif
