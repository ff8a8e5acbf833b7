/* What the planner proposes. A step is one pod's move, with its prediction. A command is the steps,
 * in order, that cure or ease one violation. Both are plain values: making one changes nothing. */
#ifndef PLAN_STEP_H
#define PLAN_STEP_H

#include "prediction.h"
#include "respread/clock.h"
#include "respread/plan.h"
#include "respread/strategy.h"

/* The move that is being asked about. */
struct intent {
    const struct problem *problem;
    struct pod_info *pod;
    enum method method;
    bool aside; /* it gives way to another pod, so it need only raise no total at the rank or above
                 */
    const uint64_t *shunned; /* a bitset of the nodes where it must not land, or NULL */
};

/* Whether the pod needs a place: under a restart strategy, one that is not Ready does not. */
static inline bool intent_needs_landing(struct intent intent)
{
    return intent.problem->rank != RANK_RESTART || intent.pod->ready;
}

/* Whether evicting the pod would leave its workload with none that is Ready. */
static inline bool is_last_ready_replica(const struct pod_info *pod)
{
    return pod->ready && pod->workload->ready == 1 && sched_is_service(pod);
}

/* The nodes' names by index. Views share one for as long as no node comes or goes. */
struct node_names {
    const char **of;
    int count;
};

/* Interned uids, in order of address. */
struct uids VEC(const char *);

/* Of the workload's pods that exist. */
struct uids uids_of(const struct workload *workload, struct arena *arena);
bool uids_have(struct uids uids, const char *uid);

enum step_phase {
    STEP_PROPOSED,
    STEP_STARTED, /* the old pod was evicted, or released */
    STEP_CREATED, /* the replacement exists */
    STEP_BOUND,
    STEP_READY,
    STEP_PROVEN,  /* a surge's old pod may now be evicted */
    STEP_MOVED,   /* only the pod that it serves may be left to wait for */
    STEP_UNDOING, /* a surge has failed, and its old pod is yet to be given back */
    STEP_UNDONE,
    STEP_SETTLED, /* the step has its outcome */
};

/* A pod's state when it was first seen Ready, to tell whether it has stayed so. */
struct readiness {
    int64_t seen_ms;
    int64_t changed_ms; /* the condition's own time */
    int64_t restarts;
};

/* What a step's workload and the nodes were like when it started, to tell others' doing from its
 * own. */
struct outset {
    struct uids siblings;      /* the workload's pods, none of which is the replacement */
    const struct owner *owner; /* these two may be NULL */
    const struct owner *deployment;
    int64_t live;    /* the owner's other pods that were running */
    int64_t ready;   /* the workload's, the old pod included */
    int64_t waiting; /* the pod that the step serves, and its twins that had no node either */
    const uint64_t *closed; /* a bitset of the nodes that were cordoned or not Ready */
    bool siblings_to_come;  /* the view had placed some that the scheduler had yet to try */
    /* By node, what other pods held; NULL if that cannot have decided anything. */
    int64_t *cpu_milli;
    int64_t *memory_bytes;
};

struct step {
    struct arena arena;
    const struct pod *pod;
    const char *namespace;
    const char *workload;
    const struct rule *rule;
    enum rank rank;
    enum method method;
    bool aside;
    const struct pod *makes_room_for; /* or NULL */
    const struct node_names *nodes;   /* that node indices here refer to */
    int source;
    int64_t cpu_milli; /* the pod's size, as scores see it */
    int64_t memory_bytes;
    const struct budget *budget; /* the version that it is charged to, or NULL */
    bool predicted;              /* there is a replacement to wait for */
    struct prediction prediction;
    const struct pod
        *serves; /* a Pending pod that must get a node once this step is made, or NULL */

    /* In the current view; either may be NULL */
    struct pod_info *old;
    struct pod_info *replacement;

    /* Once it is under way */
    struct move *move;
    enum step_phase phase;
    bool leaving;        /* the old pod is still there */
    bool steering;       /* its taints may be on the nodes */
    struct pod expected; /* the replacement, as modelled */
    struct outset outset;
    struct readiness readiness;
    bool taken_up;          /* it is a surge that another run began */
    int64_t crashes_before; /* how many the cycle had seen when it started */
    int64_t created_ms;     /* when the replacement was first seen, or 0 */
    int64_t gone_ms;        /* when the old pod was, or 0 */
    int64_t proven_ms;
    bool failing;      /* the replacement shows an error, such as an image that cannot be pulled */
    bool on_probation; /* it is its workload's first, and has yet to last minReadyTime */
    enum outcome undone_as; /* what it will come to once undone */
};
struct steps VEC(struct step *);

/* With no prediction yet. */
struct step step_new(struct intent intent, const struct node_names *nodes);
void step_free(struct step *step);

/* Whether its replacement has yet to get a node. */
static inline bool step_is_open(const struct step *step)
{
    return step->predicted && step->phase < STEP_BOUND;
}

static inline bool step_is_settled(const struct step *step)
{
    return step->phase == STEP_SETTLED;
}

/* Whether it is a surge whose old pod is still released. */
static inline bool step_is_surging(const struct step *step)
{
    return step->method == METHOD_SURGE && step->phase < STEP_MOVED;
}

/* A replacement that is not Ready this long after its creation is overdue. With the time between
 * two looks at the cluster, that is half a minute at most. */
#define OVERDUE_MS (25 * SECOND_MS)

/* Whether its replacement has a node, and is overdue. */
static inline bool step_is_slow(const struct step *step, int64_t now_ms)
{
    return step->phase == STEP_BOUND && now_ms - step->created_ms >= OVERDUE_MS;
}

static inline const char *step_source(const struct step *step)
{
    return step->nodes->of[step->source];
}

/* It owns its steps, which are on the heap. */
struct command {
    struct VEC(struct step) steps;
};

void command_free(struct command *command);

#endif
