/* Where the pods of some manifests would land if they were applied, and what draining or removing
 * nodes would do. A simulation does no I/O. It changes the store, and borrows from it, so free it
 * first. */
#ifndef RESPREAD_SIMULATE_H
#define RESPREAD_SIMULATE_H

#include "respread/error.h"
#include "respread/manifests.h"
#include "respread/prospects.h"
#include "respread/settings.h"

struct what_if {
    struct store *store;
    const struct scheduler_config *scheduler; /* may be NULL */
    struct manifests manifests;               /* may be empty */
    int64_t replicas;                         /* for every workload among them, or UNSET */
    struct names cordoned;                    /* nodes of the store */
    struct names drained;
    struct names removed;
    /* An order's, to compare a drain with that of respread drain; or NULL. */
    const struct policy_set *policies;
    int64_t now_ms; /* by which to tell how long pods have waited */
};

enum fate {
    FATE_RUNNING, /* it is there already */
    FATE_PLACED,
    FATE_PREEMPTS,
    FATE_PENDING,
    FATE_NOT_CREATED, /* a StatefulSet's, behind one that is Pending */
    FATE_COUNT
};

/* As JSON reports spell it. */
const char *fate_name(enum fate fate);

struct placement {
    const char *pod; /* NAME#N where the API server would make up the name */
    enum fate fate;
    const struct node *node; /* or NULL */
    const char *unfit;       /* why it could not work there, or NULL */
    struct names ties;       /* other nodes that the scheduler likes as much */
    struct victims victims;
    struct names reasons; /* why it has no node, as clauses; pods that fare alike share them */
};

/* A workload's pods by one node label, in every domain that the cluster has. */
struct distribution {
    const char *key;
    struct domain_tallies domains;
};

struct simulated_workload {
    const char *namespace;
    const char *title; /* kind/name */
    struct VEC(struct placement) placements;
    size_t fates[FATE_COUNT];
    size_t unfit; /* of those placed */
    struct VEC(struct distribution) distributions;
    struct node_groups remedies; /* for its first Pending pod */
    struct names notes;
    bool has_ties; /* so that this outcome is one of several */
};

/* What becomes of a pod that has to leave its node, worst first. */
enum displacement {
    DISPLACED_BLOCKED, /* a budget keeps it there, and the drain hangs */
    DISPLACED_RETURNS, /* its replacement lands on a drained node */
    DISPLACED_PENDING,
    DISPLACED_UNFIT, /* its replacement lands where it cannot work */
    DISPLACED_GONE,
    DISPLACED_UNKNOWN, /* the core cannot speak for it */
    DISPLACED_MOVES,
};

/* As JSON reports spell it. */
const char *displacement_name(enum displacement outcome);

/* Pods are named NAMESPACE/NAME. What does not apply is NULL. */
struct displaced_pod {
    const char *pod;
    const char *workload; /* kind/name */
    const char *from;
    enum displacement outcome;
    const char *to;
    const char *preempted_by;
    const char *budget;
    const char *reason; /* unless it moves */
};

struct dark_workload {
    const char *namespace;
    const char *title;
};

struct simulation {
    struct manifests manifests;
    struct names cordoned;
    struct names drained;
    struct names removed;
    size_t node_count;

    /* Of the pods that were waiting for a node or lose theirs, and are not the manifests' */
    size_t served_first;  /* placed before the manifests' */
    size_t still_pending; /* were waiting, and find no node */
    struct VEC(struct displaced_pod) displaced;
    struct names blocked;
    struct names stranded; /* lose their node and find none */
    struct names returned;
    struct names unfit;
    struct names unknown;
    struct names preempted;
    struct names gone;                     /* ownerless */
    struct VEC(struct dark_workload) dark; /* have no Ready pod for a time */

    struct VEC(struct simulated_workload) workloads; /* in written order */
    struct VEC(struct skipped_manifest) skipped;     /* but for those that accept it */
    struct names notes;
    struct arena arena;
};

/* Fails with ERROR_INPUT if the manifests have no workload and no node is drained or removed, or if
 * the API server would refuse their pods. Call simulation_free either way. */
MUST_CHECK bool simulate(const struct what_if *what_if, struct simulation *simulation,
                         struct error *error);
/* The same for manifests alone, of which a PodDisruptionBudget is enough. The store then shows the
 * cluster as it would be, with the pods that found a node Ready. */
MUST_CHECK bool simulate_and_apply(const struct what_if *what_if, struct simulation *simulation,
                                   struct error *error);
/* Whether a drain would hang or leave a pod behind, a manifest is skipped, or any pod is lost for
 * good, or left without a node that it works on. */
bool simulation_has_findings(const struct simulation *simulation);
void simulation_free(struct simulation *simulation);

#endif
