#include "wave.h"

#include "journal.h"
#include "preflight.h"
#include "released.h"

/* A write that is cut off may be carried out or not, even after respread has looked to see which.
 * So one that makes or ends a mark gets this long after a signal to bring its answer. */
#define LAST_ANSWER_MS (5 * SECOND_MS)

/* Gives the patience to go back to. */
static struct patience await_answers(struct controller *controller)
{
    struct patience usual = controller->patience;
    controller->patience.after_stop_ms = MAX(usual.after_stop_ms, LAST_ANSWER_MS);
    return usual;
}

static void tell_refusal(struct cycle *cycle, const struct move *move, struct refusal refusal)
{
    if (refusal.of_eviction)
        journal_refused(cycle, move, refusal.message);
    else
        journal_held(move, refusal.message);
    planner_refused(cycle->planner, refusal);
}

static enum gate_answer begin(struct gate *gate, const struct move *move, struct error *why)
{
    struct cycle *cycle = gate->cycle;
    bool marks = move->method == METHOD_SURGE || move->steered_from.count;
    struct patience usual = marks ? await_answers(cycle->controller) : cycle->controller->patience;
    enum gate_answer answer = move->steered_from.count
                                  ? gate_steer(gate, move->namespace, move->steered_from, why)
                                  : GATE_DONE;
    bool steered = answer == GATE_DONE, evicts = steered && move->method == METHOD_EVICT;
    if (steered)
        answer = evicts ? gate_evict(gate, move->pod, journal_reason(cycle, move), why)
                        : gate_release(gate, move->pod, why);
    if (steered && answer > GATE_EVACUATING)
        gate_unsteer(gate, move->steered_from);
    cycle->controller->patience = usual;

    if (answer <= GATE_IN_DOUBT) {
        planner_started(cycle->planner, clock_wall_ms());
        journal_started(cycle, move, answer == GATE_IN_DOUBT ? why->text : NULL);
    } else if (answer == GATE_EVACUATING) {
        planner_evacuating(cycle->planner, why->text, clock_wall_ms());
        journal_evacuating(cycle, move);
    } else if (gate_refuses(answer)) {
        struct refusal refusal = gate_refusal(answer, why);
        refusal.of_eviction = evicts && answer != GATE_PAUSED;
        tell_refusal(cycle, move, refusal);
    }
    return answer;
}

static enum gate_answer make_move(struct gate *gate, const struct move *move, struct error *why)
{
    enum preflight_answer answer = preflight(gate, move, why);
    if (answer != PREFLIGHT_GO)
        return answer == PREFLIGHT_TROUBLE ? GATE_TROUBLE : GATE_REFUSED;
    if (!journal_must_write_ahead(gate->cycle, move))
        return begin(gate, move, why);
    /* The state is written ahead of the move, but not for one that is not to be. */
    enum gate_answer checked = gate_check(gate, move->namespace, why);
    if (gate_refuses(checked))
        tell_refusal(gate->cycle, move, gate_refusal(checked, why));
    if (checked != GATE_DONE)
        return checked;
    journal_write_ahead(gate->cycle, move);
    enum gate_answer begun = begin(gate, move, why);
    if (begun > GATE_IN_DOUBT)
        journal_take_back(gate->cycle, move);
    return begun;
}

/* Planning takes none of the wave's life, or a large cluster would never see a move. */
static const struct move *next_move(struct gate *gate)
{
    int64_t started_ms = clock_steady_ms();
    const struct move *move = planner_next(gate->cycle->planner);
    int64_t took_ms = clock_steady_ms() - started_ms;
    gate->cycle->planning_ms += took_ms;
    gate->lapses_ms += took_ms;
    return move;
}

bool wave_make_moves(struct cycle *cycle, size_t *acts, struct error *error)
{
    struct gate gate = gate_open(cycle);
    size_t before = cycle->writes;
    enum gate_answer answer = GATE_DONE;
    bool going = true;
    *error = (struct error){0};
    for (const struct move *move; going && !cycle->tainted.count && (move = next_move(&gate));
         ++*acts) {
        answer = make_move(&gate, move, error);
        going = answer != GATE_IN_DOUBT && answer < GATE_GONE;
    }
    gate_close(&gate);
    /* Under a low QPS a wide wave is routinely cut in two. */
    return going || (gate.lapsed && answer != GATE_IN_DOUBT && cycle->writes > before);
}

static bool evict_released(struct gate *gate, const struct chore *chore, size_t *acts,
                           struct error *why)
{
    struct cycle *cycle = gate->cycle;
    struct patience usual = await_answers(cycle->controller);
    enum gate_answer answer =
        gate_evict(gate, chore->move->pod, journal_reason(cycle, chore->move), why);
    cycle->controller->patience = usual;
    if (answer <= GATE_IN_DOUBT) {
        planner_chore_done(cycle->planner, chore, clock_wall_ms());
        journal_evicted(cycle, chore->move, answer == GATE_IN_DOUBT ? why->text : NULL);
        ++*acts;
    } else if (answer < GATE_GONE) {
        planner_chore_refused(cycle->planner, chore, gate_refusal(answer, why), clock_wall_ms());
    }
    return answer != GATE_IN_DOUBT && answer != GATE_TROUBLE;
}

/* A new pod that the tracker has not seen yet may exist all the same. Being Pending, it is the one
 * that the ReplicaSet deletes. */
static bool call_off(struct gate *gate, const struct chore *chore, struct error *why)
{
    struct cycle *cycle = gate->cycle;
    const struct move *move = chore->move;
    struct patience usual = await_answers(cycle->controller);
    enum gate_answer answer = chore->kind == CHORE_UNDO
                                  ? released_undo(gate, move->pod, chore->replacement, why)
                                  : released_give_up(gate, move->pod, why);
    cycle->controller->patience = usual;
    if (answer == GATE_TROUBLE)
        return false;
    if (answer == GATE_DONE)
        planner_chore_done(cycle->planner, chore, clock_wall_ms());
    else
        planner_chore_refused(cycle->planner, chore, gate_refusal(answer, why), clock_wall_ms());
    if (answer == GATE_DONE && chore->kind == CHORE_KEEP_NEW)
        journal_evicted(cycle, move, NULL);
    return true;
}

static bool do_chore(struct gate *gate, const struct chore *chore, size_t *acts, struct error *why)
{
    if (chore->kind == CHORE_EVICT)
        return evict_released(gate, chore, acts, why);
    ++*acts;
    if (chore->kind != CHORE_UNSTEER)
        return call_off(gate, chore, why);
    gate_unsteer(gate, chore->move->steered_from);
    planner_chore_done(gate->cycle->planner, chore, clock_wall_ms());
    return true;
}

bool wave_do_chores(struct cycle *cycle, size_t *acts, struct error *error)
{
    struct chores chores = planner_chores(cycle->planner);
    if (!chores.count && !cycle->tainted.count)
        return true;
    struct gate gate = gate_open(cycle);
    struct error lesser;
    bool done = true;
    EACH (chore, chores)
        done = do_chore(&gate, chore, acts, done ? error : &lesser) && done;
    done = gate_unsteer_rest(&gate, done ? error : &lesser) && done;
    gate_close(&gate);
    released_await_return(cycle);
    return done;
}

void wave_renew_steering(struct cycle *cycle)
{
    struct gate gate = gate_open(cycle);
    struct moves in_flight = planner_in_flight(cycle->planner);
    EACH_POINTER (move, in_flight)
        if (!move->landed_on)
            gate_renew_steering(&gate, move->steered_from);
    gate_close(&gate);
}
