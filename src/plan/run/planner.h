/* All that one cycle's planning and running share. */
#ifndef PLAN_RUN_PLANNER_H
#define PLAN_RUN_PLANNER_H

#include "agenda.h"
#include "respread/runner.h"

struct planner {
    struct plan_options options;
    struct arena arena;
    struct view view;
    struct ledger ledger;
    struct record record;
    struct command_queue queue;
    struct agenda agenda;
    uint64_t first_store_version;
    bool wave_has_moves;
    bool moved_itself;
    struct moves listed; /* what a call has last listed; on the heap */
};

/* Brings the view up to date with the store and the moves in flight. */
void planner_refresh(struct planner *planner, int64_t now_ms);
void planner_end_wave(struct planner *planner);

#endif
