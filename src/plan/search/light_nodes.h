/* The nodes that packing could empty, and which of them are most worth it.
 *
 * Emptying a node takes from the cluster's free room all that the node can hold. So the choice is a
 * knapsack with one dimension for each resource, and the dearest nodes for their size go first. */
#ifndef PLAN_SEARCH_LIGHT_NODES_H
#define PLAN_SEARCH_LIGHT_NODES_H

#include "search.h"

struct light_node {
    const struct goal *goal;
    struct pod_infos pods; /* that would go */
    double *takes;         /* by resource: how much less is free once it is emptied */
    double price;
    double load; /* these two are by the resources' weights */
    double merit;
};

/* One of the resources that those pods ask for. */
struct stock {
    const struct resource *resource;
    double spare;  /* on the nodes that may take pods */
    double weight; /* of one unit; it is higher for what runs out sooner */
    /* By domain of keepRoomForLossOf: how much less would be spare without it. Or NULL. */
    double *in_domain;
};
struct stocks VEC(struct stock);

struct light_nodes {
    struct VEC(struct light_node) all; /* the most worthwhile first */
    struct stocks stocks;
    const uint64_t *open;           /* a bitset of the nodes that may take pods */
    const struct topology *domains; /* those of keepRoomForLossOf, or NULL */
};

/* Those of the request's rule. */
struct light_nodes light_nodes_find(const struct request *request, struct arena *arena);
/* What the pod asks for, by the resources' weights. */
double light_nodes_size_of(const struct light_nodes *light, const struct pod_info *pod);
/* Whether, going by totals, the node can be emptied besides those that have been taken. */
bool light_nodes_allow(const struct light_nodes *light, const struct light_node *node);
void light_nodes_take(struct light_nodes *light, const struct light_node *node);

#endif
