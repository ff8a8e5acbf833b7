/* The runner carries commands out. It checks each step again, paces the steps, follows their
 * replacements, proves them, and undoes a surge that fails.
 *
 * It decides every write, and makes none: that is left to an executor. A live cycle's executor
 * talks to the API server, and a dry run's plays the cluster's part on the planner's own view. */
#ifndef RESPREAD_RUNNER_H
#define RESPREAD_RUNNER_H

#include "respread/plan.h"

/* What came of asking for a write. All but the first come with a reason. */
enum reply {
    REPLY_DONE,
    REPLY_IN_DOUBT,   /* the answer was lost, so it counts as done */
    REPLY_EVACUATING, /* a webhook moves the pod in its own way */
    /* No, for this pod */
    REPLY_PAUSED,
    REPLY_BUDGET,
    REPLY_NAMESPACE_CLOSED, /* and for every other there */
    REPLY_WORKLOAD_CLOSED,  /* and for its siblings */
    REPLY_REFUSED,
    /* Nothing was done, and the plan may no longer hold */
    REPLY_GONE,
    REPLY_TROUBLE,
};

static inline bool reply_refuses(enum reply reply)
{
    return reply >= REPLY_PAUSED && reply <= REPLY_REFUSED;
}

/* What came of asking for a move to begin. */
struct start {
    enum reply reply;
    bool eviction_refused; /* a real one, so that the move is listed as refused */
    /* With either of these nothing was done, and `reply` says nothing. */
    bool later;                 /* the wave is to end, through no trouble */
    const struct pod *admitted; /* the replacement as admission would make it, interned */
};

/* A write that a move in flight needs now. */
struct due_write {
    enum {
        DUE_NOMINATE, /* nominate `replacement` for `node`, and lift its scheduling gate */
        DUE_UNSTEER,  /* lift the move's taints, or have no more of its owner's pods gated */
        DUE_EVICT,    /* the released pod */
        DUE_UNDO,     /* evict `replacement`, then give the released pod back to its ReplicaSet */
        DUE_KEEP_NEW, /* in place of an undo: evict the released pod, which is no longer sound */
    } kind;
    const struct move *move;
    const struct pod *replacement; /* may be NULL for an undo */
    const char *node;              /* NULL leaves the choice to the scheduler */
};

enum news {
    NEWS_HELD,     /* something before the eviction was refused */
    NEWS_REFUSED,  /* the eviction was */
    NEWS_STARTED,  /* the pod was evicted or released */
    NEWS_TAKEN_UP, /* or had been, by a run that died */
    NEWS_EVACUATING,
    NEWS_EVICTED, /* a released pod was */
    NEWS_SETTLED, /* the move has its outcome; one that landed comes again if it then crashes */
};

struct executor;
typedef struct start start_fn(struct executor *executor, const struct move *move,
                              struct error *why);

/* An executor makes this the first member of its own state. The store must stand still from the
 * beginning of a pass to its end, but for `finish_writes`. */
struct executor {
    int64_t (*now_ms)(struct executor *executor);
    start_fn *start; /* steers, and evicts or releases the pod */
    enum reply (*write)(struct executor *executor, const struct due_write *due, struct error *why);
    /* The rest may be NULL. */
    start_fn *try_later_step; /* answers as `start` will when its turn comes, and changes nothing */
    bool (*finish_writes)(struct executor *executor, struct error *why);
    /* `detail` is the server's refusal, or why an answer is in doubt; or NULL. */
    void (*tell)(struct executor *executor, enum news news, const struct move *move,
                 const char *detail);
};

enum pass {
    PASS_ACTED, /* more may follow at once */
    PASS_WAITING,
    PASS_TROUBLED, /* by the API server; `error` says how */
    PASS_FINISHED,
};

/* One look at the cluster: follows the moves in flight, and makes the writes that are due. If there
 * were none, it begins a wave of moves. The caller lets the store catch up between passes. */
enum pass runner_pass(struct planner *planner, struct executor *executor, struct error *error);
/* Passes until nothing is left to do, with every replacement landing as predicted and at once. */
void runner_dry_run(struct planner *planner, int64_t now_ms);

/* The cycle must end: all steering is to end, and every surge undone. Returns whether that
 * takes a write, for which the caller then calls runner_take_marks_back. */
bool runner_abandon(struct planner *planner, const char *why);
MUST_CHECK bool runner_take_marks_back(struct planner *planner, struct executor *executor,
                                       struct error *error);

/* A surge that a dead run began. */
struct left_surge {
    const struct pod *released;
    const struct pod *before; /* that pod as it was before its release */
    const struct pod *successor;
};

/* Follows it to its end as a move of this cycle, if the new pod is on a fit and better node.
 * Otherwise it returns false, and the caller undoes it. */
bool runner_take_up(struct planner *planner, struct executor *executor, struct left_surge surge);
/* Whether a surge that is called off is to keep its new pod, which may be NULL. */
bool surge_keeps_new_pod(const struct store *store, const struct pod *old, const struct pod *new);

/* The moves that were started and have no outcome yet, valid until the runner is next called. */
struct moves runner_in_flight(struct planner *planner);

/* A pod that is yet to be moved, or whose move is not over. */
struct wait {
    const char *namespace;
    const char *name;
    const char *what; /* as a clause */
};
struct waits VEC(struct wait);

/* For someone who is watching: the moves in flight, then the pods that a drain waits for. */
struct waits runner_waits(const struct planner *planner, struct arena *arena);
/* How many pods have gone, and have no replacement left to wait for. */
size_t runner_done_count(const struct planner *planner);

/* Why the cycle starts no more moves, or NULL. It still sees those in flight through. */
const char *runner_halted(const struct planner *planner);
/* How many of respread's replacements, of this cycle or an earlier one, have failed or are overdue
 * and are still not Ready. From STUCK_LIMIT on, no sound pod is taken away. */
size_t runner_stuck_count(const struct planner *planner);
#define STUCK_LIMIT 3

#endif
