#include "judge.h"

#include "checks/affordable.h"
#include "checks/checks.h"
#include "checks/pace.h"
#include "checks/surge.h"
#include "landing/interference.h"
#include "landing/landing.h"

/* The methods that a pod is allowed. */
enum choice {
    ONLY_EVICT,
    SURGE_OR_EVICT,
    ONLY_SURGE,
    SURGE_OR_STAY, /* it is the last Ready replica, and must not go dark */
};

static struct intent by_method(struct intent intent, enum method method)
{
    intent.method = method;
    return intent;
}

static bool must_stay_up(const struct view *view, struct intent intent)
{
    if (!is_last_ready_replica(intent.pod) || intent.goal->consents & CONSENT_DOWNTIME)
        return false;
    if (intent.step)
        return !intent.step->goes_dark;
    return intent.goal->necessity == NECESSITY_ORDER
               ? !intent.pod->workload->ownerless
               : view_policy(view, intent.pod)->keeps_last_replica;
}

static bool budget_forbids_eviction(const struct view *view, const struct ledger *ledger,
                                    struct intent intent)
{
    struct hold hold = check_budget(view, ledger, by_method(intent, METHOD_EVICT));
    return hold.cause == CAUSE_BUDGET_SPENT && !hold.passing;
}

/* An order keeps up what can stay up, whatever harm it has consent for. */
static bool order_prefers_surge(const struct view *view, const struct ledger *ledger,
                                struct intent intent)
{
    if (intent.goal->necessity != NECESSITY_ORDER)
        return false;
    struct hold hold = check_availability(view, ledger, intent);
    return intent.goal->waits_for_nodes || is_last_ready_replica(intent.pod) ||
           (hold.cause && !hold.passing);
}

static enum choice choice_for(const struct view *view, const struct ledger *ledger,
                              struct intent intent)
{
    enum surge_mode surge = view_policy(view, intent.pod)->surge;
    if (must_stay_up(view, intent))
        return SURGE_OR_STAY;
    if (intent.step)
        return intent.step->method == METHOD_SURGE ? ONLY_SURGE : ONLY_EVICT;
    if (intent.goal->only_surges ||
        (intent.goal->necessity != NECESSITY_ORDER && surge_outruns_removal(view, intent.pod)))
        return ONLY_SURGE;
    bool surges = intent.pod->ready && surge != SURGE_NEVER && !intent_is_forced(intent) &&
                  (surge == SURGE_ALWAYS || budget_forbids_eviction(view, ledger, intent) ||
                   order_prefers_surge(view, ledger, intent));
    return surges ? SURGE_OR_EVICT : ONLY_EVICT;
}

enum method judge_method(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    enum choice choice = choice_for(view, ledger, intent);
    return choice == ONLY_EVICT ||
                   (choice == SURGE_OR_EVICT && check_surge(view, ledger, intent).cause)
               ? METHOD_EVICT
               : METHOD_SURGE;
}

static struct hold judge_by(const struct view *view, const struct ledger *ledger,
                            struct intent intent, unsigned depth, struct attempt *attempt)
{
    struct hold hold = checks_run(view, ledger, intent);
    if (hold.cause)
        return hold;
    if (depth & JUDGE_TURN && (!pace_allows(view, ledger, intent) ||
                               interference_precedes(view, ledger->in_flight, intent)))
        return hold_passing_if(HOLD(NOT_ITS_TURN), true);
    return depth & JUDGE_LANDING
               ? landing_predict(view, ledger, intent, depth & JUDGE_FACTS, attempt)
               : NO_HOLD;
}

static bool could_go_by(const struct view *view, const struct ledger *ledger, struct intent intent,
                        enum method method)
{
    struct attempt attempt = {0};
    bool could = !judge_by(view, ledger, by_method(intent, method), JUDGE_LANDING, &attempt).cause;
    attempt_free(&attempt);
    return could;
}

/* While a sibling's replacement is on its way, it will not be the last for long. */
static struct hold judge_last_replica(const struct view *view, const struct ledger *ledger,
                                      struct intent intent, unsigned depth, struct attempt *attempt)
{
    const struct workload *workload = intent.pod->workload;
    bool sibling_coming = ledger_unsettled(ledger, workload->namespace, workload->title),
         planned_otherwise = intent.step && intent.step->method != METHOD_SURGE;
    if (sibling_coming || planned_otherwise ||
        view_policy(view, intent.pod)->surge == SURGE_NEVER) {
        struct hold hold = checks_run(view, ledger, by_method(intent, METHOD_EVICT));
        return hold.cause          ? hold
               : sibling_coming    ? hold_passing_if(HOLD(NOT_ITS_TURN), true)
               : planned_otherwise ? HOLD(LAST_SINCE_PLANNED)
               : intent.goal->necessity == NECESSITY_ORDER ? HOLD(SURGE_NO_RIGHT)
                                                           : HOLD(SURGE_OFF);
    }
    struct hold hold = judge_by(view, ledger, by_method(intent, METHOD_SURGE), depth, attempt);
    /* An order can be given again with consent, so it is told only where that would help. */
    if (!hold.advice && (hold_is_by_landing(hold) || hold_reason(hold) == HOLD_QUOTA) &&
        (intent.goal->necessity != NECESSITY_ORDER ||
         (depth & JUDGE_FACTS && could_go_by(view, ledger, intent, METHOD_EVICT))))
        hold.advice = ADVICE_BESIDE;
    return hold;
}

struct hold judge(const struct view *view, const struct ledger *ledger, struct intent intent,
                  unsigned depth, struct attempt *attempt)
{
    enum choice choice = choice_for(view, ledger, intent);
    struct hold hold;
    if (choice == SURGE_OR_STAY) {
        hold = judge_last_replica(view, ledger, intent, depth, attempt);
    } else {
        if (choice != ONLY_EVICT) {
            hold = judge_by(view, ledger, by_method(intent, METHOD_SURGE), depth, attempt);
            if (!hold.cause || hold.passing || choice == ONLY_SURGE)
                return hold;
        }
        hold = judge_by(view, ledger, by_method(intent, METHOD_EVICT), depth, attempt);
    }
    if (depth & JUDGE_FACTS && hold.cause == CAUSE_BUDGET_SPENT &&
        view_policy(view, intent.pod)->surge == SURGE_NEVER && intent.pod->ready &&
        could_go_by(view, ledger, intent, METHOD_SURGE))
        hold.advice = ADVICE_SURGE;
    return hold;
}
