#include "respread/release.h"

#include <stdlib.h>

enum {
    MOST_DIGITS = 4
};

/* What follows the number, or NULL if `text` begins with none. */
static const char *take_number(const char *text, int *number)
{
    size_t digits = strspn(text, "0123456789");
    if (!digits || digits > MOST_DIGITS)
        return NULL;
    *number = (int)strtol(text, NULL, 10);
    return text + digits;
}

bool release_parse(const char *text, struct release *release)
{
    const char *rest = take_number(text + (*text == 'v'), &release->major);
    rest = rest && *rest == '.' ? take_number(rest + 1, &release->minor) : NULL;
    return rest && (!*rest || strchr(".-+", *rest));
}
