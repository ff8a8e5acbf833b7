#include "proof.h"

#include "evidence.h"

#define LONGEST_LIVENESS_MS (2 * MINUTE_MS)
/* After a crash, a replacement must last this many times as long as the one that crashed. */
#define CRASH_MARGIN 3
#define LONGEST_MARGIN_MS (10 * MINUTE_MS)

static int64_t min_ready_time_ms(const struct view *view, const struct attempt *attempt)
{
    return policy_for(view->options->policies, attempt->namespace)->min_ready_ms;
}

/* A pod that hangs is Ready until its liveness probe has failed often enough. Once one of a
 * workload's replacements has outlasted that, evictions need not wait for it again. */
static int64_t time_to_fail_ms(const struct ledger *ledger, const struct attempt *attempt)
{
    int64_t margin_ms = MIN(CRASH_MARGIN * ledger->latest_crash_ms, LONGEST_MARGIN_MS),
            liveness_ms = MIN(pod_liveness_failure_ms(attempt->pod->spec), LONGEST_LIVENESS_MS);
    return attempt_is_surging(attempt) || attempt->on_probation ? MAX(margin_ms, liveness_ms)
                                                                : margin_ms;
}

int64_t proof_ms(const struct view *view, const struct ledger *ledger,
                 const struct attempt *attempt)
{
    const struct owner *owner = baseline_top_owner(&attempt->baseline);
    int64_t own_ms = owner ? MIN(owner->min_ready_seconds, INT32_MAX) * SECOND_MS : 0,
            needed_ms = MAX(own_ms, time_to_fail_ms(ledger, attempt));
    return attempt_is_surging(attempt) ? MAX(needed_ms, min_ready_time_ms(view, attempt))
                                       : needed_ms;
}

/* A workload or a namespace that asks for a longer proof holds up only itself. */
static void note_lasting(const struct view *view, struct ledger *ledger, struct attempt *attempt)
{
    int64_t needed_ms =
        MAX(time_to_fail_ms(ledger, attempt), view_cluster_policy(view)->min_ready_ms);
    bool stands = attempt->phase == ATTEMPT_READY ||
                  (attempt_is_settled(attempt) && attempt->move->outcome == OUTCOME_LANDED);
    attempt->has_lasted = stands && view->now_ms - attempt->readiness.seen_ms >= needed_ms;
    ledger->any_lasted |= attempt->has_lasted && attempt->on_probation;
}

void proof_follow_probation(const struct view *view, struct ledger *ledger, struct attempt *attempt,
                            const struct pod *replacement)
{
    if (replacement && pod_is_ready(replacement))
        note_lasting(view, ledger, attempt);
    if (!attempt->on_probation || !attempt_is_settled(attempt))
        return;
    bool stands = attempt->move->outcome == OUTCOME_LANDED && replacement &&
                  (pod_is_ready(replacement) || replacement->phase == PHASE_SUCCEEDED);
    if (!stands || view->now_ms - attempt->readiness.seen_ms >= min_ready_time_ms(view, attempt))
        ledger_end_probation(ledger, attempt, stands, view->now_ms);
}

void proof_watch_landed(const struct view *view, struct ledger *ledger, struct moves *settled)
{
    const struct store *store = view->options->store;
    EACH (proven, ledger->proven) {
        struct move *move = proven->move;
        const struct pod *pod = evidence_find_replacement(store, move);
        const char *crash =
            move->outcome == OUTCOME_LANDED ? evidence_crash(store, pod, proven->readiness) : NULL;
        if (!crash)
            continue;
        move->outcome = OUTCOME_CRASHED;
        move->note = arena_printf(view->cycle_arena, "the replacement %s after %s", crash,
                                  clock_duration(view->now_ms - proven->readiness.seen_ms).text);
        move->settled_ms = view->now_ms;
        ledger_see_miss(ledger, move, OUTCOME_CRASHED, proven->readiness, view->now_ms);
        VEC_PUSH(NULL, settled, move);
    }
}
