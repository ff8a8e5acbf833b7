/* The planner: which pods to evict, where their replacements will land, and why the rest stay.
 *
 * One planner serves one cycle. It reads the store but no clock, and does no I/O; runner.h has what
 * carries its commands out. It and its plan borrow from the store and the policies, so free it
 * before store_collect or a reload. The same snapshot and clock always give the same plan. */
#ifndef RESPREAD_PLAN_H
#define RESPREAD_PLAN_H

#include "respread/error.h"
#include "respread/history.h"
#include "respread/order.h"
#include "respread/scheduler_config.h"
#include "respread/store.h"
#include "respread/usage.h"

/* The most nodes that a move lists. */
#define MOVE_MAX_TO 10

struct domain_count {
    const char *name;
    int before;
    int after;
};

struct violation {
    const char *namespace; /* "" for a node's */
    const char *workload;  /* kind/name; the first, if it counts pods of several; or Node/name */
    enum strategy_id strategy;
    const char *profile;
    const char *policy_file;
    const char *rule;   /* "topology.kubernetes.io/zone maxSkew 1 (DoNotSchedule)" */
    const char *detail; /* what is wrong, as a clause: "skew is 3" */
    /* For a spread constraint: its domains by name, or the fullest and emptiest of very many. */
    const char *topology_key; /* or NULL */
    struct VEC(struct domain_count) domains;
    size_t domains_omitted;
    bool cured; /* by the end of the plan */
};

/* A step that was made, or in a dry run would be, and what came of it. */
struct move {
    struct step step;
    int command;      /* the moves of one command have the same number, from 1 */
    bool is_pressing; /* as in struct purpose */
    const struct pod *pod;
    const char *namespace;
    const char *workload;
    int64_t replicas; /* that the workload wants */
    const struct violation *violation;
    const char *profile; /* the one that makes the move */
    const struct policy *policy;
    bool restart;               /* made by a restart strategy, so no rebalancing */
    const char *risk;           /* harm that even a surge may not prevent, as a sentence; or NULL */
    const char *makes_room_for; /* namespace/name of the pod that the move serves, or NULL */
    const char *counts_before;  /* "a=3 b=3 c=0", or NULL if the rule is no spread constraint */
    const char *counts_after;   /* as predicted */
    const char *from;
    struct texts to;       /* where the replacement may land; empty if nothing is predicted */
    size_t to_count;       /* how many such nodes there are, listed or not */
    const char *to_domain; /* the value of the rule's topology key on all of them, or NULL */
    enum certainty certainty;
    int wave; /* from 1 */

    bool awaited;        /* a replacement is to be followed */
    bool replaced_after; /* which is created only once the pod is gone */

    enum outcome outcome;
    const char *replacement; /* its name, uid and node, once known; or NULL */
    const char *replacement_uid;
    const char *landed_on; /* in a simulation, the node that it assumed */
    const char *note;      /* what went wrong, or NULL */
    bool creation_failed;  /* the miss says that the namespace creates no pods */
    int64_t started_ms;
    int64_t evicted_ms; /* for a surge, 0 until its last act */
    int64_t settled_ms;
};
struct moves VEC(struct move *);

/* Whether the Eviction API has taken the move's pod, or may have. */
static inline bool move_evicted(const struct move *move)
{
    if (move->step.method == METHOD_SURGE)
        return move->evicted_ms != 0;
    return move->outcome != OUTCOME_PLANNED && move->outcome != OUTCOME_REFUSED &&
           move->outcome != OUTCOME_EVACUATING;
}

/* One thing that keeps a pod where it is. */
struct block {
    enum hold_reason reason;
    const char *message;
};

/* The settings that are off until asked for, and that a hold may point at. */
enum setting {
    SETTING_SCRATCH_STORAGE,
    SETTING_SURGE,
    SETTING_STEERING,
    SETTING_ROOM,
    SETTING_AUTOSCALER,
    SETTING_CAPS,
    SETTING_COUNT
};

struct held {
    const char *namespace;
    const char *workload;
    enum strategy_id strategy;
    struct VEC(const char *) pods;
    enum hold_reason reason;
    const char *message;
    struct LIST(struct block) also; /* what would hold them if that did not */
    const char *next;               /* a sentence on what to do, or NULL */
    unsigned settings;              /* a mask of 1 << setting: those that might help */
};

/* The nodes that HighNodeUtilization has emptied. The sums are net: an empty node that the cycle's
 * other moves have put to use is taken off them. */
struct freed {
    struct VEC(const char *) names;
    size_t nodes;
    int64_t cpu_milli; /* these two are what they have allocatable */
    int64_t memory_bytes;
    int64_t hourly_micros; /* by nodePrices */
    size_t unpriced;       /* of those named, how many nodePrices does not cover */
};

struct plan {
    struct VEC(struct violation *) violations; /* by namespace and workload */
    struct moves moves;                        /* in the order made */
    struct VEC(struct held) held;              /* by namespace and workload */
    struct VEC(const char *) warnings;
    const char *ended; /* why the cycle was cut short, or NULL */
    size_t node_count;
    size_t pod_count;
    int wave_count;
    struct freed freed;
};

/* The pods that it holds, leaving aside those that a drain merely waits for. */
size_t plan_blocked_count(const struct plan *plan);
/* For the plan of an order: whether nothing is left of it, or after a dry run would be. */
bool plan_is_carried_out(const struct plan *plan, bool dry_run);

enum plan_scope {
    PLAN_ALL,      /* every namespace whose mode is not off */
    PLAN_ENFORCED, /* those where respread may evict */
    PLAN_REPORTED, /* the rest */
};

struct plan_options {
    struct store *store;
    const struct policy_set *policies;
    const struct scheduler_config *scheduler; /* these two may be NULL */
    const struct history *history;
    struct usages usages;
    struct orders orders; /* they come before the rules' goals, each in its turn */
    enum plan_scope scope;
    const char *only_namespace; /* move nothing outside it; may be NULL */
    const char *own_namespace;  /* whose pause annotation stops everything; may be NULL */
    /* The namespaces of other installations, whose pause does too; may be NULL. The caller may add
     * to them between calls. */
    const struct texts *installations;
    const char *own_pod;      /* in own_namespace, the one that this process runs in; may be NULL */
    const char *installation; /* the name on this respread's marks; may be NULL */
    const char *nomination_lacks; /* why no replacement can be nominated now, or NULL */
    /* How long the status of a budget or a quota may trail the pods. */
    int64_t status_lag_ms;
    bool uncached; /* keep no results by node, which must change nothing but the time */
    /* Called often while planning, with the number of moves so far; false stops the planning.
     * It must not change the store. May be NULL. */
    bool (*proceed)(void *context, size_t moves);
    /* Called whenever the planner turns to a rule's violations, and with a NULL profile when it
     * turns away. May be NULL. */
    void (*turn_to)(void *context, const struct profile *profile, enum strategy_id strategy);
    void *context;
};

struct planner;

/* Fails, with ERROR_INPUT, if a policy names a PriorityClass that the cluster lacks. */
MUST_CHECK bool planner_new(const struct plan_options *options, struct planner **made,
                            struct error *error);
void planner_free(struct planner *planner);

/* Ends the cycle, and says what is still held. `ended` is why it was cut short, or NULL. */
NEVER_NULL const struct plan *planner_finish(struct planner *planner, int64_t now_ms,
                                             const char *ended);
/* Adds the plan of another scope to a finished planner's. Keep both planners until done with it. */
void planner_merge(struct planner *planner, const struct plan *other);

/* What the planner makes of one pod, as the first move of a cycle. */
struct pod_verdict {
    const struct policy *policy;
    struct VEC(const char *) protections;            /* each that covers it, as a sentence */
    struct VEC(const struct violation *) violations; /* those that moving it could help */
    const struct move *move;                         /* if it may go */
    struct moves room;       /* for a Pending pod: the moves, in order, after which it fits */
    enum hold_reason reason; /* if it may not; HOLD_NONE if no rule asks it to */
    const char *message;
};

/* For a planner that has planned nothing. */
struct pod_verdict planner_explain(struct planner *planner, const struct pod *pod, int64_t now_ms);

#endif
