/* Comparing and parsing C strings. NULL counts as "". */
#ifndef RESPREAD_TEXT_H
#define RESPREAD_TEXT_H

#include <stdint.h>
#include <string.h>

#include "respread/list.h"

struct texts LIST(const char *);

static inline bool text_empty(const char *text)
{
    return !text || !*text;
}

/* Interned strings that are equal pass the first test. */
static inline bool text_eq(const char *a, const char *b)
{
    return a == b || (a && b ? *a == *b && strcmp(a, b) == 0 : text_empty(a) && text_empty(b));
}

int text_compare(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
bool texts_have(struct texts texts, const char *text);
/* A whole string of decimal digits with an optional sign, within 64 bits. */
MUST_CHECK bool text_to_int(const char *text, int64_t *number);
/* "s", or "" for one. */
const char *text_plural(size_t count);

#endif
