#include "search.h"

#include "../checks/checks.h"
#include "../checks/pace.h"
#include "../predict/interference.h"
#include "../predict/landing.h"

bool search_proceeds(const struct view *view, const struct ledger *ledger)
{
    const struct plan_options *options = view->options;
    return !options->proceed || options->proceed(options->context, ledger->relocations.count);
}

bool search_waits_for(const struct search_input *input, struct hold hold)
{
    const struct view *view = input->view;
    return hold.passing &&
           (input->ledger->in_flight.count ||
            view->now_ms - input->ledger->last_event_ms < view->options->status_lag_ms);
}

struct hold search_may_start(const struct view *view, const struct ledger *ledger,
                             struct intent intent)
{
    struct hold hold = checks_run(view, ledger, intent);
    if (!hold.cause && (!pace_allows(view, ledger, intent) ||
                        interference_precedes(view, ledger->in_flight, intent)))
        return hold_passing_if(HOLD(NOT_ITS_TURN), true);
    return hold;
}

struct hold search_try(const struct view *view, const struct ledger *ledger, struct intent intent,
                       struct step *step)
{
    struct hold hold = search_may_start(view, ledger, intent);
    return hold.cause ? hold : landing_predict(view, ledger, intent, step);
}

struct hold search_explain(const struct view *view, const struct ledger *ledger,
                           struct intent intent, struct step *step)
{
    struct hold hold = checks_run(view, ledger, intent);
    return hold.cause ? hold : landing_explain(view, ledger, intent, step);
}
