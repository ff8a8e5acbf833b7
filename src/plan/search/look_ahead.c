#include "look_ahead.h"

#include <stdlib.h>

#include "foresight.h"
#include "in_the_way.h"

enum verdict {
    UNKNOWN,
    CURABLE,
    INCURABLE
};

struct outlook {
    struct foresight foresight;
    const struct search_input *input;
    int64_t spare; /* moves that need not gain */
    struct arena arena;
    struct map verdicts; /* by position */
};

/* Where the pods are, which of them may yet move, and how many moves are spare. */
static uint64_t position_of(struct pod_infos pods, int64_t spare)
{
    uint64_t sum = (uint64_t)spare;
    EACH_POINTER (pod, pods) {
        const uintptr_t facts[] = {(uintptr_t)pod->shape, (uintptr_t)pod->node, pod->simulated};
        sum += map_hash(facts, sizeof facts);
    }
    return sum;
}

/* Lists those that may move, best first. False if nothing is left to cure at the problem's rank. */
static bool list_movers(const struct search_input *input, struct pod_infos pods,
                        struct candidates *out)
{
    const struct problem *problem = input->problem;
    bool broken = false;
    EACH_POINTER (pod, pods) {
        struct candidate candidate = {.pod = pod};
        view_price(input->view,
                   (struct quote){.pod = pod, .nodes = {&pod->node, 1}, .present = true},
                   problem->rank, candidate.relief);
        broken |= candidate.relief[problem->rank] > 0;
        if (!pod->simulated && candidates_admit(input->view, problem->rule, pod))
            VEC_PUSH(NULL, out, candidate);
    }
    candidates_sort(out, 0);
    return broken;
}

static bool try_movers(struct outlook *outlook, const struct ledger *ledger,
                       struct candidates movers, bool aside, struct command *rest)
{
    const struct pod_info *served = movers.count ? movers.items[0].pod : NULL;
    bool found = false;
    outlook->spare -= aside;
    for (size_t i = 0; !found && i < movers.count && !outlook->foresight.effort->ran_out; i++) {
        struct intent intent = search_intent(outlook->input, movers.items[i].pod);
        struct hold hold;
        intent.aside = aside;
        if (search_has_twin_before(&movers, i) ||
            (aside && in_the_way_may_move(outlook->input, served, intent.pod).cause))
            continue;
        found =
            foresight_step(&outlook->foresight, ledger, intent, rest, &hold) == FORESEEN_POSSIBLE;
    }
    outlook->spare += aside;
    if (found && aside)
        rest->steps.items[0].makes_room_for = served->pod;
    return found;
}

static bool go_on(struct foresight *foresight, const struct ledger *ledger, struct command *rest)
{
    enum {
        WORK_PER_POD = 10
    };
    struct outlook *outlook = (struct outlook *)foresight;
    struct pod_infos pods = {0};
    struct candidates movers = {0};
    sched_selected(outlook->input->problem->spread->selection, &pods);
    uint64_t position = position_of(pods, outlook->spare);
    int64_t *verdict = map_counter(&outlook->verdicts, &position, sizeof position);
    if (*verdict == UNKNOWN && effort_spend(foresight->effort, WORK_PER_POD * pods.count))
        *verdict = !list_movers(outlook->input, pods, &movers) ||
                           try_movers(outlook, ledger, movers, false, rest) ||
                           (outlook->spare > 0 && try_movers(outlook, ledger, movers, true, rest))
                       ? CURABLE
                       : INCURABLE;
    free(pods.items);
    free(movers.items);
    return *verdict == CURABLE;
}

/* One constraint alone never stalls. Nor do two, while most nodes have none of the pods. */
static bool could_stall(const struct view *view, const struct problem *problem)
{
    enum {
        FEW_NODES = 32
    };
    return problem->spread &&
           strategy_spreads(view->sched, view->options->policies, problem->bearer).count > 1 &&
           view->nodes->count <= MAX(FEW_NODES, 2 * problem->workload->desired);
}

/* With the fewest moves that gain nothing. */
static struct hold find(const struct search_input *input, size_t most_ties, int64_t most_spare,
                        struct command *command)
{
    struct effort effort = EFFORT_ALLOWED;
    struct outlook outlook = {.foresight = {input->view, &effort, go_on, most_ties, NULL},
                              .input = input};
    outlook.verdicts.arena = &outlook.arena;
    for (; outlook.spare <= most_spare && !effort.ran_out; outlook.spare++)
        if (go_on(&outlook.foresight, input->ledger, command))
            break;
    arena_free(&outlook.arena);
    return command->steps.count ? NO_HOLD
           : effort.ran_out     ? HOLD(SEARCH_BOUND)
                                : HOLD(NO_GOOD_NODE);
}

/* Where a tie could spoil every order, a first move that gains may still keep the chance open. */
struct hold look_ahead_find(const struct search_input *input, struct command *command)
{
    if (!could_stall(input->view, input->problem))
        return HOLD(NO_GOOD_NODE);
    const struct policy *policy = view_policy(input->view, input->problem->bearer);
    int64_t spare =
        MIN(policy->max_moves_for_room - input->moves_aside, input->problem->workload->desired);
    struct hold hold = find(input, FORESIGHT_USUAL_TIES, spare, command);
    return hold.cause && find(input, 0, 0, command).cause ? hold : NO_HOLD;
}
