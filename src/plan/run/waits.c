/* How far a cycle has come, in words. */
#include "planner.h"

static const char *awaited_by(const struct attempt *attempt, struct arena *arena)
{
    const char *node = attempt->move->landed_on;
    switch (attempt->phase) {
    case ATTEMPT_STARTED:
        return "its replacement is yet to be created";
    case ATTEMPT_CREATED:
        return attempt->prediction.for_autoscaler ? "its replacement waits for a new node"
                                                  : "its replacement waits for the scheduler";
    case ATTEMPT_BOUND:
        return arena_printf(arena, "its replacement is %s on %s",
                            attempt->failing ? "failing" : "starting", node);
    case ATTEMPT_READY:
        return arena_printf(arena, "its replacement is Ready on %s, and has to stay so", node);
    case ATTEMPT_RECOVERING:
        return "its workload has yet to get another Ready pod";
    case ATTEMPT_UNDOING:
    case ATTEMPT_UNDONE:
        return "its surge is being undone";
    default:
        return "it is being evicted";
    }
}

struct waits runner_waits(const struct planner *planner, struct arena *arena)
{
    struct waits waits = {0};
    struct map listed = {.arena = arena};
    EACH_POINTER (attempt, planner->ledger.in_flight) {
        if (attempt_is_settled(attempt))
            continue;
        const struct meta *meta = &attempt->pod->meta;
        *map_slot(&listed, MAP_KEY(meta->namespace, meta->name)) = attempt;
        VEC_PUSH(arena, &waits,
                 (struct wait){meta->namespace, meta->name, awaited_by(attempt, arena)});
    }
    EACH (wait, planner->agenda.awaited)
        if (!map_get(&listed, MAP_KEY(wait->namespace, wait->name)))
            VEC_PUSH(arena, &waits, *wait);
    return waits;
}

size_t runner_done_count(const struct planner *planner)
{
    size_t done = 0;
    EACH_POINTER (move, planner->record.plan.moves)
        done += move->settled_ms && move_evicted(move);
    return done;
}
