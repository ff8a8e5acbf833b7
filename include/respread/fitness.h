/* Whether a pod would work on a node. The scheduler's consent is needed, but it is not enough: it
 * binds a Linux pod to Windows, and a database to a node that lacks its data.
 *
 * A node is compared with the one where the pod runs now, so a cluster that lacks some signal loses
 * nothing. The planner, the tracker, simulate and the audit all ask here. */
#ifndef RESPREAD_FITNESS_H
#define RESPREAD_FITNESS_H

#include "respread/sched.h"

/* What is wrong with a node, the gravest first. */
enum unfitness {
    UNFIT_NONE,
    UNFIT_NOT_READY,
    UNFIT_LEAVING,  /* an autoscaler is removing it */
    UNFIT_CORDONED, /* whatever the pod tolerates */
    UNFIT_NO_DATA,  /* a hostPath PersistentVolume is a folder on the pod's own node */
    UNFIT_OS,
    UNFIT_VIRTUAL,
    UNFIT_PRESSURE,
    UNFIT_TAINTED, /* by a taint that the pod tolerates, but that no toleration makes harmless */
    UNFIT_NO_DRIVER,
    UNFIT_NO_IMAGE,
    UNFIT_STUCK, /* pods that are sent there do not start */
    UNFIT_ARCHITECTURE,
    UNFIT_SPOT,
    UNFIT_AVOIDED, /* someone else's PreferNoSchedule taint */
    UNFIT_COUNT
};

/* Those under which the pod may well run. They keep a move from being made, and strand no pod. */
#define UNFIT_ONLY_UNWANTED                                                                        \
    (1U << UNFIT_LEAVING | 1U << UNFIT_CORDONED | 1U << UNFIT_SPOT | 1U << UNFIT_AVOIDED)

struct fitness_query {
    struct sched *sched;
    const struct pod_info *pod; /* the replacement */
    const struct node *from;    /* where the pod that it replaces runs or ran; or NULL */
    int64_t now_ms;
    const uint64_t *stuck; /* a bitset of further nodes where pods do not start, or NULL */
    unsigned waived;       /* a mask of 1 << unfitness: what is not held against a node */
};

/* Takes the unfit nodes out of a bitset. In a cluster of like nodes that costs next to nothing. */
void fitness_keep_fit(const struct fitness_query *query, uint64_t *nodes);
/* Whether every node is fit. */
bool fitness_spares_all(const struct fitness_query *query);
/* The gravest thing that is wrong with one node. */
enum unfitness fitness_of(const struct fitness_query *query, int node);
/* The same as a clause that follows "the node is" and does not name it: "cordoned", "under
 * DiskPressure". It adds nothing for a node that is fit. */
void fitness_why(const struct fitness_query *query, int node, struct buffer *out);

/* Whether something other than a kubelet stands behind the node, such as Fargate. */
bool node_is_virtual(const struct node *node);

#endif
