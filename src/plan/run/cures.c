#include "cures.h"

/* A Job's Ready pods also fall as it gets done, so only its replacements speak for it. What an
 * operator wants is not known, so it is taken to want what it had. */
static bool has_lost(const struct workload *workload, const struct ledger *ledger,
                     const struct move *move)
{
    if (move->outcome == OUTCOME_EVICTED || move->outcome == OUTCOME_CRASHED)
        return true;
    if (!workload || workload->traits->role == ROLE_TASK)
        return outcome_is_miss(move->outcome);
    int64_t before = ledger_ready_before(ledger, move->namespace, move->workload);
    return workload->ready < (workload->owners.count ? MIN(workload->desired, before) : before);
}

/* A node is relieved as soon as a pod has left it, whatever becomes of the replacement. */
static bool left_without_landing(const struct move *move)
{
    return move->awaited && move_evicted(move) && move->outcome != OUTCOME_LANDED;
}

void cures_withdraw(const struct view *view, const struct ledger *ledger, struct plan *plan)
{
    struct arena arena = {0};
    struct map workloads = {.arena = &arena}, lost = {.arena = &arena}, left = {.arena = &arena};
    EACH_POINTER (workload, *sched_workloads(view->sched))
        *map_slot(&workloads, MAP_KEY(workload->namespace, workload->title)) = workload;
    EACH_POINTER (move, plan->moves) {
        const struct workload *workload =
            map_get(&workloads, MAP_KEY(move->namespace, move->workload));
        bool harmed = move->awaited && move_evicted(move) && has_lost(workload, ledger, move);
        if (harmed)
            *map_slot(&lost, MAP_KEY(move->namespace, move->workload)) = move;
        if (left_without_landing(move))
            *map_slot_text(&left, arena_printf(&arena, "Node/%s", move->from)) = move;
        /* The store may not show yet that an undone surge's pod is back. */
        if (harmed || (move->step.method == METHOD_SURGE && !move->evicted_ms))
            *map_slot(&lost, MAP_KEY(move->violation)) = move;
    }
    EACH_POINTER (violation, plan->violations)
        violation->cured &= !map_get(&lost, MAP_KEY(violation)) &&
                            !map_get_text(&left, violation->workload) &&
                            !map_get(&lost, MAP_KEY(violation->namespace, violation->workload));
    arena_free(&arena);
}
