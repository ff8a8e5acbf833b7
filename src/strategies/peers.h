/* Which nodes a node's load is compared with. A mean over all nodes would count those that its pods
 * cannot use, such as an idle control plane. */
#ifndef STRATEGIES_PEERS_H
#define STRATEGIES_PEERS_H

#include "rules.h"

/* Pods that can use the same nodes. */
struct peers {
    const uint64_t *nodes; /* a bitset, within those that the rule sees */
    size_t pods;
    size_t order; /* in which they were found */
};
struct peers_list VEC(struct peers *);

/* Of the pods that the rule could move, the most numerous first. If there are none, it has one
 * entry with all of the rule's nodes. */
struct peers_list peers_find(const struct rule *rule, struct arena *arena);

#endif
