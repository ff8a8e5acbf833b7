/* What a dry run could cure with other settings, found by planning again. It changes nothing: the
 * plans that it makes reach no journal and no metric. */
#ifndef CONTROLLER_UNLOCKS_H
#define CONTROLLER_UNLOCKS_H

#include "respread/report.h"

/* A finished dry run, and how it was made. */
struct baseline {
    const struct plan *plan;
    struct plan_options options;        /* but for the scope */
    struct VEC(enum plan_scope) scopes; /* whose plans it merges */
    int64_t now_ms;
};

/* Whether there is anything to try. */
bool unlocks_worth_seeking(const struct baseline *baseline);
/* The work is bounded by count, so the same snapshot gives the same answer. It is in `arena`. */
struct unlocks unlocks_find(const struct baseline *baseline, struct arena *arena);

#endif
