/* The common search: the best single move that gains by itself. */
#ifndef PLAN_SEARCH_ONE_MOVE_H
#define PLAN_SEARCH_ONE_MOVE_H

#include "search.h"

search_fn one_move_search;

#endif
