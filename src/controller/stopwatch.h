/* How long a cycle's planners have worked for each strategy of each profile. */
#ifndef CONTROLLER_STOPWATCH_H
#define CONTROLLER_STOPWATCH_H

#include "metrics.h"
#include "respread/map.h"

/* Ready as `{.by_profile.arena = arena}`. Profiles of one name share their times. */
struct stopwatch {
    struct map by_profile;
    struct VEC(struct profile_times *) profiles;
    int64_t *running_ms; /* the time that is growing, or NULL */
    int64_t since_ms;    /* on the steady clock */
};

/* As plan_options.turn_to. */
void stopwatch_turn_to(struct stopwatch *watch, const struct profile *profile,
                       enum strategy_id strategy);
/* Observes one duration for each strategy that has had a turn. */
void stopwatch_observe(const struct stopwatch *watch, struct metrics *metrics);

#endif
