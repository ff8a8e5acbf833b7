#include "respread/dry_run.h"

void dry_run_execute(struct planner *planner, int64_t now_ms)
{
    for (;;) {
        planner_begin_wave(planner, now_ms);
        while (planner_next(planner))
            planner_started(planner, now_ms);
        if (!planner_in_flight(planner).count)
            return;
        planner_suppose_landed(planner);
    }
}
