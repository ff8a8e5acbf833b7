#include "gated.h"

#include "../judge/landing/nomination.h"
#include "assume.h"
#include "evidence.h"

bool gated_awaits_node(const struct store *store, const struct attempt *attempt)
{
    const struct move *move = attempt->move;
    if (!attempt->prediction.nominated || attempt->let_through || attempt->phase != ATTEMPT_CREATED)
        return false;
    const struct pod *pod = evidence_find_replacement(store, move);
    return pod && pod_awaits_nomination(pod);
}

static int choose_again(const struct view *view, const struct attempt *attempt)
{
    struct nodes feasible = sched_feasible(view->sched, attempt->replacement, NULL),
                 fit = {view->scratch.feasible, 0}, good = {view->scratch.sample, 0};
    EACH (node, feasible) {
        const char *name = view_node_name(view, *node);
        if (bitset_has(view->stuck, *node) || !evidence_is_open(view, attempt, name))
            continue;
        fit.items[fit.count++] = *node;
        if (evidence_was_good(attempt, name))
            good.items[good.count++] = *node;
    }
    return nomination_prefer(view, attempt->replacement, good.count ? good : fit);
}

const char *gated_choose_node(struct view *view, const struct ledger *ledger,
                              const struct attempt *attempt)
{
    assume_moves(view, ledger);
    const char *planned = attempt->move->step.steered_to;
    int node = sched_node_index(view->sched, planned);
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, attempt->replacement, NO_NODE, PRESENCE_ABSENT);
    /* The view takes a released pod for one that is leaving, but the scheduler counts it. */
    if (attempt->method == METHOD_SURGE && attempt->old && attempt->old->node != NO_NODE)
        sched_set(view->sched, attempt->old, attempt->old->node, PRESENCE_LIVE);
    if (!evidence_is_open(view, attempt, planned) ||
        sched_check(view->sched, attempt->replacement, node, 0) != FILTER_NONE)
        node = choose_again(view, attempt);
    sched_undo(view->sched, checkpoint);
    return node == NO_NODE ? NULL : view_node_name(view, node);
}

/* The move's `to` stays what was predicted. */
void gated_see_nominated(struct view *view, struct attempt *attempt, const char *node)
{
    struct step *step = &attempt->move->step;
    if (text_eq(node, step->steered_to))
        return;
    step->steered_to = node;
    step->expected_node = node ? node : step->expected_node;
    view->outdated = true;
    int index = node ? node_names_find(attempt->nodes, node) : NO_NODE;
    if (index != NO_NODE)
        nomination_name(&attempt->prediction, index, attempt->nodes);
}
