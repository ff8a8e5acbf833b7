#include "table.h"

#include "cure.h"
#include "drain.h"
#include "empty_node.h"
#include "follow.h"
#include "one_move.h"
#include "pending_pod.h"

struct answer search_run(const struct request *request)
{
    static search_fn *const searches[] = {
        [AIM_MOVE_ONE] = one_move_search,     [AIM_MOVE_WITH_ROOM] = cure_search,
        [AIM_EMPTY_NODE] = empty_node_search, [AIM_PLACE_POD] = pending_pod_search,
        [AIM_DRAIN] = drain_search,           [AIM_FOLLOW] = follow_search,
    };
    struct answer answer = {0};
    answer.result = searches[request->goal->aim](request, &answer);
    return answer;
}
