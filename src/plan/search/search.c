#include "search.h"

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
