/* The one growable string. A zeroed buffer is empty and ready; its owner calls buffer_free. */
#ifndef RESPREAD_BUFFER_H
#define RESPREAD_BUFFER_H

#include "respread/memory.h"

struct buffer {
    char *bytes; /* NUL-terminated once anything was added */
    size_t length;
    size_t capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Adds text that is safe on a terminal: control characters and broken UTF-8 become \xNN. */
void buffer_add_printable(struct buffer *buffer, const char *text);
/* Valid until the buffer next changes. */
NEVER_NULL const char *buffer_text(const struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
/* Removes the first `length` bytes. */
void buffer_consume(struct buffer *buffer, size_t length);
/* Copies the text to `arena` and frees the buffer. */
NEVER_NULL const char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_free(struct buffer *buffer);

#endif
