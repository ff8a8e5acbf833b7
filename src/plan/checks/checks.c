#include "checks.h"

#include "affordable.h"
#include "allowed.h"
#include "brakes.h"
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
    TO_PREDICTED,  /* those whose replacement is awaited */
    TO_EVICTED,    /* of those, the ones that go before it has started */
    TO_SURGED,
};

/* Cheapest first, and those that say most about the pod before those about the moment. */
static const struct {
    struct hold (*check)(const struct view *view, const struct ledger *ledger,
                         struct intent intent);
    enum applies applies;
} checks[] = {
    {check_refusals, TO_ALL},
    {check_newcomer, TO_ALL},
    {check_protections, TO_ALL},
    {check_pause, TO_ALL},
    {check_outage, TO_UNFINISHED},
    {check_history, TO_ALL},
    {check_stuck_replacements, TO_UNFINISHED},
    {check_creation, TO_PREDICTED},
    {check_quiet_time, TO_ALL},
    {check_foreign_surge, TO_UNFINISHED},
    {check_owner, TO_UNFINISHED},
    {check_template, TO_UNFINISHED},
    {check_limit_ranges, TO_UNFINISHED},
    {check_surge, TO_SURGED},
    {check_readiness, TO_SURGED},
    {check_quotas, TO_UNFINISHED},
    {check_budget, TO_UNFINISHED},
    {check_overdue_replacement, TO_PREDICTED},
    {check_availability, TO_EVICTED},
    {check_worth, TO_EVICTED},
    {check_node_count, TO_ALL},
    {check_rule_caps, TO_ALL},
    {check_caps, TO_ALL},
    {check_own_pod, TO_ALL},
};

/* A mask of 1 << applies. */
static unsigned kinds_for(struct intent intent)
{
    bool predicted = intent_needs_landing(intent), surges = intent.method == METHOD_SURGE;
    return 1U << TO_ALL | (unsigned)!pod_is_finished(intent.pod->pod) << TO_UNFINISHED |
           (unsigned)predicted << TO_PREDICTED | (unsigned)(predicted && !surges) << TO_EVICTED |
           (unsigned)surges << TO_SURGED;
}

void checks_list(const struct view *view, const struct ledger *ledger, struct intent intent,
                 struct holds *all)
{
    unsigned kinds = kinds_for(intent);
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        struct hold hold =
            kinds & 1U << checks[i].applies ? checks[i].check(view, ledger, intent) : NO_HOLD;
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
        if (!(kinds & 1U << checks[i].applies))
            continue;
        struct hold hold = checks[i].check(view, ledger, intent);
        if (hold.cause && !hold.passing)
            return hold;
        if (hold.cause && !passing.cause)
            passing = hold;
    }
    return passing;
}
