/* The result of `respread validate`: the problems found, and the settings in effect. */
#ifndef RESPREAD_VALIDATION_H
#define RESPREAD_VALIDATION_H

#include <stdio.h>

#include "respread/policy.h"

/* Everything is borrowed. */
struct validation {
    const struct problems *problems;
    struct VEC(struct policy_set *) sets; /* those that loaded */
    const char *namespace;                /* show only what governs this one; may be NULL */
    const char *scheduler_file;           /* NULL unless it loaded */
    struct scheduler_config scheduler;
};

/* The problems and their count are logged. `out` gets the settings, or an old policy rewritten. */
MUST_CHECK bool validation_text(const struct validation *validation, FILE *out,
                                struct error *error);
MUST_CHECK bool validation_json(const struct validation *validation, FILE *out,
                                struct error *error);

#endif
