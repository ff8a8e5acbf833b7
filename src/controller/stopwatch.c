#include "stopwatch.h"

#include "respread/clock.h"

struct profile_times {
    const char *name;
    bool had_turn[STRATEGY_NAME_COUNT];
    int64_t spent_ms[STRATEGY_NAME_COUNT];
};

/* Most turns are shorter than the clock's millisecond. Each tick goes to the turn in which it
 * falls, so none is counted twice. */
void stopwatch_turn_to(struct stopwatch *watch, const struct profile *profile,
                       enum strategy_id strategy)
{
    int64_t now_ms = clock_steady_ms();
    if (watch->running_ms)
        *watch->running_ms += now_ms - watch->since_ms;
    watch->since_ms = now_ms;
    watch->running_ms = NULL;
    if (!profile)
        return;
    struct arena *arena = watch->by_profile.arena;
    void **slot = map_slot_text(&watch->by_profile, profile->name);
    struct profile_times *times = *slot;
    if (!times) {
        times = *slot = ARENA_NEW(arena, struct profile_times);
        times->name = profile->name;
        VEC_PUSH(arena, &watch->profiles, times);
    }
    times->had_turn[strategy] = true;
    watch->running_ms = &times->spent_ms[strategy];
}

void stopwatch_observe(const struct stopwatch *watch, struct metrics *metrics)
{
    EACH_POINTER (times, watch->profiles)
        for (enum strategy_id id = 0; id < STRATEGY_NAME_COUNT; id++)
            if (times->had_turn[id])
                metrics_add(metrics, METRIC_STRATEGY_DURATION,
                            LABELS(strategy_name(id), times->name),
                            (double)times->spent_ms[id] / 1e3);
}
