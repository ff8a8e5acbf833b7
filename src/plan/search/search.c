#include "search.h"

#include <stdlib.h>

void answer_free(struct answer *answer)
{
    attempts_free(&answer->attempts);
    free(answer->held.items);
    free(answer->awaited.items);
    *answer = (struct answer){0};
}

void answer_hold(struct answer *answer, struct pod_info *pod, struct hold hold)
{
    VEC_PUSH(NULL, &answer->held, (struct held_pod){pod, hold});
}

struct hold search_check_turn(const struct request *request, struct intent intent)
{
    return judge(request->view, request->ledger, intent,
                 request->effort.explains ? JUDGE_CHECKS : JUDGE_TURN, NULL);
}

uint64_t *search_avoid(const struct request *request, const uint64_t *more, struct arena *arena)
{
    size_t nodes = (size_t)request->view->nodes->count;
    uint64_t *avoided = bitset_copy(arena, request->reserved, nodes);
    if (more)
        bitset_unite(avoided, more, nodes);
    return avoided;
}

uint64_t *search_avoid_all_but(const struct request *request, const struct pod_info *pod, int node,
                               struct arena *arena)
{
    if (node == NO_NODE || view_policy(request->view, pod)->steering != STEERING_NOMINATION ||
        (request->reserved && bitset_has(request->reserved, node)))
        return NULL;
    uint64_t *avoided = search_avoid(request, view_nodes_matching(request->view, NULL), arena);
    bitset_remove(avoided, node);
    return avoided;
}

bool search_waits_for(const struct request *request, struct hold hold)
{
    const struct view *view = request->view;
    return hold.passing && !request->effort.explains &&
           (request->ledger->in_flight.count ||
            view->now_ms - request->ledger->last_event_ms < view->options->status_lag_ms);
}

bool search_for_room_must_wait(const struct request *request)
{
    EACH_POINTER (attempt, request->ledger->in_flight)
        if (attempt_is_open(attempt) || attempt->leaving || attempt->steering || attempt->aside)
            return !request->effort.explains;
    return false;
}
