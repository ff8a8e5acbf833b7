/* Makes room for a Pending pod, unless it will get a node without help. */
#ifndef PLAN_SEARCH_PENDING_POD_H
#define PLAN_SEARCH_PENDING_POD_H

#include "search.h"

extern const struct search pending_pod_search;

/* Fills the empty `command` with all the steps, whether or not it is their turn, or says why there
 * are none. It needs no candidates. */
struct hold pending_pod_plan(const struct search_input *input, struct command *command);

#endif
