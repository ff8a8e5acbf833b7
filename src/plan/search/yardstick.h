/* Measures pods, and the free room on nodes, by what one Pending pod needs. */
#ifndef PLAN_SEARCH_YARDSTICK_H
#define PLAN_SEARCH_YARDSTICK_H

#include "../view.h"

enum {
    MOST_TYPICAL = 16
};

struct yardstick {
    const struct view *view;
    const struct pod_info *pending;
    double *weights; /* of a unit of each of its needs */
    size_t typical_count;
    double typical_shares[MOST_TYPICAL];     /* their sizes, as parts of the Pending pod's */
    double (*copies_per_unit)[MOST_TYPICAL]; /* of them, for each of its needs */
};

struct yardstick yardstick_new(const struct view *view, const struct pod_info *pending,
                               struct arena *arena);
/* Takes note of a pod that may have to give way, unless it knows enough of them. A gap that such
 * pods do not fit in is then worth less. */
void yardstick_add_typical(struct yardstick *yardstick, const struct pod_info *pod);
double yardstick_size(const struct yardstick *yardstick, const struct pod_info *pod);
/* For how many pods like the Pending one the node's free room is good, with `added` on it unless
 * that is NULL. It is mostly a fraction. */
double yardstick_room(const struct yardstick *yardstick, int node, const struct pod_info *added);
/* Whether other pods are Pending too, and together would need most of the room that there is. */
bool yardstick_room_is_scarce(const struct yardstick *yardstick);

#endif
