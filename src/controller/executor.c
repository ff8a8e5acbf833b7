#include "executor.h"

#include "journal.h"
#include "nomination.h"
#include "preflight.h"
#include "released.h"

/* A write that is cut off may be carried out or not, even after respread has looked to see which.
 * So one that makes or ends a mark gets this long after a signal to bring its answer. */
#define LAST_ANSWER_MS (5 * SECOND_MS)
/* A wave makes way once a replacement has waited this long for the runner to look at it. */
#define GATED_WAIT_MS 150

/* Gives the patience to go back to. */
static struct patience await_answers(struct controller *controller)
{
    struct patience usual = controller->patience;
    controller->patience.after_stop_ms = MAX(usual.after_stop_ms, LAST_ANSWER_MS);
    return usual;
}

/* Planning takes none of the gate's life, or a large cluster would never see a move. */
static struct gate *take_over(struct executor *executor)
{
    struct live_executor *live = (struct live_executor *)executor;
    int64_t took_ms = clock_steady_ms() - live->returned_ms;
    live->planning_ms += took_ms;
    live->gate.lapses_ms += took_ms;
    return &live->gate;
}

static void hand_back(struct executor *executor)
{
    ((struct live_executor *)executor)->returned_ms = clock_steady_ms();
}

static enum reply steer(struct gate *gate, const struct move *move, struct error *why)
{
    if (move->step.steered_to)
        return nomination_begin(gate, move, why);
    return move->step.steered_from.count
               ? gate_steer(gate, move->namespace, move->step.steered_from, why)
               : REPLY_DONE;
}

static void unsteer(struct gate *gate, const struct move *move)
{
    nomination_end(gate->cycle, move);
    gate_unsteer(gate, move->step.steered_from);
}

static struct start begin(struct gate *gate, const struct move *move, struct error *why)
{
    struct cycle *cycle = gate->cycle;
    const struct step *step = &move->step;
    bool marks = step->method == METHOD_SURGE || step_is_steered(step);
    struct patience usual = marks ? await_answers(cycle->controller) : cycle->controller->patience;
    enum reply reply = steer(gate, move, why);
    bool steered = reply == REPLY_DONE, evicts = steered && step->method == METHOD_EVICT;
    if (steered)
        reply = evicts ? gate_evict(gate, move->pod, journal_reason(cycle, move), why)
                       : gate_release(gate, move->pod, why);
    if (steered && reply > REPLY_EVACUATING)
        unsteer(gate, move);
    cycle->controller->patience = usual;
    return (struct start){reply, .eviction_refused =
                                     evicts && reply_refuses(reply) && reply != REPLY_PAUSED};
}

static struct start make_move(struct gate *gate, const struct move *move, struct error *why)
{
    struct start start = preflight(gate, move, why);
    if (start.reply || start.admitted)
        return start;
    if (!journal_must_write_ahead(gate->cycle, move))
        return begin(gate, move, why);
    /* The state is written ahead of the move, but not for one that is not to be. */
    start.reply = gate_check(gate, move->namespace, why);
    if (start.reply)
        return start;
    journal_write_ahead(gate->cycle, move);
    start = begin(gate, move, why);
    if (start.reply > REPLY_IN_DOUBT)
        journal_take_back(gate->cycle, move);
    return start;
}

/* What a new wave would not have to do again. */
static size_t count_progress(const struct cycle *cycle)
{
    return cycle->writes + cycle->passed.count;
}

/* A taint that could not be lifted spoils every prediction. And under a low QPS, a wide wave
 * routinely outlives its gate. */
static struct start in_its_turn(struct executor *executor, const struct move *move,
                                struct start (*act)(struct gate *, const struct move *,
                                                    struct error *),
                                struct error *why)
{
    struct gate *gate = take_over(executor);
    bool must_wait =
        gate->cycle->tainted.count || nominator_waited_ms(gate->cycle->nominator) >= GATED_WAIT_MS;
    struct start start = must_wait ? (struct start){.later = true} : act(gate, move, why);
    start.later |=
        start.reply >= REPLY_GONE && gate->lapsed &&
        count_progress(gate->cycle) > ((struct live_executor *)executor)->progress_before;
    hand_back(executor);
    return start;
}

static struct start start_move(struct executor *executor, const struct move *move,
                               struct error *why)
{
    return in_its_turn(executor, move, make_move, why);
}

static struct start try_later_step(struct executor *executor, const struct move *move,
                                   struct error *why)
{
    return in_its_turn(executor, move, preflight_later_step, why);
}

/* A new pod that the tracker has not seen yet may exist all the same. Being Pending, it is the one
 * that the ReplicaSet deletes after an undo. */
static enum reply write_due(struct executor *executor, const struct due_write *due,
                            struct error *why)
{
    struct gate *gate = take_over(executor);
    struct cycle *cycle = gate->cycle;
    const struct move *move = due->move;
    struct patience usual = cycle->controller->patience;
    enum reply reply = REPLY_DONE;
    if (due->kind == DUE_NOMINATE) {
        reply = nomination_send(cycle, due, why);
    } else if (due->kind == DUE_UNSTEER) {
        unsteer(gate, move);
    } else {
        await_answers(cycle->controller);
        reply = due->kind == DUE_EVICT
                    ? gate_evict(gate, move->pod, journal_reason(cycle, move), why)
                : due->kind == DUE_UNDO ? released_undo(gate, move->pod, due->replacement, why)
                                        : released_give_up(gate, move->pod, why);
    }
    cycle->controller->patience = usual;
    hand_back(executor);
    return reply;
}

static bool finish_writes(struct executor *executor, struct error *why)
{
    struct gate *gate = take_over(executor);
    bool done = gate_unsteer_rest(gate, why);
    released_await_return(gate->cycle);
    hand_back(executor);
    return done;
}

static void tell(struct executor *executor, enum news news, const struct move *move,
                 const char *detail)
{
    struct live_executor *live = (struct live_executor *)executor;
    struct cycle *cycle = live->gate.cycle;
    switch (news) {
    case NEWS_HELD:
        journal_held(move, detail);
        break;
    case NEWS_REFUSED:
        journal_refused(cycle, move, detail);
        break;
    case NEWS_STARTED:
        journal_started(cycle, move, detail);
        break;
    case NEWS_TAKEN_UP:
        journal_taken_up(move);
        break;
    case NEWS_EVACUATING:
        journal_evacuating(cycle, move);
        break;
    case NEWS_EVICTED:
        journal_evicted(cycle, move, detail);
        break;
    case NEWS_SETTLED:
        live->any_settled = true;
        journal_settled(cycle, move);
        break;
    }
}

static int64_t wall_clock(struct executor *executor)
{
    (void)executor;
    return clock_wall_ms();
}

struct live_executor executor_open(struct cycle *cycle)
{
    return (struct live_executor){
        .executor = {wall_clock, start_move, write_due, try_later_step, finish_writes, tell},
        .gate = gate_open(cycle),
        .progress_before = count_progress(cycle),
        .returned_ms = clock_steady_ms()};
}

void executor_close(struct live_executor *live)
{
    struct gate *gate = take_over(&live->executor);
    gate->cycle->planning_ms += live->planning_ms;
    gate_close(gate);
}

void executor_renew_steering(struct cycle *cycle)
{
    struct gate gate = gate_open(cycle);
    struct moves in_flight = runner_in_flight(cycle->planner);
    EACH_POINTER (move, in_flight)
        if (!move->landed_on)
            gate_renew_steering(&gate, move->step.steered_from);
    gate_close(&gate);
}
