#include "assume.h"

#include <stdlib.h>

#include "../judge/checks/brakes.h"

void assume_nothing(struct view *view, const struct ledger *ledger)
{
    view_open(view);
    EACH_POINTER (attempt, ledger->in_flight)
        attempt->old = attempt->replacement = NULL;
}

void assume_stuck_nodes(struct view *view, const struct ledger *ledger)
{
    struct texts names = brakes_stuck_nodes(view, ledger, &view->arena);
    EACH (name, names) {
        int node = sched_node_index(view->sched, *name);
        if (node != NO_NODE)
            bitset_add(view->stuck, node);
    }
}

/* A replacement that is Ready counts as down until it is proven. */
static void assume(struct view *view, struct attempt *attempt)
{
    const struct move *move = attempt->move;
    attempt->old = view_find_pod(view, move->namespace, move->step.name, move->step.uid);
    if (attempt->leaving && attempt->old && attempt->old->presence == PRESENCE_LIVE)
        sched_set(view->sched, attempt->old, attempt->old->node, PRESENCE_TERMINATING);
    struct pod_info *found =
        view_find_pod(view, move->namespace, move->replacement, move->replacement_uid);
    if (found && found->ready && attempt->phase < ATTEMPT_PROVEN)
        sched_set_ready(view->sched, found, false);
    if (!attempt_is_open(attempt))
        return;

    attempt->replacement = found ? found : sched_admit(view->sched, &attempt->expected);
    int node = sched_node_index(view->sched, move->step.expected_node);
    if (attempt->replacement->presence == PRESENCE_ABSENT && node != NO_NODE)
        sched_set_starting(view->sched, attempt->replacement, node);
}

void assume_moves(struct view *view, const struct ledger *ledger)
{
    if (view_is_current(view))
        return;
    assume_nothing(view, ledger);
    assume_stuck_nodes(view, ledger);
    struct pod_infos expected = {0};
    EACH_POINTER (attempt, ledger->in_flight) {
        assume(view, attempt);
        if (attempt_is_open(attempt))
            VEC_PUSH(NULL, &expected, attempt->replacement);
    }
    view_place_waiting(view, expected);
    free(expected.items);
}

void assume_started(struct view *view, struct attempt *attempt)
{
    if (!attempt->predicted && attempt->leaving && !attempt->old->workload->ownerless)
        attempt->replacement = sched_replacement(view->sched, attempt->old);
    if (attempt->replacement)
        attempt->expected = *attempt->replacement->pod;
    sched_set(view->sched, attempt->old, attempt->leaving ? attempt->source : NO_NODE,
              attempt->leaving ? PRESENCE_TERMINATING : PRESENCE_ABSENT);
    if (attempt->prediction.node != NO_NODE)
        sched_set_starting(view->sched, attempt->replacement, attempt->prediction.node);
    view->changed = true;
}
