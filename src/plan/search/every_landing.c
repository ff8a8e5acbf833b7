#include "every_landing.h"

#include <stdlib.h>

#include "../judge/judge.h"

/* One step, and what is known of its landings. */
struct fork {
    struct sequel *sequel;
    const struct ledger *ledger;
    struct arena arena;
    uint64_t *avoided; /* bitsets of nodes */
    uint64_t *cleared;
    uint64_t *needed; /* by the rest, as planned for the assumed landing */
};

void every_landing_try(const struct view *view, struct ledger *draft, const struct attempt *attempt)
{
    attempt_try(view, attempt);
    queue_retry(view->queue, attempt->old, attempt->source, INT64_MIN);
    ledger_count(draft, attempt);
}

static bool can_go_on(struct fork *fork, struct attempt attempt, int node, struct attempts *rest)
{
    const struct view *view = fork->sequel->view;
    struct ledger draft = ledger_draft(fork->ledger, &fork->arena);
    size_t checkpoint = sched_checkpoint(view->sched);
    attempt.prediction.node = node;
    every_landing_try(view, &draft, &attempt);
    bool can = fork->sequel->go_on(fork->sequel, &draft, rest);
    sched_undo(view->sched, checkpoint);
    bitset_add(can ? fork->cleared : fork->avoided, node);
    return can;
}

static bool is_clear(struct fork *fork, const struct attempt *attempt, int node)
{
    struct attempts rest = {0};
    bool clear = can_go_on(fork, *attempt, node, &rest);
    attempts_free(&rest);
    return clear;
}

static size_t count_nodes(const struct view *view, const uint64_t *set)
{
    return bitset_count(set, (size_t)view->nodes->count);
}

static bool heed_each_other(struct sched *sched, const struct pod_info *a, const struct pod_info *b)
{
    return sched_heeds(sched, a, b) || sched_heeds(sched, b, a);
}

/* A step needs the room that an earlier one frees, and its own landing if it has few to choose
 * from. Between pods that count each other, the zone may decide. */
static void find_needed(struct fork *fork, const struct attempt *attempt, struct attempts rest)
{
    const struct view *view = fork->sequel->view;
    const struct pod_info *awaited = fork->sequel->awaited;
    bool related = awaited && heed_each_other(view->sched, attempt->replacement, awaited);
    EACH (later, rest) {
        if (!later->predicted)
            continue;
        bitset_add(fork->needed, later->source);
        if (count_nodes(view, later->prediction.good) <= rest.count &&
            later->prediction.node != NO_NODE)
            bitset_add(fork->needed, later->prediction.node);
        related |= heed_each_other(view->sched, attempt->replacement, later->replacement);
    }
    const int *zones = sched_zones(view->sched);
    uint64_t *seen = bitset_new(&fork->arena, (size_t)view->nodes->count);
    bitset_add(seen, zones[attempt->prediction.node]);
    for (int node = 0; related && node < view->nodes->count; node++) {
        if (bitset_has(attempt->prediction.best, node) && !bitset_has(seen, zones[node])) {
            bitset_add(seen, zones[node]);
            bitset_add(fork->needed, node);
        }
    }
}

/* Avoids those that are not. */
static bool ties_are_clear(struct fork *fork, const struct attempt *attempt, struct attempts rest)
{
    const struct sequel *sequel = fork->sequel;
    bool few = count_nodes(sequel->view, attempt->prediction.best) <= sequel->most_ties + 1,
         clear = true;
    if (!few)
        find_needed(fork, attempt, rest);
    size_t tried = 0;
    for (int node = 0; node < sequel->view->nodes->count && tried < sequel->most_ties; node++) {
        if (!bitset_has(attempt->prediction.best, node) || bitset_has(fork->cleared, node) ||
            !(few || bitset_has(fork->needed, node)))
            continue;
        clear &= is_clear(fork, attempt, node);
        tried++;
    }
    return clear;
}

/* `rest` is left empty unless every landing is clear. */
static bool landings_are_clear(struct fork *fork, struct attempt *attempt, struct attempts *rest)
{
    if (can_go_on(fork, *attempt, attempt->prediction.node, rest) &&
        ties_are_clear(fork, attempt, *rest)) {
        /* No other step's landing may send it to a node that was not tried. */
        attempt->prediction.depends_on_load |= rest->count > 0;
        return true;
    }
    attempts_free(rest);
    return false;
}

/* Where there are many nodes to choose from and one in each zone fails, the fault is hardly the
 * landing's. */
static bool another_landing_may_do(struct fork *fork, const struct attempt *attempt)
{
    const struct view *view = fork->sequel->view;
    if (count_nodes(view, attempt->prediction.good) <= USUAL_TIES + 1 ||
        count_nodes(view, fork->cleared))
        return true;
    const int *zones = sched_zones(view->sched);
    uint64_t *seen = bitset_new(&fork->arena, (size_t)view->nodes->count);
    bool may = false;
    for (int node = view->nodes->count, tried = 0; !may && tried < USUAL_TIES && node-- > 0;) {
        if (!bitset_has(attempt->prediction.good, node) || bitset_has(fork->avoided, node) ||
            bitset_has(seen, zones[node]))
            continue;
        bitset_add(seen, zones[node]);
        may = is_clear(fork, attempt, node);
        tried++;
    }
    return may;
}

/* Each round avoids one more node, and steering cannot keep a pod from more than so many. */
static enum prospect find_step(struct fork *fork, struct intent intent, struct attempt *attempt,
                               struct attempts *rest, struct hold *hold)
{
    const struct view *view = fork->sequel->view;
    const struct policy *policy = view_policy(view, intent.pod);
    int64_t rounds = 1 + MAX(USUAL_TIES, policy->max_steered_nodes);
    intent.avoided = fork->avoided;
    for (int64_t round = 0; round < rounds && meter_spend_on_prediction(fork->sequel->meter, view);
         round++) {
        struct hold found = judge(view, fork->ledger, intent, JUDGE_LANDING, attempt);
        if (!found.cause && attempt->prediction.node == NO_NODE) {
            attempt_free(attempt);
            found = HOLD(NO_GOOD_NODE);
        }
        if (found.cause && round)
            break;
        if (found.cause) {
            *hold = found;
            return PROSPECT_HELD;
        }
        if (landings_are_clear(fork, attempt, rest))
            return PROSPECT_POSSIBLE;
        bool hopeless = !another_landing_may_do(fork, attempt);
        attempt_free(attempt);
        if (hopeless)
            break;
    }
    return PROSPECT_DEAD_END;
}

static void open_fork(struct fork *fork, const uint64_t *avoided)
{
    size_t nodes = (size_t)fork->sequel->view->nodes->count;
    fork->avoided = bitset_copy(&fork->arena, avoided, nodes);
    fork->cleared = bitset_new(&fork->arena, nodes);
    fork->needed = bitset_new(&fork->arena, nodes);
}

static void append(struct attempts *out, const struct attempt *first, struct attempts rest)
{
    VEC_PUSH(NULL, out, *first);
    EACH (later, rest)
        VEC_PUSH(NULL, out, *later);
}

enum prospect every_landing_plan(struct sequel *sequel, const struct ledger *ledger,
                                 struct intent intent, struct attempts *out, struct hold *hold)
{
    struct fork fork = {sequel, ledger, .arena = {0}};
    struct attempt attempt;
    struct attempts rest = {0};
    open_fork(&fork, intent.avoided);
    enum prospect prospect = find_step(&fork, intent, &attempt, &rest, hold);
    if (prospect == PROSPECT_POSSIBLE)
        append(out, &attempt, rest);
    free(rest.items);
    arena_free(&fork.arena);
    return prospect;
}

bool every_landing_confirm(struct sequel *sequel, const struct ledger *ledger,
                           struct attempt *attempt, struct attempts *out)
{
    struct fork fork = {sequel, ledger, .arena = {0}};
    struct attempts rest = {0};
    open_fork(&fork, NULL);
    bool clear = attempt->prediction.node != NO_NODE && landings_are_clear(&fork, attempt, &rest);
    if (clear)
        append(out, attempt, rest);
    else
        attempt_free(attempt);
    free(rest.items);
    arena_free(&fork.arena);
    return clear;
}
