#include "judge.h"

#include "../checks/affordable.h"
#include "../checks/checks.h"
#include "../checks/pace.h"
#include "../predict/interference.h"
#include "../predict/landing.h"

struct depth {
    bool turn;
    judge_fn *landing; /* or NULL */
};

static struct hold judge_method(const struct view *view, const struct ledger *ledger,
                                struct intent intent, struct step *step, struct depth depth)
{
    struct hold hold = checks_run(view, ledger, intent);
    if (hold.cause)
        return hold;
    if (depth.turn && (!pace_allows(view, ledger, intent) ||
                       interference_precedes(view, ledger->in_flight, intent)))
        return hold_passing_if(HOLD(NOT_ITS_TURN), true);
    return depth.landing ? depth.landing(view, ledger, intent, step) : NO_HOLD;
}

static struct intent by_method(struct intent intent, enum method method)
{
    intent.method = method;
    return intent;
}

/* It surges or stays. While a sibling's replacement is on its way, it will not be the last for
 * long. */
static struct hold judge_last_replica(const struct view *view, const struct ledger *ledger,
                                      struct intent intent, struct step *step, struct depth depth)
{
    const struct workload *workload = intent.pod->workload;
    bool sibling_coming = ledger_unsettled(ledger, workload->namespace, workload->title);
    if (sibling_coming || view_policy(view, intent.pod)->surge == SURGE_NEVER) {
        struct hold hold = checks_run(view, ledger, by_method(intent, METHOD_EVICT));
        return hold.cause       ? hold
               : sibling_coming ? hold_passing_if(HOLD(NOT_ITS_TURN), true)
                                : HOLD(SURGE_OFF);
    }
    struct hold hold = judge_method(view, ledger, by_method(intent, METHOD_SURGE), step, depth);
    if (!hold.advice && (hold_is_by_landing(hold) || hold_reason(hold) == HOLD_QUOTA))
        hold.advice = ADVICE_BESIDE;
    return hold;
}

static bool budget_forbids_eviction(const struct view *view, const struct ledger *ledger,
                                    struct intent intent)
{
    struct hold hold = check_budget(view, ledger, by_method(intent, METHOD_EVICT));
    return hold.cause == CAUSE_BUDGET_SPENT && !hold.passing;
}

static struct hold judge(const struct view *view, const struct ledger *ledger, struct intent intent,
                         struct step *step, struct depth depth)
{
    const struct policy *policy = view_policy(view, intent.pod);
    if (policy->keeps_last_replica && is_last_ready_replica(intent.pod))
        return judge_last_replica(view, ledger, intent, step, depth);
    if (intent.pod->ready &&
        (policy->surge == SURGE_ALWAYS ||
         (policy->surge == SURGE_WHEN_NEEDED && budget_forbids_eviction(view, ledger, intent)))) {
        struct hold hold = judge_method(view, ledger, by_method(intent, METHOD_SURGE), step, depth);
        if (!hold.cause || hold.passing)
            return hold;
    }
    return judge_method(view, ledger, by_method(intent, METHOD_EVICT), step, depth);
}

struct hold judge_checks(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    return judge(view, ledger, intent, NULL, (struct depth){.turn = false});
}

struct hold judge_turn(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    return judge(view, ledger, intent, NULL, (struct depth){.turn = true});
}

struct hold judge_first_step(const struct view *view, const struct ledger *ledger,
                             struct intent intent, struct step *step)
{
    return judge(view, ledger, intent, step,
                 (struct depth){.turn = true, .landing = landing_predict});
}

struct hold judge_later_step(const struct view *view, const struct ledger *ledger,
                             struct intent intent, struct step *step)
{
    return judge(view, ledger, intent, step, (struct depth){.landing = landing_predict});
}

static bool could_surge(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    struct step step = {0};
    bool could =
        intent.pod->ready && !judge_method(view, ledger, by_method(intent, METHOD_SURGE), &step,
                                           (struct depth){.landing = landing_predict})
                                  .cause;
    step_free(&step);
    return could;
}

struct hold judge_for_report(const struct view *view, const struct ledger *ledger,
                             struct intent intent, struct step *step)
{
    struct hold hold =
        judge(view, ledger, intent, step, (struct depth){.landing = landing_explain});
    if (hold.cause == CAUSE_BUDGET_SPENT && view_policy(view, intent.pod)->surge == SURGE_NEVER &&
        could_surge(view, ledger, intent))
        hold.advice = ADVICE_SURGE;
    return hold;
}
