/* The one way to a write on a pod or a node, with the checks that come before each. What disrupts
 * or marks is done only while nothing says stop; what takes a mark back is done regardless. */
#ifndef CONTROLLER_GATE_H
#define CONTROLLER_GATE_H

#include "cycle.h"

/* For the writes that follow from one look at the store. */
struct gate {
    struct cycle *cycle;
    struct pool *pool; /* of the objects that are read past the informer */
    int64_t lapses_ms; /* on the steady clock */
    bool lapsed;
};

struct gate gate_open(struct cycle *cycle);
void gate_close(struct gate *gate);

/* `why` is set for all but the first. */
enum gate_answer {
    GATE_DONE,
    GATE_IN_DOUBT,   /* the answer was lost, so it counts as done */
    GATE_EVACUATING, /* a webhook moves the pod in its own way */
    /* No, for this pod */
    GATE_PAUSED,
    GATE_BUDGET,
    GATE_REFUSED,
    /* Nothing was done, and the plan may no longer hold */
    GATE_GONE,
    GATE_TROUBLE,
};

static inline bool gate_refuses(enum gate_answer answer)
{
    return answer >= GATE_PAUSED && answer <= GATE_REFUSED;
}

/* What the planner is to be told of such an answer. It borrows the text of `why`. */
struct refusal gate_refusal(enum gate_answer answer, const struct error *why);

/* The checks alone. */
enum gate_answer gate_check(struct gate *gate, const char *namespace, struct error *why);
/* `reason` is for admission webhooks and audit logs. */
enum gate_answer gate_evict(struct gate *gate, const struct pod *pod, const char *reason,
                            struct error *why);
/* The same as a dry run, with no checks. It is never in doubt. */
enum gate_answer gate_try_eviction(struct gate *gate, const struct pod *pod, const char *reason,
                                   struct error *why);
enum gate_answer gate_release(struct gate *gate, const struct pod *pod, struct error *why);
/* Gives a released pod back. `surplus`, unless NULL, is the pod that its ReplicaSet is then to
 * delete.
 */
enum gate_answer gate_restore(struct gate *gate, const struct pod *released,
                              const struct pod *surplus, struct error *why);

/* Taints all of the nodes, and gives the scheduler time to see it; or else leaves none tainted. */
enum gate_answer gate_steer(struct gate *gate, const char *namespace, struct texts nodes,
                            struct error *why);
/* Those that cannot be reached go into cycle->tainted. */
void gate_unsteer(struct gate *gate, struct texts nodes);
/* Tries those again. Fails if any is left. */
MUST_CHECK bool gate_unsteer_rest(struct gate *gate, struct error *why);

#endif
