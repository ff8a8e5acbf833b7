/* Empties a node: a step for every pod that keeps it from being removed, or none at all. */
#ifndef PLAN_SEARCH_EMPTY_NODE_H
#define PLAN_SEARCH_EMPTY_NODE_H

#include "search.h"

search_fn empty_node_search;
/* Whether nothing keeps the goal's node but the need to place its `pods`. */
bool empty_node_is_allowed(const struct view *view, const struct ledger *ledger,
                           const struct goal *goal, struct pod_infos pods);

#endif
