/* Makes room for a Pending pod, unless it will get a node without help. */
#ifndef PLAN_SEARCH_PENDING_POD_H
#define PLAN_SEARCH_PENDING_POD_H

#include "search.h"

search_fn pending_pod_search;

#endif
