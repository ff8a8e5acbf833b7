/* A goal's candidates, without rating them all for every move. A constraint may count the pods of a
 * whole cluster, of which a move changes a few nodes. So each node's best candidate stands for the
 * others there, and is kept until something changes that could unseat it.
 *
 * Pods that are only simulated are left out, and so are those whose marker is `tried`. */
#ifndef PLAN_SEARCH_LEADERS_H
#define PLAN_SEARCH_LEADERS_H

#include "candidates.h"

/* The best of all is first. `out` grows on the heap. */
void leaders_list(const struct view *view, const struct goal *goal, unsigned tried,
                  struct candidates *out);
/* The best `count` or more of all that the leaders stand for, or all if there are fewer. They are
 * sorted, and on the heap. */
struct candidates leaders_expand(const struct view *view, const struct goal *goal, unsigned tried,
                                 const struct candidates *leaders, size_t count);

#endif
