#include "respread/buffer.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "respread/list.h"

static void reserve(struct buffer *buffer, size_t more)
{
    if (buffer->bytes && buffer->capacity - buffer->length > more)
        return;
    buffer->capacity = MAX(buffer->capacity * 2, buffer->length + more + 128);
    buffer->bytes = memory_resize(buffer->bytes, buffer->capacity, 1);
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    reserve(buffer, length);
    if (length)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, text ? strlen(text) : 0);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    for (size_t needed = 0;;) {
        reserve(buffer, needed);
        size_t room = buffer->capacity - buffer->length;
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf(buffer->bytes + buffer->length, room, format, copy);
        va_end(copy);
        needed = length < 0 ? 0 : (size_t)length;
        if (needed < room) {
            buffer->length += needed;
            buffer->bytes[buffer->length] = '\0';
            return;
        }
    }
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

/* Control characters, and those that reorder the text around them. */
static bool is_control(gunichar code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void buffer_add_printable(struct buffer *buffer, const char *text)
{
    for (const char *at = text; at && *at;) {
        gunichar code = g_utf8_get_char_validated(at, -1);
        if (g_unichar_validate(code) && !is_control(code)) {
            buffer_add(buffer, at, (size_t)(g_utf8_next_char(at) - at));
            at = g_utf8_next_char(at);
        } else {
            buffer_printf(buffer, "\\x%02x", (unsigned char)*at++);
        }
    }
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

void buffer_clear(struct buffer *buffer)
{
    buffer_consume(buffer, buffer->length);
}

void buffer_consume(struct buffer *buffer, size_t length)
{
    if (!buffer->bytes || !length)
        return;
    buffer->length -= length;
    memmove(buffer->bytes, buffer->bytes + length, buffer->length + 1);
}

const char *buffer_finish(struct buffer *buffer, struct arena *arena)
{
    const char *text = arena_text_n(arena, buffer_text(buffer), buffer->length);
    buffer_free(buffer);
    return text;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
