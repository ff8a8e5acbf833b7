/* Every count that limits moves in a cycle: caps, budgets, quota, and what is in flight.
 *
 * The planner writes to it on an executor's word, and nothing is ever taken back. A search that
 * needs to count steps which it only tries does so on a draft. Namespaces, nodes and workloads go
 * by their interned names, so the counts outlive a view. */
#ifndef PLAN_LEDGER_H
#define PLAN_LEDGER_H

#include "attempt.h"
#include "hold.h"
#include "respread/map.h"

/* A replacement that was proven, and is watched until the cycle ends. */
struct proven {
    struct move *move;
    struct readiness readiness;
};

/* A replacement that no step follows any more. */
struct past_replacement {
    const char *namespace;
    const char *name;
    const char *uid;
    const struct move *move; /* NULL if an earlier cycle made it */
};

/* A replacement that has failed or is overdue, and is still not Ready. */
struct stuck {
    const char *namespace;
    const char *name; /* NULL if it was never created */
    const char *node; /* empty if it has none, or was Ready there before it crashed */
    int64_t created_ms;
    bool failed;    /* it shows an error, or has had all of replacementTimeout */
    bool in_flight; /* the cycle is still waiting for it */
};

struct ledger {
    const struct ledger *base; /* for a draft, which holds only what it adds */
    struct arena *arena;
    struct map counts;
    struct map accounts; /* by workload, and by namespace */
    struct map refusals; /* uid to struct hold */
    /* The steps that have no outcome yet, whose old pod or taints are still there, or that are on
     * probation. On the heap. */
    struct flights in_flight;
    struct VEC(struct proven) proven;
    struct VEC(struct past_replacement) past_replacements;
    struct VEC(struct stuck) stuck; /* as of the last look */
    struct relocations relocations;
    int wave;                /* the number of the one being planned */
    int64_t landed;          /* since the last miss */
    int64_t surges_landed;   /* of those */
    bool any_lasted;         /* a replacement has, for minReadyTime */
    int64_t misses_in_a_row; /* but for crashes, which no landing makes up for */
    int64_t crashes;
    int64_t latest_crash_ms; /* the longest that a replacement was Ready before it crashed */
    const char *halted;      /* why no more steps start, or NULL */
    bool own_pods_turn;      /* nothing else is left to move */
    int64_t removed;
    int64_t autoscaler_moves;
    int64_t last_event_ms;
    int64_t looked_ms; /* when the steps were last followed */
    bool abandoned;    /* the cycle is ending, with steps in flight */
};

struct ledger ledger_new(struct arena *arena);
void ledger_free(struct ledger *ledger);
/* Reads as `base` does until ledger_count adds to it. It needs no freeing but its arena's. */
struct ledger ledger_draft(const struct ledger *base, struct arena *arena);

/* Writing */

/* Counts a step against the caps. */
void ledger_count(struct ledger *ledger, const struct attempt *attempt);
/* The same for one that was really started, and is now in flight. The ledger takes it over. */
void ledger_start(struct ledger *ledger, struct attempt *attempt, int64_t now_ms);
/* An eviction that someone else carries out, or that an earlier cycle asked for. */
void ledger_count_evacuation(struct ledger *ledger, const struct pod *pod);
void ledger_refuse(struct ledger *ledger, const struct pod *pod, struct hold hold);
void ledger_refuse_workload(struct ledger *ledger, const struct attempt *attempt, struct hold hold);
void ledger_refuse_namespace(struct ledger *ledger, const struct attempt *attempt,
                             struct hold hold);
/* The step's owner cannot be expected to create a pod just now. */
void ledger_excuse_owner(struct ledger *ledger, const struct attempt *attempt, int64_t now_ms);
void ledger_see_created(struct ledger *ledger, struct attempt *attempt, int64_t now_ms);
/* With `lasted`, the workload's further steps need none. */
void ledger_end_probation(struct ledger *ledger, struct attempt *attempt, bool lasted,
                          int64_t now_ms);
/* As soon as it shows, which for a surge is before it is undone. A move that had landed may yet
 * miss. `readiness` says how long a replacement that crashed had lasted. */
void ledger_see_miss(struct ledger *ledger, const struct move *move, enum outcome outcome,
                     struct readiness readiness, int64_t now_ms);
void ledger_settle(struct ledger *ledger, struct attempt *attempt, enum outcome outcome,
                   int64_t now_ms);
void ledger_see_gone(struct ledger *ledger, struct attempt *attempt, int64_t now_ms);
/* Frees the steps that are over. */
void ledger_tidy(struct ledger *ledger);
/* What a controller would have added to the status of a budget (`entry` NULL) or a quota, had the
 * moves been real. */
void ledger_add_unshown(struct ledger *ledger, const void *object, const char *entry,
                        int64_t amount);

/* Reading */

/* False once the caller has asked for the planning to stop. */
bool ledger_may_plan_on(const struct ledger *ledger, const struct view *view);
/* The cycle's evictions in a namespace and on a node; NULL stands for any. */
int64_t ledger_evictions(const struct ledger *ledger, const char *namespace, const char *node);
int64_t ledger_evictions_of(const struct ledger *ledger, const struct workload *workload);
/* Those made for the goals of one origin from one node: in all, or with `before_this_wave` in
 * earlier waves. */
int64_t ledger_evictions_for(const struct ledger *ledger, const void *origin, const char *node,
                             bool before_this_wave);
/* Whether statuses in the namespace may have yet to show an eviction that was really made. */
bool ledger_has_disturbed(const struct ledger *ledger, const char *namespace);
int64_t ledger_unshown(const struct ledger *ledger, const void *object, const char *entry);
/* The steps that have no outcome yet, in a namespace and of a workload; NULL stands for any. */
int64_t ledger_unsettled(const struct ledger *ledger, const char *namespace, const char *workload);
bool ledger_has_missed(const struct ledger *ledger, const struct workload *workload);
bool ledger_has_called_autoscaler(const struct ledger *ledger, const struct workload *workload);
/* Whether the pod was made during the cycle, for a workload that the cycle has evicted from. */
bool ledger_is_new(const struct ledger *ledger, const struct pod_info *pod);
struct hold ledger_refusal(const struct ledger *ledger, const struct pod_info *pod);
bool ledger_is_on_probation(const struct ledger *ledger, const struct workload *workload);
/* How many pods the workload had Ready before the cycle first touched it. */
int64_t ledger_ready_before(const struct ledger *ledger, const char *namespace,
                            const char *workload);
/* When ledger_excuse_owner was last called for the step's workload, or 0. */
int64_t ledger_owner_excused_ms(const struct ledger *ledger, const struct attempt *attempt);

/* What the cycle's replacements have shown of a namespace. */
enum creation {
    CREATION_UNTRIED,
    CREATION_WORKS,
    CREATION_FAILS,
};
enum creation ledger_creation(const struct ledger *ledger, const char *namespace);

#endif
