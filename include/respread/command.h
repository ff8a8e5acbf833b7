/* Steps and commands: what a search comes to, what a plan saves, and what the runner carries out.
 *
 * They are plain data. They point into no view and at no object of the store, so they stay valid
 * while the cluster changes, and can be written as JSON and read back. Their texts and sets belong
 * to whoever made them. */
#ifndef RESPREAD_COMMAND_H
#define RESPREAD_COMMAND_H

#include <stdint.h>

#include "respread/list.h"
#include "respread/outcome.h"
#include "respread/settings.h"

/* The names of a cluster's nodes at one time, in order. */
struct node_names {
    const char **of;
    int count;
};

/* The index of a name, or -1. */
int node_names_find(const struct node_names *names, const char *name);

/* Some of those nodes. A zeroed set is empty. */
struct node_set {
    const struct node_names *names;
    const uint64_t *members; /* a bitset */
};

bool node_set_has(struct node_set set, const char *name);
size_t node_set_count(struct node_set set);
/* The members as a new bitset over other names, which may lack some. */
NEVER_NULL uint64_t *node_set_among(struct node_set set, const struct node_names *names,
                                    struct arena *arena);

/* The harm that a person can agree to. */
enum consent {
    CONSENT_DOWNTIME = 1,
    CONSENT_EMPTY_DIR = 2,
    CONSENT_FORCE = 4,
    CONSENT_END = 8,
};

/* Its flag, without the dashes. */
const char *consent_name(enum consent consent);

/* The move of one pod. */
struct step {
    const char *namespace;
    const char *name;
    const char *uid;
    enum method method;
    bool goes_dark;      /* it evicts its workload's only Ready replica */
    bool for_autoscaler; /* its replacement is meant to wait for a new node */
    bool aside; /* it gains nothing itself, and makes room for a later step or a Pending pod */
    unsigned consents;         /* a mask: the further harm that it was planned with */
    struct node_set may_land;  /* empty if no place is foreseen for a replacement */
    const char *expected_node; /* the landing that later steps assume, or NULL */
    struct texts steered_from; /* the nodes that are tainted until the replacement is bound */
    const char *steered_to;    /* the node that the replacement is nominated for, or NULL */
};

static inline bool step_is_steered(const struct step *step)
{
    return step->steered_from.count || step->steered_to;
}

/* A command's goal, in the words of a report. */
struct purpose {
    enum strategy_id strategy;
    const char *namespace; /* "" for a node's */
    const char *workload;  /* kind/name, or Node/name */
    const char *rule;
    /* A hard rule or an order, which outweighs another's PreferNoSchedule taint. */
    bool is_pressing;
    /* The Pending pod that its last step makes room for, or NULL. */
    const char *pending_namespace;
    const char *pending_name;
};

/* Each step needs those before it, and none is worth making unless all can follow. */
struct command {
    struct purpose purpose;
    struct VEC(struct step) steps;
};

#endif
