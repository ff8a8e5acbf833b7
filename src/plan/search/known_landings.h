/* A prediction is a pass over the nodes, and a workload that cannot move has as many to make as it
 * has pods. Each pod gets its own while there is work to spare. After that, replicas that would
 * relieve as much share what was found for the first of them, or for the first few if scores
 * decided. What is shared only ever holds a pod; no move rests on it. */
#ifndef PLAN_SEARCH_KNOWN_LANDINGS_H
#define PLAN_SEARCH_KNOWN_LANDINGS_H

#include "candidates.h"
#include "effort.h"

struct known_landing {
    struct candidate candidate;
    enum method method;
    struct hold hold;
    int predictions; /* made for it and for its like */
};

/* For one goal, on a view that does not change meanwhile. It grows on the heap. */
struct known_landings VEC(struct known_landing);

/* Whether an earlier prediction is to stand for this one, whose hold is then set. A prediction that
 * could have been shared is charged to `spare`. */
bool known_landings_recall(const struct known_landings *landings, const struct view *view,
                           const struct candidate *candidate, enum method method,
                           struct meter *spare, struct hold *hold);
void known_landings_add(struct known_landings *landings, const struct view *view,
                        const struct candidate *candidate, enum method method, struct hold hold);

#endif
