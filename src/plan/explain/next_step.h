/* What a person can do about a held pod. The words are in causes/remedies.h. */
#ifndef PLAN_EXPLAIN_NEXT_STEP_H
#define PLAN_EXPLAIN_NEXT_STEP_H

#include "../attempt.h"

/* Sets `blocks->next` to one sentence for all of the holds, and `blocks->settings`. Where nothing
 * would help, the sentence says why. */
void next_step_find(const struct view *view, struct intent intent, struct holds holds,
                    struct blocks *blocks);

#endif
