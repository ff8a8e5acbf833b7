#include "respread/text.h"

#include <errno.h>
#include <stdlib.h>

int text_compare(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text ? text : "", prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = text ? strlen(text) : 0, tail = strlen(suffix);
    return tail == 0 || (length >= tail && strcmp(text + length - tail, suffix) == 0);
}

bool texts_have(struct texts texts, const char *text)
{
    EACH (each, texts)
        if (text_eq(*each, text))
            return true;
    return false;
}

bool text_to_int(const char *text, int64_t *number)
{
    if (text_empty(text))
        return false;
    const char *digits = text + (*text == '-' || *text == '+');
    if (!*digits || digits[strspn(digits, "0123456789")])
        return false;
    errno = 0;
    *number = strtoll(text, NULL, 10);
    return errno == 0;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
