/* Checks again a command that was found earlier, in this cycle or by a dry run. Its steps must all
 * still hold, in their order, by their methods and within their nodes; those whose pods have gone
 * are left out. */
#ifndef PLAN_SEARCH_FOLLOW_H
#define PLAN_SEARCH_FOLLOW_H

#include "search.h"

/* For a goal whose steps are given. */
search_fn follow_search;
/* For what is left of any goal's command. The caller frees the answer. */
struct answer follow_command(const struct request *request, const struct command *command);

#endif
