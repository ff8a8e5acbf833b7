/* The planner: which pods to evict, where their replacements will land, and why the rest stay.
 *
 * One planner serves one cycle. It reads the store but no clock, and does no I/O: the caller evicts
 * and tells it what happened. It and its plan borrow from the store and the policies, so free it
 * before store_collect or a reload. The same snapshot and clock always give the same plan. */
#ifndef RESPREAD_PLAN_H
#define RESPREAD_PLAN_H

#include "respread/error.h"
#include "respread/history.h"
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

struct move {
    const struct pod *pod;
    const char *namespace;
    const char *workload;
    int64_t replicas; /* that the workload wants */
    const struct violation *violation;
    const char *profile; /* the one that makes the move */
    const struct policy *policy;
    bool restart;        /* made by a restart strategy, so no rebalancing */
    bool for_autoscaler; /* the replacement is meant to wait for a new node */
    enum method method;
    bool goes_dark;             /* it evicts a workload's only Ready replica */
    const char *risk;           /* harm that even a surge may not prevent, as a sentence; or NULL */
    struct texts steered_from;  /* the nodes that are tainted until the replacement is bound */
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
    if (move->method == METHOD_SURGE)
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
enum lever {
    LEVER_SCRATCH_STORAGE,
    LEVER_SURGE,
    LEVER_STEERING,
    LEVER_ROOM,
    LEVER_AUTOSCALER,
    LEVER_CAPS,
    LEVER_COUNT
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
    unsigned levers;                /* a mask of 1 << lever: those that might help */
};

/* The nodes that HighNodeUtilization has emptied, and what they have allocatable. */
struct freed {
    size_t nodes;
    int64_t cpu_milli;
    int64_t memory_bytes;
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
    enum plan_scope scope;
    const char *only_namespace; /* move nothing outside it; may be NULL */
    const char *own_namespace;  /* whose pause annotation stops everything; may be NULL */
    /* The namespaces of other installations, whose pause does too; may be NULL. The caller may add
     * to them between calls. */
    const struct texts *installations;
    const char *own_pod;      /* in own_namespace, the one that this process runs in; may be NULL */
    const char *installation; /* the name on this respread's marks; may be NULL */
    /* How long the status of a budget or a quota may trail the pods. */
    int64_t status_lag_ms;
    /* Called often while planning, with the number of moves so far; false stops the planning.
     * It must not change the store. May be NULL. */
    bool (*proceed)(void *context, size_t moves);
    void *context;
};

struct planner;
struct ledger;

/* Fails, with ERROR_INPUT, if a policy names a PriorityClass that the cluster lacks. */
MUST_CHECK bool planner_new(const struct plan_options *options, struct planner **made,
                            struct error *error);
void planner_free(struct planner *planner);

/* An executor repeats: begin a wave, make each move that is proposed and say what became of it, and
 * then see how those in flight have fared. The store must stand still during a wave. */

void planner_begin_wave(struct planner *planner, int64_t now_ms);
/* The move to make now, given those in flight, or NULL if the wave has no more. Proposing it counts
 * for nothing: if neither of the next two follows, it may be proposed again. */
const struct move *planner_next(struct planner *planner);
/* The pod was evicted or, for a surge, released; or may have been, since the answer was lost. */
void planner_started(struct planner *planner, int64_t now_ms);
/* The eviction began a migration. It counts against the caps, and nothing is awaited. */
void planner_evacuating(struct planner *planner, const char *message, int64_t now_ms);

struct refusal {
    enum hold_reason reason; /* HOLD_BUDGET, HOLD_PAUSED or HOLD_REFUSED */
    const char *message;     /* which is copied */
    bool of_eviction;        /* a real one, so that the move is listed as refused */
    bool of_workload;        /* it would be the same for the pod's siblings */
    bool of_namespace;       /* or for all of its namespace */
};

/* The pod is held for the rest of the cycle. */
void planner_refused(struct planner *planner, struct refusal refusal);
/* Admission would make this of the proposed move's replacement. True if that is not what was
 * predicted with: the wave is then over, and the move must not be made. `admitted` must be interned
 * in the store's pool. */
bool planner_learn(struct planner *planner, const struct pod *admitted);
/* Proposes the surge of one pod, if the cycle would allow it now and `node` would be a good
 * landing; or NULL. For a surge that another run began, so its taints are left out. */
const struct move *planner_propose_surge(struct planner *planner, const struct pod *pod,
                                         const char *node, int64_t now_ms);

/* Looks for replacements in the store. Returns the moves that reached their outcome since the last
 * call, valid until the next. One that had landed comes again if its replacement falls over. */
struct moves planner_observe(struct planner *planner, int64_t now_ms);

/* A write that a move in flight needs now. */
struct chore {
    enum chore_kind {
        CHORE_UNSTEER,  /* lift the taints of move->steered_from */
        CHORE_EVICT,    /* the released pod */
        CHORE_UNDO,     /* evict `replacement`, then give the released pod back to its ReplicaSet */
        CHORE_KEEP_NEW, /* in place of an undo: evict the released pod, which is no longer sound */
    } kind;
    const struct move *move;
    const struct pod *replacement; /* for an undo; may be NULL */
};
struct chores VEC(struct chore);

/* Whether a surge that is called off is to keep its new pod, which may be NULL. */
bool surge_keeps_new_pod(const struct store *store, const struct pod *old, const struct pod *new);

/* As of the last planner_observe, and valid until the next. Each comes again until it is answered.
 */
struct chores planner_chores(struct planner *planner);
void planner_chore_done(struct planner *planner, const struct chore *chore, int64_t now_ms);
/* A refused eviction undoes the surge, and a refused undo leaves the pod released. */
void planner_chore_refused(struct planner *planner, const struct chore *chore,
                           struct refusal refusal, int64_t now_ms);
/* The cycle must end: every taint is to be lifted, and every surge undone. */
void planner_abandon(struct planner *planner, const char *why);

/* For a dry run, in place of that: every move in flight has gone as predicted. */
void planner_suppose_landed(struct planner *planner);
/* The moves that were started and have no outcome yet, valid until the planner is next called. */
struct moves planner_in_flight(struct planner *planner);
/* After an empty wave: whether waiting could still bring an outcome or another move. */
bool planner_awaits(const struct planner *planner);

/* Why the cycle starts no more moves, or NULL. It still sees those in flight through. */
const char *planner_halted(const struct planner *planner);
/* How many of respread's replacements, of this cycle or an earlier one, have failed or are overdue
 * and are still not Ready. From STUCK_LIMIT on, no sound pod is taken away. */
size_t planner_stuck_count(const struct planner *planner);
#define STUCK_LIMIT 3

/* For tests, which hold it to a recount. */
NEVER_NULL const struct ledger *planner_ledger(const struct planner *planner);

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
