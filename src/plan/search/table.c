#include "table.h"

#include "cure.h"
#include "empty_node.h"
#include "one_move.h"
#include "pending_pod.h"

const struct search *search_for(const struct problem *problem)
{
    static const struct search *const searches[] = {
        [CURE_ONE_MOVE] = &one_move_search,
        [CURE_EMPTY_NODE] = &empty_node_search,
        [CURE_PLACE_POD] = &pending_pod_search,
    };
    if (problem->rank < RANK_PENDING && problem->rule->policy->room_for_cures)
        return &cure_search;
    return searches[problem->cure];
}
