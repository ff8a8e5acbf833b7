#include "respread/runner.h"

#include "dry_run.h"
#include "track.h"
#include "wave.h"
#include "writes.h"

/* Finds how far the moves in flight have come, and lists those that have their outcome. */
typedef void follow_fn(struct view *view, struct ledger *ledger, struct moves *settled);

static void follow_moves(struct planner *planner, struct executor *executor, follow_fn *follow)
{
    planner_end_wave(planner);
    planner->view.now_ms = executor->now_ms(executor);
    planner->listed.count = 0;
    follow(&planner->view, &planner->ledger, &planner->listed);
    ledger_tidy(&planner->ledger);
    EACH_POINTER (move, planner->listed)
        executor_tell(executor, NEWS_SETTLED, move, NULL);
}

/* What the due writes have changed is to be seen before anything is planned. */
static enum pass make_pass(struct planner *planner, struct executor *executor, follow_fn *follow,
                           struct error *error)
{
    size_t acts = 0;
    follow_moves(planner, executor, follow);
    if (!writes_make_due(&planner->view, &planner->ledger, executor, &acts, error) ||
        (!acts && !wave_make(planner, executor, &acts, error)))
        return PASS_TROUBLED;
    return acts ? PASS_ACTED : wave_is_awaited(planner) ? PASS_WAITING : PASS_FINISHED;
}

enum pass runner_pass(struct planner *planner, struct executor *executor, struct error *error)
{
    return make_pass(planner, executor, track_moves, error);
}

void runner_dry_run(struct planner *planner, int64_t now_ms)
{
    struct dry_executor dry = dry_executor_new(now_ms);
    struct error none;
    while (make_pass(planner, &dry.executor, dry_run_follow, &none) == PASS_ACTED) {
    }
}

bool runner_abandon(struct planner *planner, const char *why)
{
    return writes_abandon(&planner->ledger, arena_text(&planner->arena, why));
}

bool runner_take_marks_back(struct planner *planner, struct executor *executor, struct error *error)
{
    size_t acts = 0;
    bool done = writes_make_due(&planner->view, &planner->ledger, executor, &acts, error);
    if (acts)
        follow_moves(planner, executor, track_moves);
    return done;
}

struct moves runner_in_flight(struct planner *planner)
{
    planner->listed.count = 0;
    EACH_POINTER (attempt, planner->ledger.in_flight)
        if (!attempt_is_settled(attempt))
            VEC_PUSH(NULL, &planner->listed, attempt->move);
    return planner->listed;
}

const char *runner_halted(const struct planner *planner)
{
    return planner->ledger.halted;
}

size_t runner_stuck_count(const struct planner *planner)
{
    return planner->ledger.stuck.count;
}
