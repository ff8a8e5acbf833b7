/* Keeps one move of a drain from taking the room that a later one cannot do without. */
#ifndef PLAN_SEARCH_SCARCE_ROOM_H
#define PLAN_SEARCH_SCARCE_ROOM_H

#include "search.h"

/* `attempt` is the intent's, and may be replaced by one that keeps off some nodes. False if no
 * landing leaves room for the rest; it is then as it was. */
bool scarce_room_spare(const struct request *request, struct intent intent,
                       struct attempt *attempt);

#endif
