#include "wave.h"

#include "../judge/checks/own_pod.h"
#include "../judge/checks/pace.h"
#include "../judge/landing/interference.h"
#include "../judge/landing/landing.h"
#include "assume.h"
#include "evidence.h"
#include "writes.h"

/* The view must show the move as made. */
static void add_to_plan(struct planner *planner, const struct goal *goal, struct move *move,
                        enum outcome outcome)
{
    move->outcome = outcome;
    if (goal->spread)
        move->counts_after = record_counts(&planner->view, goal->spread);
    /* Several profiles may find one violation. It goes by the one that acts on it. */
    record_violation(&planner->record, &planner->view, goal)->profile = move->profile;
    VEC_PUSH(&planner->arena, &planner->record.plan.moves, move);
    planner->wave_has_moves = true;
}

static void note_interference(struct planner *planner, struct attempt *attempt,
                              const struct attempt *other)
{
    if (interference_note(attempt, other))
        record_destinations(&planner->view, attempt->move, &attempt->prediction);
}

struct attempt *wave_launch(struct planner *planner, struct offer *offer, enum outcome outcome,
                            int64_t now_ms)
{
    command_queue_advance(&planner->queue, offer->progress, &planner->view, offer->goal,
                          offer->attempts);
    struct attempt *attempt = memory_alloc(1, sizeof *attempt);
    *attempt = offer->attempts.items[0];
    offer->attempts.items[0].arena = (struct arena){0};
    attempt->baseline = evidence_baseline(&planner->view, attempt, &attempt->arena);
    attempt->move->command = offer->progress->number;
    attempt->move->started_ms = now_ms;
    attempt->move->evicted_ms = outcome == OUTCOME_EVICTED ? now_ms : 0;
    EACH_POINTER (other, planner->ledger.in_flight) {
        note_interference(planner, attempt, other);
        note_interference(planner, other, attempt);
    }
    ledger_start(&planner->ledger, attempt, now_ms);
    planner->moved_itself |= is_own_pod(&planner->view, attempt->pod);
    assume_started(&planner->view, attempt);
    add_to_plan(planner, offer->goal, attempt->move, outcome);
    return attempt;
}

/* It counts against the caps, and nothing is awaited. */
static void see_evacuation(struct planner *planner, struct offer *offer, const char *message,
                           int64_t now_ms)
{
    struct attempt *attempt = wave_launch(planner, offer, OUTCOME_EVACUATING, now_ms);
    attempt->move->note = pool_text(view_pool(&planner->view), message);
    ledger_refuse(&planner->ledger, attempt->pod, HOLD(EVACUATING));
    ledger_settle(&planner->ledger, attempt, OUTCOME_EVACUATING, now_ms);
}

/* The pod is held for the rest of the cycle. */
static void see_refusal(struct planner *planner, const struct goal *goal,
                        const struct attempt *attempt, struct start start, const char *message)
{
    struct hold hold = hold_for_reply(&planner->view, start.reply, message);
    ledger_refuse(&planner->ledger, attempt->pod, hold);
    if (start.reply == REPLY_WORKLOAD_CLOSED)
        ledger_refuse_workload(&planner->ledger, attempt, hold);
    if (start.reply == REPLY_NAMESPACE_CLOSED)
        ledger_refuse_namespace(&planner->ledger, attempt, hold);
    if (!start.eviction_refused)
        return;
    size_t checkpoint = sched_checkpoint(planner->view.sched);
    attempt_try(&planner->view, attempt);
    attempt->move->note = hold.facts.texts[0];
    add_to_plan(planner, goal, attempt->move, OUTCOME_REFUSED);
    sched_undo(planner->view.sched, checkpoint);
}

/* If admission would make another pod than was predicted with, the wave is over. */
static struct start ask(struct planner *planner, struct executor *executor, start_fn *question,
                        const struct attempt *attempt, struct error *why)
{
    struct start start = question(executor, attempt->move, why);
    if (!start.admitted)
        return start;
    if (view_learn(&planner->view, attempt->old, attempt->replacement, start.admitted->spec))
        return (struct start){.later = true};
    return question(executor, attempt->move, why);
}

/* A command does not begin if one of its later steps would be refused. */
static struct start try_later_steps(struct planner *planner, struct executor *executor,
                                    const struct offer *offer, struct error *why)
{
    struct start start = {.reply = REPLY_DONE};
    if (!executor->try_later_step || !offer->is_new)
        return start;
    for (size_t i = 1; !start.later && !start.reply && i < offer->attempts.count; i++) {
        struct attempt *attempt = &offer->attempts.items[i];
        attempt->move = record_move(&planner->record, &planner->view, offer->goal, attempt);
        start = ask(planner, executor, executor->try_later_step, attempt, why);
        if (!start.later && reply_refuses(start.reply)) {
            see_refusal(planner, offer->goal, attempt, start, why->text);
            executor_tell(executor, NEWS_HELD, attempt->move, why->text);
        }
    }
    return start;
}

static struct start make_move(struct planner *planner, struct executor *executor,
                              struct offer *offer, struct error *why)
{
    struct start start = try_later_steps(planner, executor, offer, why);
    if (start.later || start.reply)
        return start;
    struct attempt *attempt = offer->attempts.items;
    landing_avoid_others(&planner->view, planner->ledger.in_flight, attempt);
    struct move *move = attempt->move =
        record_move(&planner->record, &planner->view, offer->goal, attempt);
    move->wave = planner->ledger.wave;
    start = ask(planner, executor, executor->start, attempt, why);
    if (start.later || start.reply >= REPLY_GONE)
        return start;
    enum news news = start.eviction_refused ? NEWS_REFUSED : NEWS_HELD;
    if (start.reply <= REPLY_IN_DOUBT) {
        news = NEWS_STARTED;
        attempt->in_doubt = start.reply == REPLY_IN_DOUBT;
        wave_launch(planner, offer,
                    attempt->method == METHOD_SURGE ? OUTCOME_RELEASED : OUTCOME_EVICTED,
                    executor->now_ms(executor));
    } else if (start.reply == REPLY_EVACUATING) {
        news = NEWS_EVACUATING;
        see_evacuation(planner, offer, why->text, executor->now_ms(executor));
    } else {
        see_refusal(planner, offer->goal, attempt, start, why->text);
    }
    executor_tell(executor, news, move, start.reply == REPLY_DONE ? NULL : why->text);
    return start;
}

/* An old pod that is still terminating is worth waiting for only if it may be in someone's way. */
bool wave_is_awaited(const struct planner *planner)
{
    bool goes_on = !planner->ledger.halted && !planner->moved_itself;
    EACH_POINTER (attempt, planner->ledger.in_flight)
        if (!attempt_is_settled(attempt) || attempt->steering ||
            (goes_on && attempt->leaving && attempt->move->evicted_ms && planner->agenda.any_held))
            return true;
    return goes_on && planner->agenda.any_waiting;
}

/* respread's own pod goes last: once nothing else is left, the agenda looks at every goal again. */
static bool next_offer(struct planner *planner, struct offer *offer)
{
    if (planner->moved_itself)
        return false;
    if (agenda_next(&planner->agenda, offer))
        return true;
    if (planner->ledger.own_pods_turn || planner->wave_has_moves || wave_is_awaited(planner) ||
        !own_pod_is_wanted(&planner->view))
        return false;
    planner->ledger.own_pods_turn = planner->view.outdated = true;
    planner_refresh(planner, planner->view.now_ms);
    agenda_begin_wave(&planner->agenda);
    return agenda_next(&planner->agenda, offer);
}

bool wave_make(struct planner *planner, struct executor *executor, size_t *acts,
               struct error *error)
{
    planner_end_wave(planner);
    planner->view.now_ms = executor->now_ms(executor);
    if (planner->moved_itself || !pace_has_room(&planner->view, &planner->ledger))
        return true;
    planner_refresh(planner, planner->view.now_ms);
    agenda_begin_wave(&planner->agenda);
    for (struct offer offer; next_offer(planner, &offer);) {
        struct start start = make_move(planner, executor, &offer, error);
        attempts_free(&offer.attempts);
        ++*acts;
        if (start.later || start.reply == REPLY_IN_DOUBT || start.reply >= REPLY_GONE)
            return start.later;
    }
    return true;
}
