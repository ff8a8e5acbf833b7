/* What respread remembers from cycle to cycle: each workload's misses and recent moves, namespaces
 * that create no pods, and when nodes were last cordoned. Pure bookkeeping; the controller stores
 * it. A history owns its strings, and starts out zeroed. Everywhere `workload` is kind/name. */
#ifndef RESPREAD_HISTORY_H
#define RESPREAD_HISTORY_H

#include <stdint.h>

#include "respread/outcome.h"
#include "respread/store.h"

/* Moves made in the same hour share a tally, which keeps an entry small. */
struct history_tally {
    int64_t last_ms;
    int64_t count;
};

enum pod_note {
    NOTE_CREATED,    /* by a move */
    NOTE_EVACUATING, /* its eviction began a migration */
};

struct history_pod {
    enum pod_note note;
    int64_t at_ms;
    char *uid; /* empty for a replacement that was never seen: then any pod created since */
};

struct history_entry {
    char *namespace;
    char *workload;
    int64_t misses; /* in a row */
    int64_t backed_off_until_ms;
    struct VEC(struct history_tally) moves; /* oldest first */
    struct VEC(struct history_pod) pods;
};

/* A namespace in which a replacement was not created, or has not been seen to be. */
struct history_namespace {
    char *name;
    char *awaited; /* the workload whose replacement was awaited; empty once that is a miss */
    int64_t since_ms;
    /* When its youngest pod was created. A younger one shows that pods are admitted again, whatever
     * the difference between the API server's clock and ours. */
    int64_t youngest_ms;
};

struct history_cordons {
    uint32_t digest;    /* of the cordoned nodes' names; 0 until they are first seen */
    int64_t changed_ms; /* when that last changed, or 0 */
    int64_t since_ms;   /* when the present run of changes began, or 0 */
};

struct history {
    struct VEC(struct history_entry *) entries; /* by namespace and workload */
    struct VEC(struct history_namespace) namespaces;
    struct history_cordons cordons;
};

/* HOLD_BACKED_OFF, HOLD_KEEPS_DRIFTING or HOLD_NONE, and when the hold ends. A NULL history holds
 * nothing. `until_ms` may be NULL. */
enum hold_reason history_holds(const struct history *history, const char *namespace,
                               const char *workload, int64_t replicas, int64_t now_ms,
                               int64_t *until_ms);

/* Whether the workload has been rebalanced since that time. `history` may be NULL. */
bool history_moved_since(const struct history *history, const char *namespace, const char *workload,
                         int64_t since_ms);

/* Until when the note holds for the pod, which may be long past; 0 if there is none. With `unseen`,
 * a note on a replacement that was never seen counts too. `history` may be NULL, here and in the
 * next two. */
int64_t history_noted_until(const struct history *history, const char *workload,
                            const struct meta *pod, enum pod_note note, bool unseen);
const struct history_namespace *history_find_namespace(const struct history *history,
                                                       const char *namespace);
/* Until when a cordon or an uncordon keeps things still; it may be long past. */
int64_t history_quiet_until(const struct history *history, int64_t quiet_ms);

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

/* Replaces any note of that kind and time that names no pod. A NULL `uid` only removes it. */
void history_note_pod(struct history_entry *entry, enum pod_note note, int64_t at_ms,
                      const char *uid);

/* Whether the pod is Ready, and has not been restarting just now; or has completed. */
bool history_has_recovered(const struct pod *replacement, int64_t now_ms);
/* Forgets each replacement that has had its rest, unless it is in the store and has not recovered.
 * Returns whether the history has changed. */
bool history_see_replacements(struct history *history, const struct store *store, int64_t now_ms);

/* Replaces what is known of the namespace. The strings are copied. */
void history_set_namespace(struct history *history, const char *name, const char *awaited,
                           int64_t since_ms, int64_t youngest_ms);
void history_forget_namespace(struct history *history, const char *name);
/* Takes note of which nodes are cordoned now. Returns whether the history has changed. */
bool history_see_cordons(struct history *history, uint32_t digest, int64_t quiet_ms,
                         int64_t now_ms);

/* The sum of its tallies. */
int64_t history_moves(const struct history_entry *entry);

/* Gives each workload the later back-off and the larger count of moves of the two, and
 * keeps the later of all else. */
void history_merge(struct history *history, const struct history *other);
/* Forgets moves older than a day, and misses whose back-off ended a day ago. */
void history_expire(struct history *history, int64_t now_ms);
/* Leaves the history empty and ready. */
void history_free(struct history *history);

#endif
