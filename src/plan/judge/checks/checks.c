#include "checks.h"

#include "affordable.h"
#include "allowed.h"
#include "brakes.h"
#include "consent.h"
#include "limit_ranges.h"
#include "own_pod.h"
#include "quota.h"
#include "readiness.h"
#include "replaced.h"
#include "surge.h"
#include "worth.h"

enum applies {
    TO_ALL,
    TO_UNFINISHED, /* a finished pod gets no replacement */
    TO_REPLACED,   /* nor does one without an owner, which an order may force out */
    TO_PREDICTED,  /* those whose replacement is awaited */
    TO_EVICTED,    /* of those and of forced replicas, the ones that go before it has started */
    TO_SURGED,
};

enum askers {
    RULES_ONLY,
    ORDERS_TOO,
};

/* Cheapest first, and those that say most about the pod before those about the moment. */
static const struct {
    struct hold (*check)(const struct view *view, const struct ledger *ledger,
                         struct intent intent);
    enum applies applies;
    enum askers askers;
} checks[] = {
    {check_departure, TO_ALL, ORDERS_TOO},
    {check_refusals, TO_ALL, ORDERS_TOO},
    {check_newcomer, TO_ALL, ORDERS_TOO},
    {check_protections, TO_ALL, ORDERS_TOO},
    {check_pause, TO_ALL, ORDERS_TOO},
    {check_outage, TO_UNFINISHED, RULES_ONLY},
    {check_history, TO_ALL, RULES_ONLY},
    {check_misses, TO_ALL, ORDERS_TOO},
    {check_stuck_replacements, TO_UNFINISHED, RULES_ONLY},
    {check_creation, TO_PREDICTED, RULES_ONLY},
    {check_quiet_time, TO_ALL, RULES_ONLY},
    {check_foreign_surge, TO_UNFINISHED, ORDERS_TOO},
    {check_owner, TO_REPLACED, ORDERS_TOO},
    {check_template, TO_REPLACED, ORDERS_TOO},
    {check_limit_ranges, TO_REPLACED, ORDERS_TOO},
    {check_surge, TO_SURGED, ORDERS_TOO},
    {check_readiness, TO_SURGED, ORDERS_TOO},
    {check_quotas, TO_REPLACED, ORDERS_TOO},
    {check_budget, TO_UNFINISHED, ORDERS_TOO},
    {check_overdue_replacement, TO_PREDICTED, RULES_ONLY},
    {check_availability, TO_EVICTED, ORDERS_TOO},
    {check_worth, TO_EVICTED, RULES_ONLY},
    {check_node_count, TO_ALL, RULES_ONLY},
    {check_rule_caps, TO_ALL, RULES_ONLY},
    {check_caps, TO_ALL, ORDERS_TOO},
    {check_own_pod, TO_ALL, ORDERS_TOO},
};

static unsigned bit_if(bool holds, enum applies applies)
{
    return holds ? 1U << applies : 0;
}

/* A mask of 1 << applies. */
static unsigned kinds_for(struct intent intent)
{
    const struct pod_info *pod = intent.pod;
    bool predicted = intent_needs_landing(intent), surges = intent.method == METHOD_SURGE;
    bool unfinished = !pod_is_finished(pod->pod), forced = intent_is_forced(intent);
    bool unreplaced = intent.goal->necessity == NECESSITY_ORDER && pod->workload->ownerless;
    bool is_needed = predicted || (forced && pod->ready && sched_is_service(pod));
    return bit_if(true, TO_ALL) | bit_if(unfinished, TO_UNFINISHED) |
           bit_if(unfinished && !forced && !unreplaced, TO_REPLACED) |
           bit_if(predicted, TO_PREDICTED) | bit_if(is_needed && !surges, TO_EVICTED) |
           bit_if(surges, TO_SURGED);
}

static struct hold ask(size_t row, unsigned kinds, const struct view *view,
                       const struct ledger *ledger, struct intent intent)
{
    if (!(kinds & 1U << checks[row].applies) ||
        (checks[row].askers == RULES_ONLY && intent.goal->necessity == NECESSITY_ORDER))
        return NO_HOLD;
    struct hold hold = checks[row].check(view, ledger, intent);
    return hold.cause && intent_is_forced(intent) && consent_lifts(hold) ? NO_HOLD : hold;
}

void checks_list(const struct view *view, const struct ledger *ledger, struct intent intent,
                 struct holds *all)
{
    unsigned kinds = kinds_for(intent);
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        struct hold hold = ask(i, kinds, view, ledger, intent);
        if (hold.cause)
            VEC_PUSH(NULL, all, hold);
        if (hold_reason(hold) == HOLD_NO_REPLACEMENT)
            return;
    }
}

/* A hold that will pass gives way to one that will not, so that nothing waits in vain. */
struct hold checks_run(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    unsigned kinds = kinds_for(intent);
    struct hold passing = NO_HOLD;
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        struct hold hold = ask(i, kinds, view, ledger, intent);
        if (hold.cause && !hold.passing)
            return hold;
        if (hold.cause && !passing.cause)
            passing = hold;
    }
    return passing;
}
