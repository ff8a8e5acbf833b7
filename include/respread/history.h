/* What respread remembers of each workload from cycle to cycle: misses, and the day's moves. Pure
 * bookkeeping; the controller stores it. A history owns its strings, and starts out zeroed.
 * Everywhere `workload` is kind/name. */
#ifndef RESPREAD_HISTORY_H
#define RESPREAD_HISTORY_H

#include <stdint.h>

#include "respread/list.h"
#include "respread/outcome.h"

/* Moves made in the same hour share a tally, which keeps an entry small. */
struct history_tally {
    int64_t last_ms;
    int64_t count;
};

struct history_entry {
    char *namespace;
    char *workload;
    int64_t misses; /* in a row */
    int64_t backed_off_until_ms;
    struct VEC(struct history_tally) moves; /* oldest first */
};

struct history {
    struct VEC(struct history_entry *) entries; /* by namespace and workload */
};

/* HOLD_BACKED_OFF, HOLD_KEEPS_DRIFTING or HOLD_NONE, and when the hold ends. A NULL history holds
 * nothing. `until_ms` may be NULL. */
enum hold_reason history_holds(const struct history *history, const char *namespace,
                               const char *workload, int64_t replicas, int64_t now_ms,
                               int64_t *until_ms);

/* Whether the workload has been rebalanced since that time. `history` may be NULL. */
bool history_moved_since(const struct history *history, const char *namespace, const char *workload,
                         int64_t since_ms);

/* The workload's entry, which is added if it is missing. */
NEVER_NULL struct history_entry *history_entry(struct history *history, const char *namespace,
                                               const char *workload);
/* Counts evictions that were made to rebalance. */
void history_add_moves(struct history_entry *entry, int64_t count, int64_t now_ms);
/* Backs the workload off for twice as long as last time. A miss during a back-off belongs to the
 * same attempt, and changes nothing. */
void history_add_miss(struct history_entry *entry, int64_t now_ms);
/* Ends a run of misses, unless the workload is backed off. */
void history_add_success(struct history_entry *entry, int64_t now_ms);

/* The sum of its tallies. */
int64_t history_moves(const struct history_entry *entry);

/* Gives each workload the later back-off and the larger count of moves of the two. */
void history_merge(struct history *history, const struct history *other);
/* Forgets moves older than a day, and misses whose back-off ended a day ago. */
void history_expire(struct history *history, int64_t now_ms);
/* Leaves the history empty and ready. */
void history_free(struct history *history);

#endif
