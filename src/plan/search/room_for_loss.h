/* keepRoomForLossOf: whether the pods of any one domain would find room, were it lost. The outage
 * is played as the audit plays it, and every empty node is taken to be removed by then. */
#ifndef PLAN_SEARCH_ROOM_FOR_LOSS_H
#define PLAN_SEARCH_ROOM_FOR_LOSS_H

#include "search.h"

/* NULL if the policy asks for no such room. */
const struct topology *room_for_loss_domains(const struct view *view);
/* For the steps that would empty the goal's node. It adds to `used` if it returns a hold. */
struct hold room_for_loss_check(const struct request *request, struct attempts steps,
                                struct effort_used *used);

#endif
