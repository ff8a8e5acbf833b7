/* The search under makeRoomFor: [Cures]. It takes the best single move, unless that would lead to
 * a stall or there is none. Then it looks ahead, or makes room. */
#ifndef PLAN_SEARCH_CURE_H
#define PLAN_SEARCH_CURE_H

#include "search.h"

search_fn cure_search;

#endif
