#include "live.h"

#include <poll.h>

#include "display.h"
#include "executor.h"
#include "journal.h"
#include "respread/kube_marks.h"
#include "respread/log.h"
#include "respread/nominator.h"

/* Time alone can bring an outcome, and a stalled watch looks like a quiet one. */
#define QUIET_PASS_MS (2 * SECOND_MS)
/* Changes come in bursts; and under churn, planning is to take at most a fifth of the time. */
#define SHORTEST_REST_MS 20
#define REST_PER_PASS 4
/* The longer it has had nothing to do, the less often it looks: by this share of that time. */
#define WAIT_PER_REST 16
/* To wake for each of others' changes costs more than to read it, so a long rest lets them gather.
 */
#define BATCH_MS 250
#define SYNC_WAIT_MS (5 * SECOND_MS)
/* Long enough for an API server to restart. */
#define LONGEST_TROUBLE_MS (2 * MINUTE_MS)
#define LONGEST_RETRY_MS (10 * SECOND_MS)
/* For taking marks back, even after a signal. */
#define LAST_MARKS_MS (15 * SECOND_MS)
#define RENEWAL_MS (STEERING_LASTS_MS / 3)
#define FIRST_PROGRESS_MS (2 * SECOND_MS)
#define NEXT_PROGRESS_MS (15 * SECOND_MS)

/* Times are on the steady clock. */
struct live {
    struct cycle *cycle;
    int64_t planned_in_ms;
    int64_t busy_ms;          /* when it last acted, or saw a move settle */
    int64_t trouble_since_ms; /* or 0 */
    int64_t progress_ms;
    int64_t renewal_ms; /* when steering taints are next renewed */
};

static enum pass make_pass(struct live *live, struct error *error)
{
    struct cycle *cycle = live->cycle;
    struct controller *controller = cycle->controller;
    if (!informer_sync(controller->informer, SYNC_WAIT_MS, error) ||
        !installations_find_paused(&cycle->installations, controller->kube,
                                   controller->cluster.store, error))
        return PASS_TROUBLED;

    cycle->progress_ms = clock_steady_ms() + NEXT_PROGRESS_MS;
    policy_set_time(cycle->policies, clock_wall_ms());
    state_see_nodes(&controller->state, controller->cluster.store, cycle->policies,
                    clock_wall_ms());
    const char *halted = runner_halted(cycle->planner);
    struct live_executor executor = executor_open(cycle);
    enum pass pass = runner_pass(cycle->planner, &executor.executor, error);
    executor_close(&executor);
    live->planned_in_ms = executor.planning_ms;
    if (runner_halted(cycle->planner) != halted)
        log_warning("%s: this cycle takes no more sound pods away", runner_halted(cycle->planner));
    journal_stuck(cycle, cycle->planner);
    if (clock_steady_ms() >= live->renewal_ms) {
        live->renewal_ms = clock_steady_ms() + RENEWAL_MS;
        executor_renew_steering(cycle);
    }

    if (pass == PASS_ACTED || executor.any_settled)
        live->busy_ms = clock_steady_ms();
    if (pass == PASS_ACTED)
        live->progress_ms = live->busy_ms + FIRST_PROGRESS_MS;
    /* An interruption may be why the wave was empty. */
    return pass == PASS_FINISHED && cycle_interruption(cycle) ? PASS_WAITING : pass;
}

static void log_other_wait(const struct cycle *cycle)
{
    struct arena arena = {0};
    struct waits waits = runner_waits(cycle->planner, &arena);
    if (waits.count)
        log_info("waiting for %zu pod%s, such as %s/%s: %s", waits.count, text_plural(waits.count),
                 waits.items->namespace, waits.items->name, waits.items->what);
    else
        log_info("waiting for the cluster to allow the next move");
    arena_free(&arena);
}

static void show_progress(struct live *live)
{
    display_show(live->cycle);
    struct moves in_flight = runner_in_flight(live->cycle->planner);
    journal_in_flight(live->cycle, in_flight);
    if (live->cycle->controller->options->displays || clock_steady_ms() < live->progress_ms)
        return;
    live->progress_ms = clock_steady_ms() + NEXT_PROGRESS_MS;
    const struct move *oldest = NULL;
    EACH_POINTER (move, in_flight)
        if (!oldest || move->started_ms < oldest->started_ms)
            oldest = move;
    if (oldest)
        log_info("waiting for %zu replacement%s; the move of %s/%s began %s ago", in_flight.count,
                 text_plural(in_flight.count), oldest->namespace, oldest->pod->meta.name,
                 clock_duration(clock_wall_ms() - oldest->started_ms).text);
    else
        log_other_wait(live->cycle);
}

/* Follows the watches for `shortest_ms`, then until the store has changed or `longest_ms`. With
 * `for_gate`, a replacement that waits at the gate ends that sooner. */
static void rest(struct cycle *cycle, int64_t shortest_ms, int64_t longest_ms, bool for_gate)
{
    int64_t started_ms = clock_steady_ms();
    for (bool changed = false, drained = false; !cycle_interruption(cycle);) {
        int64_t left_ms =
            started_ms + (changed ? shortest_ms : MAX(shortest_ms, longest_ms)) - clock_steady_ms();
        if (left_ms <= 0 || (changed && for_gate && nominator_waited_ms(cycle->nominator)))
            return;
        bool in_batches = changed && left_ms > BATCH_MS && !(for_gate && cycle->nominator);
        if (in_batches && drained)
            (void)poll(NULL, 0, BATCH_MS);
        drained = !controller_pump(cycle->controller, in_batches ? 0 : left_ms);
        changed |= !drained;
    }
}

static int64_t shortest_rest_ms(const struct live *live)
{
    int64_t for_waiting_ms = MIN((clock_steady_ms() - live->busy_ms) / WAIT_PER_REST, SECOND_MS),
            for_planning_ms = REST_PER_PASS * MIN(live->planned_in_ms, SECOND_MS);
    return MAX(SHORTEST_REST_MS, MAX(for_waiting_ms, for_planning_ms));
}

/* Waits before the next attempt, longer as the trouble lasts. False if it is time to give up. */
static bool bear_trouble(struct live *live, const struct error *trouble)
{
    if (trouble->status == 401 || trouble->status == 403)
        return false;
    if (!live->trouble_since_ms) {
        live->trouble_since_ms = clock_steady_ms();
        log_warning("%s; waiting, then planning again", trouble->text);
    }
    int64_t lasted_ms = clock_steady_ms() - live->trouble_since_ms;
    if (lasted_ms >= LONGEST_TROUBLE_MS)
        return false;
    rest(live->cycle, MIN(INFORMER_LAG_MS + lasted_ms / 4, LONGEST_RETRY_MS), 0, false);
    return true;
}

static bool make_passes(struct live *live, const char **ended, struct error *error)
{
    struct cycle *cycle = live->cycle;
    while (!(*ended = cycle_interruption(cycle))) {
        struct error trouble;
        size_t writes = cycle->writes;
        enum pass pass = make_pass(live, &trouble);
        if (pass == PASS_FINISHED) {
            *ended = runner_halted(cycle->planner);
            return true;
        }
        if (cycle_interruption(cycle))
            continue;
        journal_flush(cycle);
        show_progress(live);
        if (pass != PASS_TROUBLED || cycle->writes > writes)
            live->trouble_since_ms = 0;
        if (pass != PASS_TROUBLED) {
            rest(cycle, shortest_rest_ms(live), pass == PASS_WAITING ? QUIET_PASS_MS : 0, true);
            continue;
        }
        *error = trouble;
        if (!bear_trouble(live, error)) {
            *ended = arena_text(&cycle->arena, error->text);
            return false;
        }
    }
    /* Running out of time is an outcome, unless the API server is what it was spent on. */
    return !live->trouble_since_ms || controller_stopping(cycle->controller) ||
           !controller_leads(cycle->controller);
}

/* One who is no longer the leader leaves its marks to the one who is. */
static void take_marks_back(struct live *live, const char *why)
{
    struct cycle *cycle = live->cycle;
    struct controller *controller = cycle->controller;
    struct error trouble;
    if (!controller_leads(controller))
        return;
    controller->patience = (struct patience){.until_ms = clock_steady_ms() + LAST_MARKS_MS,
                                             .after_stop_ms = LAST_MARKS_MS,
                                             .as_leader = true};
    /* An undo has to know the new pod, which may be only a moment old. */
    bool has_marks = runner_abandon(cycle->planner, why);
    if (has_marks)
        controller_pump(controller, POLL_MS);
    struct live_executor executor = executor_open(cycle);
    if (!runner_take_marks_back(cycle->planner, &executor.executor, &trouble))
        log_warning("%s; the next run, or respread cleanup, takes back the marks that are left",
                    trouble.text);
    executor_close(&executor);
    /* The last writes after a signal still get all of their time. */
    if (has_marks && controller->stopped_ms)
        controller->stopped_ms = clock_steady_ms();
}

static void stop_nominating(struct cycle *cycle)
{
    int64_t began_ms = clock_steady_ms();
    nominator_stop(cycle->nominator);
    cycle->nominator = NULL;
    /* That takes none of the time for the last writes after a signal. */
    if (cycle->controller->stopped_ms)
        cycle->controller->stopped_ms += clock_steady_ms() - began_ms;
}

bool live_execute(struct cycle *cycle, const char **ended, struct error *error)
{
    struct live live = {.cycle = cycle,
                        .busy_ms = clock_steady_ms(),
                        .renewal_ms = clock_steady_ms() + RENEWAL_MS,
                        .progress_ms = clock_steady_ms() + FIRST_PROGRESS_MS};
    bool done = make_passes(&live, ended, error);
    if (*ended)
        take_marks_back(&live, *ended);
    stop_nominating(cycle);
    display_clear(cycle);
    return done;
}
