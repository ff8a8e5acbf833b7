/* Packs the whole cluster at once: chooses the nodes to empty, and places their pods among the
 * rest. empty_node.c then makes a command for each of those nodes in turn. */
#ifndef PLAN_SEARCH_PACK_H
#define PLAN_SEARCH_PACK_H

#include "search.h"

/* For all the nodes of the rule that the request's goal comes from. */
NEVER_NULL struct layout *pack_search(const struct request *request);

#endif
