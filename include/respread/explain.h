/* Why one pod stays, moves or is Pending. An explanation does no I/O, and borrows from the store
 * and the policies, so free it before them. */
#ifndef RESPREAD_EXPLAIN_H
#define RESPREAD_EXPLAIN_H

#include "respread/plan.h"
#include "respread/prospects.h"

enum verdict {
    /* A bound pod */
    VERDICT_STAYS, /* no rule asks for more */
    VERDICT_MOVES,
    VERDICT_HELD,
    VERDICT_TERMINATING,
    /* An unbound one */
    VERDICT_FITS,
    VERDICT_GATED,
    VERDICT_PREEMPTS,
    VERDICT_UNSCHEDULABLE,
};

/* As JSON reports spell it. */
const char *verdict_name(enum verdict verdict);

/* A spread constraint with its counts as they are now. */
struct explained_spread {
    struct spread_constraint constraint;
    enum spread_origin origin;
    const char *selector;   /* as kubectl writes it */
    const char *own_domain; /* the pod's, or NULL */
    int minimum;
    int skew;
    struct domain_tallies domains; /* the eligible ones */
};

struct explanation {
    const struct pod *pod;
    const char *workload; /* kind/name */
    const struct policy *policy;
    enum mode mode;
    struct amounts requests;
    const char *unpredictable; /* why the nodes' verdicts may be wrong, or NULL */
    struct VEC(struct explained_spread) spreads;
    struct pod_verdict plan;
    bool room_is_off;           /* plan.room is what makeRoomFor: [PendingPods] would bring */
    struct texts room_steps;    /* each of those moves, in words */
    struct prospects prospects; /* the pod's or, if it is bound, its replacement's */
    bool leaves_first;          /* the replacement comes only once the pod is gone */
    enum verdict verdict;
    const char *message;

    struct arena arena;
    struct planner *planner;
};

/* Fails with ERROR_INPUT if there is no such pod. Call explanation_free either way. */
MUST_CHECK bool explain_pod(const struct plan_options *options, const char *namespace,
                            const char *name, int64_t now_ms, struct explanation *explanation,
                            struct error *error);
void explanation_free(struct explanation *explanation);

#endif
