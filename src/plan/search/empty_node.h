/* Empties a node: a step for every pod that keeps it from being removed, or none at all. */
#ifndef PLAN_SEARCH_EMPTY_NODE_H
#define PLAN_SEARCH_EMPTY_NODE_H

#include "search.h"

search_fn empty_node_search;

#endif
