/* What packing has gained: the nodes that it has emptied, less those that were empty and that the
 * cycle's other moves have put to use. */
#ifndef PLAN_FREED_H
#define PLAN_FREED_H

#include "view.h"

/* For a view in which the moves have been made. */
struct freed freed_count(const struct view *view, struct moves moves, struct arena *arena);
void freed_merge(struct freed *freed, const struct freed *other, struct arena *arena);

#endif
