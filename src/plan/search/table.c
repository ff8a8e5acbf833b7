#include "table.h"

#include "empty_node.h"
#include "one_move.h"

const struct search *search_for(const struct problem *problem)
{
    static const struct search *const searches[] = {
        [CURE_ONE_MOVE] = &one_move_search,
        [CURE_EMPTY_NODE] = &empty_node_search,
    };
    return searches[problem->cure];
}
