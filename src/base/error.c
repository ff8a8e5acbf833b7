#include "respread/error.h"

#include <stdio.h>

#include "respread/buffer.h"

static void keep(struct error *error, struct buffer *text)
{
    (void)snprintf(error->text, sizeof error->text, "%s", buffer_text(text));
    buffer_free(text);
}

void error_format(struct error *error, enum error_kind kind, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    error->kind = kind;
    error->status = 0;
    keep(error, &text);
}

void error_prefix(struct error *error, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    buffer_printf(&text, ": %s", error->text);
    keep(error, &text);
}
