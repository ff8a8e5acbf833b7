#include "foresight.h"

#include <stdlib.h>

#include "judge.h"

/* One step, and what is known of its landings. */
struct fork {
    struct foresight *foresight;
    const struct ledger *ledger;
    struct arena arena;
    uint64_t *shunned; /* bitsets of nodes */
    uint64_t *cleared;
    uint64_t *needed; /* by the rest, as planned for the assumed landing */
};

static bool can_go_on(struct fork *fork, struct step step, int node, struct command *rest)
{
    const struct view *view = fork->foresight->view;
    struct ledger draft = ledger_draft(fork->ledger, &fork->arena);
    size_t checkpoint = sched_checkpoint(view->sched);
    step.prediction.node = node;
    view_try_step(view, &step);
    queue_retry(view->queue, step.old, step.source, INT64_MIN);
    ledger_count(&draft, &step);
    bool can = fork->foresight->go_on(fork->foresight, &draft, rest);
    sched_undo(view->sched, checkpoint);
    bitset_add(can ? fork->cleared : fork->shunned, node);
    return can;
}

static bool is_clear(struct fork *fork, const struct step *step, int node)
{
    struct command rest = {0};
    bool clear = can_go_on(fork, *step, node, &rest);
    command_free(&rest);
    return clear;
}

static size_t count_nodes(const struct view *view, const uint64_t *set)
{
    size_t count = 0;
    for (size_t i = 0; i < bitset_words((size_t)view->nodes->count); i++)
        count += (size_t)__builtin_popcountll(set[i]);
    return count;
}

static bool heed_each_other(struct sched *sched, const struct pod_info *a, const struct pod_info *b)
{
    return sched_heeds(sched, a, b) || sched_heeds(sched, b, a);
}

/* A step needs the room that an earlier one frees, and its own landing if it has few to choose
 * from. Between pods that count each other, the zone may decide. */
static void find_needed(struct fork *fork, const struct step *step, struct command rest)
{
    const struct view *view = fork->foresight->view;
    const struct pod_info *awaited = fork->foresight->awaited;
    bool related = awaited && heed_each_other(view->sched, step->replacement, awaited);
    EACH (later, rest.steps) {
        if (!later->predicted)
            continue;
        bitset_add(fork->needed, later->source);
        if (count_nodes(view, later->prediction.good) <= rest.steps.count &&
            later->prediction.node != NO_NODE)
            bitset_add(fork->needed, later->prediction.node);
        related |= heed_each_other(view->sched, step->replacement, later->replacement);
    }
    const int *zones = sched_zones(view->sched);
    uint64_t *seen = bitset_new(&fork->arena, (size_t)view->nodes->count);
    bitset_add(seen, zones[step->prediction.node]);
    for (int node = 0; related && node < view->nodes->count; node++) {
        if (bitset_has(step->prediction.best, node) && !bitset_has(seen, zones[node])) {
            bitset_add(seen, zones[node]);
            bitset_add(fork->needed, node);
        }
    }
}

/* Shuns those that are not. */
static bool ties_are_clear(struct fork *fork, const struct step *step, struct command rest)
{
    const struct foresight *foresight = fork->foresight;
    bool few = count_nodes(foresight->view, step->prediction.best) <= foresight->most_ties + 1,
         clear = true;
    if (!few)
        find_needed(fork, step, rest);
    size_t tried = 0;
    for (int node = 0; node < foresight->view->nodes->count && tried < foresight->most_ties;
         node++) {
        if (!bitset_has(step->prediction.best, node) || bitset_has(fork->cleared, node) ||
            !(few || bitset_has(fork->needed, node)))
            continue;
        clear &= is_clear(fork, step, node);
        tried++;
    }
    return clear;
}

/* `rest` is left empty unless every landing is clear. */
static bool landings_are_clear(struct fork *fork, struct step *step, struct command *rest)
{
    if (can_go_on(fork, *step, step->prediction.node, rest) && ties_are_clear(fork, step, *rest)) {
        /* No other step's landing may send it to a node that was not tried. */
        step->prediction.depends_on_load |= rest->steps.count > 0;
        return true;
    }
    command_free(rest);
    return false;
}

/* Where there are many nodes to choose from and one in each zone fails, the fault is hardly the
 * landing's. */
static bool another_landing_may_do(struct fork *fork, const struct step *step)
{
    const struct view *view = fork->foresight->view;
    if (count_nodes(view, step->prediction.good) <= FORESIGHT_USUAL_TIES + 1 ||
        count_nodes(view, fork->cleared))
        return true;
    const int *zones = sched_zones(view->sched);
    uint64_t *seen = bitset_new(&fork->arena, (size_t)view->nodes->count);
    bool may = false;
    for (int node = view->nodes->count, tried = 0;
         !may && tried < FORESIGHT_USUAL_TIES && node-- > 0;) {
        if (!bitset_has(step->prediction.good, node) || bitset_has(fork->shunned, node) ||
            bitset_has(seen, zones[node]))
            continue;
        bitset_add(seen, zones[node]);
        may = is_clear(fork, step, node);
        tried++;
    }
    return may;
}

/* Each round shuns a node more, and steering cannot keep a pod from more than so many. */
static enum foreseen find_step(struct fork *fork, struct intent intent, struct step *step,
                               struct command *rest, struct hold *hold)
{
    const struct view *view = fork->foresight->view;
    const struct policy *policy = view_policy(view, intent.pod);
    int64_t rounds = 1 + MAX(FORESIGHT_USUAL_TIES, policy->max_steered_nodes);
    intent.shunned = fork->shunned;
    for (int64_t round = 0;
         round < rounds && effort_spend_on_prediction(fork->foresight->effort, view); round++) {
        struct hold found = judge_later_step(view, fork->ledger, intent, step);
        if (!found.cause && step->prediction.node == NO_NODE) {
            step_free(step);
            found = HOLD(NO_GOOD_NODE);
        }
        if (found.cause && round)
            break;
        if (found.cause) {
            *hold = found;
            return FORESEEN_HELD;
        }
        if (landings_are_clear(fork, step, rest))
            return FORESEEN_POSSIBLE;
        bool hopeless = !another_landing_may_do(fork, step);
        step_free(step);
        if (hopeless)
            break;
    }
    return FORESEEN_DEAD_END;
}

enum foreseen foresight_step(struct foresight *foresight, const struct ledger *ledger,
                             struct intent intent, struct command *command, struct hold *hold)
{
    size_t nodes = (size_t)foresight->view->nodes->count;
    struct fork fork = {foresight, ledger, .arena = {0}};
    fork.shunned = bitset_new(&fork.arena, nodes);
    fork.cleared = bitset_new(&fork.arena, nodes);
    fork.needed = bitset_new(&fork.arena, nodes);
    if (intent.shunned)
        memcpy(fork.shunned, intent.shunned, bitset_words(nodes) * sizeof *fork.shunned);

    struct step step;
    struct command rest = {0};
    enum foreseen foreseen = find_step(&fork, intent, &step, &rest, hold);
    if (foreseen == FORESEEN_POSSIBLE) {
        VEC_PUSH(NULL, &command->steps, step);
        EACH (later, rest.steps)
            VEC_PUSH(NULL, &command->steps, *later);
    }
    free(rest.steps.items);
    arena_free(&fork.arena);
    return foreseen;
}
