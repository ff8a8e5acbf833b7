/* The next move off a node that a person has ordered drained. Each is a command of its own, so that
 * a pod that has to wait keeps no other waiting. */
#ifndef PLAN_SEARCH_DRAIN_H
#define PLAN_SEARCH_DRAIN_H

#include "search.h"

search_fn drain_search;

#endif
