/* The one cache of results by node. From one move to the next few nodes change, and many pods ask
 * the same of them: whether a demand fits, how it scores, which pod is a node's best to move.
 *
 * A caller names its question by a key that holds all that the answers depend on, apart from the
 * node and the pods on it. It works out the nodes that it needs and that are not `known`, and adds
 * them. The sched takes a node out again whenever a pod on it changes, under a checkpoint too, so
 * a kept result is always the one that would be worked out afresh. */
#ifndef RESPREAD_NODE_RESULTS_H
#define RESPREAD_NODE_RESULTS_H

#include "respread/sched.h"

/* A pod came to a node, left it, or changed there. */
struct node_change {
    int node;
    int live;       /* by how many it changed the node's live pods */
    bool few_ready; /* its workload may have come to have one Ready pod, or ceased to */
    const struct pod_info *pod;
};
struct node_changes VEC(struct node_change);

struct node_results {
    uint64_t *known; /* a bitset */
    void *of;        /* the caller's, with anything in it for a node that is not known */
    /* Those since the key was last asked for, if any node was known then. They are for a caller
     * whose results depend on other nodes too, which takes the rest out of `known` itself. */
    struct node_changes changes;
};

/* `of` has `bytes` of room. Only a few keys are kept, so ask anew each time: the results are valid
 * until the view changes, and while no more than a few other keys are asked for. */
NEVER_NULL struct node_results *sched_results(struct sched *sched, const void *key, size_t key_size,
                                              size_t bytes);
/* For a caller that needs every node: those that are not known, which count as known from now on.
 * The list is valid until the next call. */
struct nodes sched_take_unknown(struct sched *sched, struct node_results *results);
/* Sets the pod's marker, which counts as a change to it. */
void sched_mark(struct sched *sched, struct pod_info *info, unsigned marker);
/* From now on no node is ever known. */
void sched_keep_no_results(struct sched *sched);

#endif
