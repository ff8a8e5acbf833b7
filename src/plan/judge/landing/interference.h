/* Which steps may be in flight together.
 *
 * A prediction is made with the other steps' replacements on the nodes assumed for them, but each
 * may land on any node that ties, and in any order. So until a replacement is bound, a second step
 * is made only if neither can change the other's outcome. Binding takes milliseconds, so waiting
 * for it costs little; waiting for Ready, which is slow, is done side by side.
 *
 * A nominated replacement has one node, so it meets only those that may be sent there too, and
 * those whose rules count it. */
#ifndef PLAN_JUDGE_LANDING_INTERFERENCE_H
#define PLAN_JUDGE_LANDING_INTERFERENCE_H

#include "../../attempt.h"

/* Whether the move must wait for one in flight, whatever its landing. */
bool interference_precedes(const struct view *view, struct flights in_flight, struct intent intent);
/* Whether this step and those in flight all hold under every tie and order. */
bool interference_admits(const struct view *view, struct flights in_flight,
                         const struct attempt *attempt);
/* For a step that has joined those in flight: notes in `step` what `other` may do to it. Returns
 * whether that adds to the nodes that it may be sent to. */
bool interference_note(struct attempt *attempt, const struct attempt *other);

#endif
