/* The search for each aim. */
#ifndef PLAN_SEARCH_TABLE_H
#define PLAN_SEARCH_TABLE_H

#include "search.h"

/* The caller frees the answer. */
struct answer search_run(const struct request *request);

#endif
