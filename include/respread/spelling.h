/* Finds the word that a mistyped one was meant to be, for "did you mean". */
#ifndef RESPREAD_SPELLING_H
#define RESPREAD_SPELLING_H

#include <stddef.h>

/* Start as `{.typed = word}`, and offer each candidate. Both strings are borrowed. */
struct spelling {
    const char *typed;
    const char *meant; /* the nearest candidate so far, or NULL if none is near */
    size_t distance;
};

/* Letter case is not counted. Of candidates that are equally near, the first wins. */
void spelling_offer(struct spelling *spelling, const char *candidate);

#endif
