/* What fitness.c knows of the nodes, whatever the pod. Each part is worked out when it is first
 * asked for, and belongs to the sched. */
#ifndef SCHED_NODE_FACTS_H
#define SCHED_NODE_FACTS_H

#include "core.h"

/* The ways in which nodes can differ so that a pod works on one and not on another. */
enum trait_of_node {
    NODE_OS,
    NODE_ARCHITECTURE,
    NODE_CAPACITY, /* "spot", or "steady" */
    NODE_TRAIT_COUNT
};

/* The nodes that have one value of a trait. */
struct node_class {
    const char *value;
    uint64_t *nodes;
};
struct node_classes VEC(struct node_class);

struct node_facts {
    /* Bitsets of nodes */
    uint64_t *not_ready;
    uint64_t *leaving;
    uint64_t *cordoned;
    uint64_t *under_pressure;
    uint64_t *virtual;

    struct VEC(int) softly_tainted;
    struct VEC(int) gravely_tainted; /* NoExecute, or a taint that says that pods do not work */
    struct node_classes classes[NODE_TRAIT_COUNT];
    struct map drivers; /* these two give a bitset by name */
    struct map images;

    /* For one version of the store, at one time */
    uint64_t store_version;
    int64_t now_ms;
    struct pod_infos stuck_pods;
    uint64_t *stuck; /* a bitset of the nodes on which no pod can be expected to start */
};

NEVER_NULL const struct node_facts *node_facts_of(struct sched *sched, int64_t now_ms);
/* Bitsets of the nodes whose CSINode lists the driver, and whose status lists the image. */
NEVER_NULL const uint64_t *node_facts_with_driver(struct sched *sched, const char *driver);
NEVER_NULL const uint64_t *node_facts_with_image(struct sched *sched, const char *image);

/* `csi` may be NULL. */
bool csi_node_has_driver(const struct csi_node *csi, const char *driver);
/* NULL if the node does not say. */
const char *node_trait(const struct node *node, enum trait_of_node trait);
/* Whether a node's label, or a taint of that key and value, shows the node's value of a trait. */
bool node_trait_is_shown_by(enum trait_of_node trait, const char *key, const char *value);
/* The condition, such as DiskPressure, under which its kubelet turns pods away; or NULL. */
const char *node_pressure(const struct node *node);
/* Fargate makes a node for one pod, and runs no other there. */
bool node_is_for_one_pod(const struct node *node);

#endif
