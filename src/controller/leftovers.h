/* The marks that a dead run has left: this installation's own, unnamed ones, and any that is past
 * its deadline. */
#ifndef CONTROLLER_LEFTOVERS_H
#define CONTROLLER_LEFTOVERS_H

#include "cycle.h"

/* Returns whether none is left. Those that are, it warns of. */
bool leftovers_lift_taints(struct cycle *cycle);
/* Removes the entries by which a dead run still has pods gated. If there are any entries, that
 * takes a few seconds, in which the store may change. */
void leftovers_clear_nominations(struct cycle *cycle);
/* As for taints. */
bool leftovers_lift_gates(struct cycle *cycle);
/* With cycle->planner, a surge whose new pod is better placed is taken up where it was left. Every
 * other is undone. */
MUST_CHECK bool leftovers_settle_surges(struct cycle *cycle, struct error *error);

#endif
