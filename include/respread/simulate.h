/* Where the pods of some manifests would land if they were applied. A simulation does no I/O. It
 * changes the store, and borrows from it, so free it first. */
#ifndef RESPREAD_SIMULATE_H
#define RESPREAD_SIMULATE_H

#include "respread/error.h"
#include "respread/prospects.h"

struct what_if {
    struct store *store;
    const struct scheduler_config *scheduler; /* may be NULL */
    struct objects manifests;                 /* interned in the store's pool */
    int64_t replicas;                         /* for every workload among them, or UNSET */
    struct names cordoned;                    /* nodes of the store */
    struct names removed;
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
    struct VEC(struct distribution) distributions;
    struct node_groups remedies; /* for its first Pending pod */
    struct names notes;
    bool has_ties; /* so that this outcome is one of several */
};

struct simulation {
    struct names cordoned;
    struct names removed;
    size_t node_count;
    size_t served_first;    /* other workloads' pods that were Pending or lost their node */
    struct names stranded;  /* those of them, as NAMESPACE/NAME, that lost theirs and find none */
    struct names preempted; /* by those pods */
    struct names gone;      /* ownerless pods that lost their node, or that those pods preempted */
    struct VEC(struct simulated_workload) workloads; /* in written order */
    struct names notes;
    struct arena arena;
};

/* Fails with ERROR_INPUT if the manifests have no workload, or the API server would refuse their
 * pods. Call simulation_free either way. */
MUST_CHECK bool simulate(const struct what_if *what_if, struct simulation *simulation,
                         struct error *error);
void simulation_free(struct simulation *simulation);

#endif
