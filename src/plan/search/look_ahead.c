#include "look_ahead.h"

#include <stdlib.h>

#include "every_landing.h"
#include "in_the_way.h"

enum verdict {
    UNKNOWN,
    CURABLE,
    INCURABLE
};

struct outlook {
    struct sequel sequel;
    const struct request *request;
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

/* Lists those that may move, best first. False if nothing is left to cure for the goal. */
static bool list_movers(const struct request *request, struct pod_infos pods,
                        struct candidates *out)
{
    bool broken = false;
    EACH_POINTER (pod, pods) {
        struct candidate candidate = candidate_new(pod);
        candidate.relief = goal_relief(request->view, request->goal, pod);
        broken |= goal_share(request->goal, &candidate.relief) > 0;
        if (!pod->simulated && goal_may_take(request->view, request->goal, pod))
            VEC_PUSH(NULL, out, candidate);
    }
    candidates_sort(out);
    return broken;
}

static bool try_movers(struct outlook *outlook, const struct ledger *ledger,
                       struct candidates movers, bool aside, struct attempts *rest)
{
    const struct pod_info *served = movers.count ? movers.items[0].pod : NULL;
    bool found = false;
    outlook->spare -= aside;
    for (size_t i = 0; !found && i < movers.count && !outlook->sequel.meter->ran_out; i++) {
        struct intent intent = search_intent(outlook->request, movers.items[i].pod);
        struct hold hold;
        intent.aside = aside;
        if (candidates_have_twin_before(&movers, i) ||
            (aside && in_the_way_may_move(outlook->request, served, intent.pod).cause))
            continue;
        found =
            every_landing_plan(&outlook->sequel, ledger, intent, rest, &hold) == PROSPECT_POSSIBLE;
    }
    outlook->spare += aside;
    return found;
}

static bool go_on(struct sequel *sequel, const struct ledger *ledger, struct attempts *rest)
{
    enum {
        WORK_PER_POD = 10
    };
    struct outlook *outlook = (struct outlook *)sequel;
    struct pod_infos pods = {0};
    struct candidates movers = {0};
    sched_selected(outlook->request->goal->spread->selection, &pods);
    uint64_t position = position_of(pods, outlook->spare);
    int64_t *verdict = map_counter(&outlook->verdicts, &position, sizeof position);
    if (*verdict == UNKNOWN && meter_spend(sequel->meter, WORK_PER_POD * pods.count))
        *verdict = !list_movers(outlook->request, pods, &movers) ||
                           try_movers(outlook, ledger, movers, false, rest) ||
                           (outlook->spare > 0 && try_movers(outlook, ledger, movers, true, rest))
                       ? CURABLE
                       : INCURABLE;
    free(pods.items);
    free(movers.items);
    return *verdict == CURABLE;
}

/* One constraint alone never stalls. Nor do two, while every domain of one has more nodes than the
 * workload has pods, since the other then always leaves a node open there. */
static bool could_stall(const struct view *view, const struct goal *goal)
{
    struct spreads spreads = goal->spread
                                 ? strategy_spreads(view->sched, view->options->policies, goal->pod)
                                 : (struct spreads){0};
    if (spreads.count < 2)
        return false;
    const struct spread *coarsest = spreads.items[0];
    EACH_POINTER (spread, spreads)
        if (spread->topology->names.count < coarsest->topology->names.count)
            coarsest = spread;
    const struct census *census = sched_census(view->sched, coarsest);
    int64_t *sizes = memory_alloc(coarsest->topology->names.count, sizeof *sizes);
    EACH_BIT (node, census->nodes, (size_t)view->nodes->count)
        sizes[coarsest->topology->domain_of[node]]++;
    bool could = false;
    EACH_BIT (domain, census->domains, coarsest->topology->names.count)
        could |= sizes[domain] <= goal->workload->desired;
    free(sizes);
    return could;
}

/* Each step that gains can stand alone, so a command ends with the first. */
static void keep_to_first_gain(struct attempts *steps)
{
    size_t end = 0;
    while (end + 1 < steps->count && steps->items[end].aside)
        end++;
    attempts_name_served(steps, NULL);
    while (steps->count > end + 1)
        attempt_free(&steps->items[--steps->count]);
}

/* With the fewest moves that gain nothing. */
static struct hold find(const struct request *request, size_t most_ties, int64_t most_spare,
                        struct attempts *steps)
{
    struct meter meter = {.left = USUAL_WORK};
    struct outlook outlook = {.sequel = {request->view, &meter, go_on, most_ties, NULL},
                              .request = request};
    outlook.verdicts.arena = &outlook.arena;
    for (; outlook.spare <= most_spare && !meter.ran_out; outlook.spare++)
        if (go_on(&outlook.sequel, request->ledger, steps))
            break;
    arena_free(&outlook.arena);
    return steps->count ? NO_HOLD : meter.ran_out ? HOLD(SEARCH_BOUND) : HOLD(NO_GOOD_NODE);
}

/* Where a tie could spoil every order, a first move that gains may still keep the chance open. */
struct hold look_ahead_find(const struct request *request, struct attempts *steps)
{
    if (!could_stall(request->view, request->goal))
        return HOLD(NO_GOOD_NODE);
    const struct policy *policy = view_policy(request->view, request->goal->pod);
    int64_t spare =
        MIN(policy->max_moves_for_room - request->moves_aside, request->goal->workload->desired);
    struct hold hold = find(request, USUAL_TIES, spare, steps);
    if (hold.cause && find(request, 0, 0, steps).cause)
        return hold;
    keep_to_first_gain(steps);
    return NO_HOLD;
}
