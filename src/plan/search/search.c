#include "search.h"

uint64_t *search_shun(const struct search_input *input, const uint64_t *more, struct arena *arena)
{
    size_t nodes = (size_t)input->view->nodes->count;
    uint64_t *shunned = bitset_new(arena, nodes);
    for (size_t i = 0; i < bitset_words(nodes); i++)
        shunned[i] = (input->reserved ? input->reserved[i] : 0) | (more ? more[i] : 0);
    return shunned;
}

bool search_has_twin_before(const struct candidates *candidates, size_t at)
{
    const struct pod_info *pod = candidates->items[at].pod;
    for (size_t i = 0; i < at; i++)
        if (candidates->items[i].pod->node == pod->node &&
            candidates->items[i].pod->shape == pod->shape)
            return true;
    return false;
}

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
