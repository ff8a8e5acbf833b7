/* Nodes, and the terms that select them. See meta.h for what holds of all objects. */
#ifndef RESPREAD_NODE_H
#define RESPREAD_NODE_H

#include "respread/meta.h"
#include "respread/quantity.h"

#define TAINT_UNSCHEDULABLE "node.kubernetes.io/unschedulable"
#define TAINT_UNREACHABLE "node.kubernetes.io/unreachable"

enum taint_effect {
    EFFECT_ANY, /* empty */
    EFFECT_NO_SCHEDULE,
    EFFECT_PREFER_NO_SCHEDULE,
    EFFECT_NO_EXECUTE,
};

struct taint {
    const char *key;
    const char *value;
    enum taint_effect effect;
};
struct taints LIST(struct taint);

struct toleration {
    const char *key;
    const char *op; /* "", Equal or Exists; any other tolerates nothing */
    const char *value;
    enum taint_effect effect;
    int64_t seconds; /* or UNSET */
};
struct tolerations LIST(struct toleration);

struct node_term {
    struct requirements match_expressions;
    struct requirements match_fields;
};

struct node_selector {
    struct LIST(struct node_term) terms;
};

struct preferred_node_term {
    int64_t weight;
    struct node_term preference;
};
struct preferred_node_terms LIST(struct preferred_node_term);

struct image {
    struct texts names;
    int64_t size_bytes;
};

struct node {
    struct meta meta;
    bool unschedulable;
    struct taints taints;
    struct amounts capacity;
    struct amounts allocatable;
    /* Ready, and while they hold, MemoryPressure, DiskPressure, PIDPressure, NetworkUnavailable. */
    struct conditions conditions;
    const char *os; /* nodeInfo.operatingSystem */
    const char *architecture;
    struct LIST(struct image) images;
    struct texts declared_features;
};

bool node_is_ready(const struct node *node);
/* Being deleted, or tainted by an autoscaler that is about to remove it. */
bool node_is_leaving(const struct node *node);
/* Ready, and either cordoned or leaving. */
bool node_is_being_drained(const struct node *node);
/* The annotation that keeps an autoscaler from removing the node even when it is empty, or NULL. */
const char *node_kept_by(const struct node *node);
/* Whether a node has the taint from its start until one of its agents is ready. */
bool taint_is_startup(const struct taint *taint);
/* Whether it says that pods do not work on the node: it has yet to start up, or is shut down. */
bool taint_shows_fault(const struct taint *taint);
/* Whether whoever set the taint takes it off again once some trouble is over. Every startup taint
 * is one, since it comes back while its agent restarts. */
bool taint_is_passing(const struct taint *taint);
bool taint_is_tolerated(const struct taint *taint, struct tolerations tolerations);
/* The first that tolerates it, which is the one whose time limit counts; or NULL. */
const struct toleration *taint_toleration(const struct taint *taint,
                                          struct tolerations tolerations);
/* Whether it is a steering taint that this installation clears: its own, or an unnamed one. For a
 * NULL installation, any. */
bool taint_steers_for(const struct taint *taint, const char *installation);
/* The first NoSchedule or NoExecute taint that is not tolerated, or NULL. */
const struct taint *taints_repel(struct taints taints, struct tolerations tolerations);
/* key=value:NoSchedule */
void taint_describe(const struct taint *taint, struct buffer *out);
/* With a NULL `name`, matchFields pass, as they do for a volume. */
bool node_term_matches(const struct node_term *term, struct labels labels, const char *name);
/* Here NULL matches every node. */
bool node_selector_matches(const struct node_selector *selector, struct labels labels,
                           const char *name);

#endif
