/* The search for each kind of cure. */
#ifndef PLAN_SEARCH_TABLE_H
#define PLAN_SEARCH_TABLE_H

#include "search.h"

NEVER_NULL const struct search *search_for(const struct problem *problem);

#endif
