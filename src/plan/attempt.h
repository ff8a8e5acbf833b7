/* An attempt is a step as it was judged on one view: with its pods, its prediction and, once it is
 * under way, how far it has come. Making one changes nothing. */
#ifndef PLAN_ATTEMPT_H
#define PLAN_ATTEMPT_H

#include "goal.h"
#include "respread/clock.h"

/* The move that is being asked about. */
struct intent {
    const struct goal *goal;
    struct pod_info *pod;
    enum method method;
    bool aside;              /* it gives way to another pod, so it need only do no harm */
    const uint64_t *avoided; /* a bitset of the nodes where it must not land, or NULL */
    const struct step *step; /* as it was planned before, or NULL */
    bool measures_gain;      /* its prediction is to be compared with others */
    bool forced;             /* see intent_is_forced */
};

/* Whether an order evicts the pod whatever becomes of its replacement. A drain does that to a pod
 * that serves no one, and to a Job's. */
static inline bool intent_is_forced(struct intent intent)
{
    const struct step *step = intent.step;
    const struct pod_info *pod = intent.pod;
    if (intent.goal->aim == AIM_DRAIN)
        return intent.forced || !pod->ready || pod->workload->traits->role == ROLE_TASK;
    return intent.goal->command && step && !step->may_land.members && !step->for_autoscaler &&
           (!pod->ready || step->consents & CONSENT_FORCE);
}

/* A step that foresaw no place for a replacement needs none, unless its pod has since turned Ready.
 */
static inline bool intent_needs_landing(struct intent intent)
{
    const struct step *step = intent.step;
    if (step && !step->may_land.members && !step->for_autoscaler && !intent.pod->ready)
        return false;
    return !intent_is_forced(intent) && goal_needs_landing(intent.goal, intent.pod);
}

/* Whether evicting the pod would leave its workload with none that is Ready. */
static inline bool is_last_ready_replica(const struct pod_info *pod)
{
    return pod->ready && pod->workload->ready == 1 && sched_is_service(pod);
}

/* The operator's object that the pod's workload belongs to, or NULL. */
static inline const struct owner_reference *operator_of(const struct pod_info *pod)
{
    return pod_operator(pod->pod, sched_top_owner(pod));
}

/* Interned uids, in order of address. */
struct uids VEC(const char *);

/* Of the workload's pods that exist, but for one uid, which may be NULL. */
struct uids uids_of(const struct workload *workload, const char *but, struct arena *arena);
void uids_add(struct uids *uids, const char *uid, struct arena *arena);
bool uids_have(struct uids uids, const char *uid);

enum attempt_phase {
    ATTEMPT_PROPOSED,
    ATTEMPT_STARTED, /* the old pod was evicted, or released */
    ATTEMPT_CREATED, /* the replacement exists */
    ATTEMPT_BOUND,
    ATTEMPT_READY,
    ATTEMPT_PROVEN,     /* a surge's old pod may now be evicted */
    ATTEMPT_MOVED,      /* only the pod that it serves may be left to wait for */
    ATTEMPT_RECOVERING, /* others have taken a drain's step over, and its workload is a pod short */
    ATTEMPT_UNDOING,    /* a surge has failed, and its old pod is yet to be given back */
    ATTEMPT_UNDONE,
    ATTEMPT_SETTLED, /* the step has its outcome */
};

/* A pod's state when it was first seen Ready, to tell whether it has stayed so. */
struct readiness {
    int64_t seen_ms;
    int64_t changed_ms; /* the condition's own time */
    int64_t restarts;
};

/* What an attempt's workload and the nodes were like when it started, to tell others' doing from
 * its own. */
struct baseline {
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

/* The owner that users deal with, or NULL. */
static inline const struct owner *baseline_top_owner(const struct baseline *baseline)
{
    return baseline->deployment ? baseline->deployment : baseline->owner;
}

struct attempt {
    struct arena arena;
    const struct pod *pod;
    const char *namespace;
    const char *workload;
    const void *origin; /* of its goal */
    bool empties_node;
    bool for_drain;  /* as its goal is */
    unsigned waived; /* as in struct fitness_query */
    enum method method;
    bool goes_dark;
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
    enum attempt_phase phase;
    bool leaving;        /* the old pod is still there */
    bool steering;       /* its taints may be on the nodes, or its owner's new pods be gated */
    bool in_doubt;       /* the answer to its first write was lost */
    bool let_through;    /* its replacement was given its node at the gate */
    struct pod expected; /* the replacement, as modelled */
    struct baseline baseline;
    struct readiness readiness;
    bool taken_up;          /* it is a surge that another run began */
    int64_t crashes_before; /* how many the cycle had seen when it started */
    int64_t created_ms;     /* when the replacement was first seen, or 0 */
    int64_t gone_ms;        /* when the old pod was, or 0 */
    int64_t proven_ms;
    int64_t superseded_ms;
    bool has_lasted; /* its replacement has stayed Ready for as long as the cluster's policy asks */
    bool failing;    /* the replacement shows an error, such as an image that cannot be pulled */
    bool on_probation;      /* it is its workload's first, and has yet to last minReadyTime */
    enum outcome undone_as; /* what it will come to once undone */
};
struct attempts VEC(struct attempt);
struct flights VEC(struct attempt *);

/* With no prediction yet. */
struct attempt attempt_new(struct intent intent, const struct node_names *nodes);
void attempt_free(struct attempt *attempt);
/* For a list on the heap, which is left empty. */
void attempts_free(struct attempts *attempts);
/* Says whom the steps aside serve: the next step that gains, or else `awaited`, a Pending pod that
 * is to get a node after the last. That may be NULL. */
void attempts_name_served(struct attempts *attempts, const struct pod_info *awaited);
/* Its step, which may land on every good node. With a NULL `arena`, that set is left empty. */
struct step attempt_step(const struct attempt *attempt, struct arena *arena);
/* The attempt as if it had ended well. For a search, under a checkpoint. */
void attempt_try(const struct view *view, const struct attempt *attempt);

/* Whether its replacement has yet to get a node. */
static inline bool attempt_is_open(const struct attempt *attempt)
{
    return attempt->predicted && attempt->phase < ATTEMPT_BOUND;
}

static inline bool attempt_is_settled(const struct attempt *attempt)
{
    return attempt->phase == ATTEMPT_SETTLED;
}

/* Whether it is a surge whose old pod is still released. */
static inline bool attempt_is_surging(const struct attempt *attempt)
{
    return attempt->method == METHOD_SURGE && attempt->phase < ATTEMPT_MOVED;
}

/* A replacement that is not Ready this long after its creation is overdue. With the time between
 * two looks at the cluster, that is half a minute at most. */
#define OVERDUE_MS (25 * SECOND_MS)

/* Whether its replacement has a node, and is overdue. */
static inline bool attempt_is_slow(const struct attempt *attempt, int64_t now_ms)
{
    return attempt->phase == ATTEMPT_BOUND && now_ms - attempt->created_ms >= OVERDUE_MS;
}

static inline const char *attempt_source(const struct attempt *attempt)
{
    return attempt->nodes->of[attempt->source];
}

#endif
