/* Rule 4 of the promise. Each enabled rule adds to the total of one rank, and a move must lower the
 * total of its goal's rank and raise none above it. A goal of RANK_NONE measures nothing. */
#include "goal.h"

#include <stdlib.h>

void goal_add(struct view *view, const struct goal *goal)
{
    VEC_PUSH(&view->problem_arena, &view->goals,
             arena_copy(&view->problem_arena, goal, sizeof *goal));
}

bool goal_needs_landing(const struct goal *goal, const struct pod_info *pod)
{
    if (goal->necessity == NECESSITY_ORDER)
        return !pod->workload->ownerless && !pod_is_finished(pod->pod);
    return goal->necessity != NECESSITY_RESTART || pod->ready;
}

/* A surge may try an architecture, since it can be undone. */
unsigned goal_waives(const struct goal *goal, enum method method, bool aside)
{
    return (goal->is_pressing && !aside ? 1U << UNFIT_AVOIDED : 0) |
           (method == METHOD_SURGE ? 1U << UNFIT_ARCHITECTURE : 0);
}

bool goal_may_concern(const struct goal *goal, const struct pod_info *pod)
{
    if (goal->spread)
        return sched_spread_counts(goal->spread, pod);
    if (goal->aim == AIM_PLACE_POD)
        return goal->pod == pod;
    return goal->workload || goal->node == NO_NODE || goal->node == pod->node;
}

static void price_by(struct rule *rule, struct quote quote, enum rank lowest, int64_t *costs)
{
    for (enum rank rank = 0; rank <= lowest; rank++)
        quote.costs[rank] = costs + rank * quote.nodes.count;
    if (rule->strategy->price)
        rule->strategy->price(rule, &quote);
}

/* Asks every rule what the pod adds to the totals, for the ranks down to `lowest`. `costs` has a
 * row of quote.nodes.count for each rank. */
static void price(const struct view *view, struct quote quote, enum rank lowest, int64_t *costs)
{
    if (lowest == RANK_NONE || !quote.nodes.count)
        return;
    memset(costs, 0, (lowest + 1) * quote.nodes.count * sizeof *costs);
    EACH (rule, view->rules)
        price_by(rule, quote, lowest, costs);
}

/* For a node's problem, the rules of placement have had their turn. */
void goal_reliefs(const struct view *view, const struct goal *goal, const struct pod_info *pod,
                  struct nodes nodes, struct amount_by_rank *out, size_t stride)
{
    if (goal->rank == RANK_NONE)
        return;
    int64_t few[RANK_COUNT * 8],
        *costs = nodes.count * RANK_COUNT <= COUNT_OF(few)
                     ? few
                     : memory_resize(NULL, nodes.count * RANK_COUNT, sizeof *costs);
    price(view, (struct quote){.pod = pod, .nodes = nodes, .present = true}, RANK_COUNT - 1, costs);
    for (size_t i = 0; i < nodes.count; i++) {
        struct amount_by_rank *relief = (void *)((char *)out + i * stride);
        for (enum rank rank = goal->workload ? 0 : RANK_UTILIZATION; rank < RANK_COUNT; rank++)
            relief->of[rank] = costs[rank * nodes.count + i];
    }
    if (costs != few)
        free(costs);
}

bool goal_covers_alike(const struct view *view, const struct pod_info *a, const struct pod_info *b)
{
    EACH (rule, view->rules)
        if (rule->config->label_selector && rule_covers(rule, a) != rule_covers(rule, b))
            return false;
    return true;
}

void goal_reprice_load(const struct view *view, const struct goal *goal, const struct pod_info *pod,
                       struct amount_by_rank *relief)
{
    if (goal->rank == RANK_NONE)
        return;
    struct quote quote = {.pod = pod, .nodes = {&(int){pod->node}, 1}, .present = true};
    for (enum rank rank = RANK_UTILIZATION; rank < RANK_COUNT; rank++) {
        relief->of[rank] = 0;
        quote.costs[rank] = &relief->of[rank];
    }
    EACH (rule, view->rules)
        if (rule->strategy->price)
            rule->strategy->price(rule, &quote);
}

void goal_add_shared_reliefs(const struct view *view, const struct goal *goal, struct nodes nodes,
                             int sign, struct amount_by_rank *out, size_t stride)
{
    int64_t *hard = memory_alloc(2 * nodes.count, sizeof *hard), *soft = hard + nodes.count;
    const struct quote quote = {.nodes = nodes,
                                .present = true,
                                .costs = {[RANK_HARD_SPREAD] = hard, [RANK_SOFT_SPREAD] = soft}};
    EACH (rule, view->rules)
        strategy_price_spreads(rule, goal->spread->selection, &quote);
    for (size_t i = 0; i < nodes.count; i++) {
        struct amount_by_rank *relief = (void *)((char *)out + i * stride);
        relief->of[RANK_HARD_SPREAD] += sign * hard[i];
        relief->of[RANK_SOFT_SPREAD] += sign * soft[i];
    }
    free(hard);
}

void goal_forget_reliefs(const struct view *view, const struct goal *goal,
                         const struct node_changes *changes, uint64_t *known)
{
    EACH (rule, view->rules)
        if (rule->strategy->forget_prices)
            rule->strategy->forget_prices(rule, changes, goal->spread->selection, known);
}

struct amount_by_rank goal_relief(const struct view *view, const struct goal *goal,
                                  const struct pod_info *pod)
{
    struct amount_by_rank relief = {{0}};
    int node = pod->node;
    price(view, (struct quote){.pod = pod, .nodes = {&node, 1}, .present = true},
          goal->spread ? RANK_PREFERRED : goal->rank, relief.of);
    return relief;
}

int64_t goal_share(const struct goal *goal, const struct amount_by_rank *relief)
{
    return goal->rank == RANK_NONE ? 0 : relief->of[goal->rank];
}

static int compare(const struct amount_by_rank *a, const struct amount_by_rank *b, enum rank first,
                   enum rank end)
{
    for (enum rank rank = first; rank < end; rank++)
        if (a->of[rank] != b->of[rank])
            return a->of[rank] > b->of[rank] ? -1 : 1;
    return 0;
}

int goal_compare_placement(const struct amount_by_rank *a, const struct amount_by_rank *b)
{
    return compare(a, b, 0, RANK_UTILIZATION);
}

int goal_compare_load(const struct amount_by_rank *a, const struct amount_by_rank *b)
{
    return compare(a, b, RANK_UTILIZATION, RANK_COUNT);
}

/* The most that the replacement may add to a rank, down to the goal's own. A move for utilization
 * never pushes its destination over the target. */
static int64_t most_allowed(const struct comparison *comparison, enum rank rank)
{
    int64_t relief = comparison->relief.of[rank];
    if (comparison->aside)
        return relief;
    int64_t most = rank == comparison->goal->rank ? relief - 1 : relief;
    return rank == RANK_UTILIZATION ? MIN(most, 0) : most;
}

/* Lists those of the nodes that no rank rules out. The goal's own goes first, as it leaves fewest.
 */
static struct nodes list_better(const struct view *view, const struct comparison *comparison,
                                struct nodes nodes)
{
    const struct scratch *scratch = &view->scratch;
    enum rank own = comparison->goal->rank;
    if (own == RANK_NONE)
        return nodes;
    price(view, (struct quote){.pod = comparison->replacement, .nodes = nodes}, own,
          scratch->costs);
    const int64_t *own_costs = scratch->costs + own * nodes.count;
    int64_t most = most_allowed(comparison, own);
    struct nodes kept = {scratch->places, 0};
    for (size_t at = 0; at < nodes.count; at++) {
        kept.items[kept.count] = (int)at;
        kept.count += own_costs[at] <= most;
    }
    for (enum rank rank = 0; rank < own; rank++) {
        const int64_t *costs = scratch->costs + rank * nodes.count;
        most = most_allowed(comparison, rank);
        KEEP_IF(&kept, at, costs[at] <= most);
    }
    EACH (at, kept) {
        scratch->own_costs[nodes.items[*at]] = own_costs[*at];
        *at = nodes.items[*at];
    }
    return kept;
}

void goal_find_better(const struct view *view, const struct comparison *comparison,
                      struct nodes nodes, uint64_t *better)
{
    const struct goal *goal = comparison->goal;
    struct nodes found = list_better(view, comparison, nodes);
    bitset_clear(better, (size_t)view->nodes->count);
    bitset_add_all(better, found.items, found.count);
    if (comparison->avoided)
        bitset_subtract(better, comparison->avoided, (size_t)view->nodes->count);
    if (goal->destinations)
        bitset_intersect(better, goal->destinations, (size_t)view->nodes->count);
    /* A changed template can make a replacement look better where the pod stands. That is no move.
     */
    if (goal->necessity != NECESSITY_RESTART && goal->aim != AIM_FOLLOW)
        bitset_remove(better, comparison->source);
}

void goal_keep_best(const struct view *view, const struct goal *goal, struct nodes *nodes)
{
    if (goal->rank == RANK_NONE)
        return;
    const int64_t *costs = view->scratch.own_costs;
    int64_t least = INT64_MAX, most = INT64_MIN;
    EACH (node, *nodes) {
        least = MIN(least, costs[*node]);
        most = MAX(most, costs[*node]);
    }
    if (least < most)
        KEEP_IF(nodes, node, costs[node] == least);
}

uint64_t *goal_hopeful_nodes(const struct view *view, const struct comparison *comparison,
                             struct arena *arena)
{
    enum rank own = comparison->goal->rank;
    if (own < RANK_UTILIZATION || own == RANK_NONE || comparison->aside)
        return NULL;
    uint64_t *nodes =
        bitset_copy(arena, view_nodes_matching(view, NULL), (size_t)view->nodes->count);
    EACH (rule, view->rules)
        if (rule->strategy->drop_full)
            rule->strategy->drop_full(rule, comparison->replacement, nodes);
    return nodes;
}

struct amount_by_rank goal_least_gain(const struct view *view, const struct comparison *comparison,
                                      struct nodes nodes)
{
    struct amount_by_rank gain = {{0}};
    int64_t *costs = view->scratch.costs;
    price(view, (struct quote){.pod = comparison->replacement, .nodes = nodes}, RANK_PREFERRED,
          costs);
    for (enum rank rank = comparison->goal->rank; rank <= RANK_PREFERRED; rank++) {
        gain.of[rank] = INT64_MAX;
        for (size_t i = 0; i < nodes.count; i++)
            gain.of[rank] =
                MIN(gain.of[rank], comparison->relief.of[rank] - costs[rank * nodes.count + i]);
    }
    return gain;
}

static struct amount_by_rank price_there(const struct view *view, struct rule *rule,
                                         struct pod_info *pod, int node)
{
    struct amount_by_rank amount = {{0}};
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, pod, node, PRESENCE_LIVE);
    price_by(rule, (struct quote){.pod = pod, .nodes = {&node, 1}, .present = true}, RANK_COUNT - 1,
             amount.of);
    sched_undo(view->sched, checkpoint);
    return amount;
}

const struct rule *goal_rule_served(const struct view *view, struct pod_info *pod, int from)
{
    const struct rule *served[RANK_COUNT] = {0};
    struct amount_by_rank gain = {{0}};
    EACH (rule, view->rules) {
        struct amount_by_rank then = price_there(view, rule, pod, from),
                              now = price_there(view, rule, pod, pod->node);
        for (enum rank rank = 0; rank < RANK_COUNT; rank++) {
            gain.of[rank] += then.of[rank] - now.of[rank];
            served[rank] = served[rank] || then.of[rank] <= now.of[rank] ? served[rank] : rule;
        }
    }
    for (enum rank rank = 0; rank < RANK_COUNT; rank++)
        if (gain.of[rank])
            return gain.of[rank] > 0 ? served[rank] : NULL;
    return NULL;
}

/* By rank and node, what one rule makes of the move: above 0 where it would be worse off. */
static void price_change(const struct view *view, struct rule *rule,
                         const struct comparison *comparison, struct pod_info *old, int64_t *change)
{
    struct nodes all = sched_order(view->sched);
    struct amount_by_rank relief = price_there(view, rule, old, comparison->source);
    enum rank own = comparison->goal->rank;
    memset(change, 0, (own + 1) * all.count * sizeof *change);
    price_by(rule, (struct quote){.pod = comparison->replacement, .nodes = all}, own, change);
    for (size_t i = 0; i < (own + 1) * all.count; i++)
        change[i] -= relief.of[i / all.count];
}

/* The first rule that would be worse off on a node where the goal's own would gain. */
static struct hold find_rule_in_the_way(const struct view *view,
                                        const struct comparison *comparison, struct pod_info *old)
{
    const struct goal *goal = comparison->goal;
    struct nodes all = sched_order(view->sched);
    int64_t *change = view->scratch.costs;
    size_t at = 0;
    price_change(view, goal->problem->rule, comparison, old, change);
    while (at < all.count &&
           (all.items[at] == comparison->source ||
            (comparison->avoided && bitset_has(comparison->avoided, all.items[at])) ||
            !(comparison->aside || change[goal->rank * all.count + at] < 0)))
        at++;
    if (at == all.count)
        return goal->spread && sched_spreads(view->sched, old)->count > 1
                   ? HOLD(OWN_CONSTRAINTS_DISAGREE)
                   : HOLD(NONE_BETTER);
    EACH (rule, view->rules) {
        price_change(view, rule, comparison, old, change);
        for (enum rank rank = 0; rank <= goal->rank; rank++)
            if (change[rank * all.count + at] > 0)
                return HOLD_WITH(RULE_IN_THE_WAY, .texts = {view_node_name(view, all.items[at]),
                                                            strategy_name(rule->config->id)});
    }
    return goal->rank < RANK_UTILIZATION ? HOLD(NONE_BETTER) : HOLD(NONE_WITHIN_TARGET);
}

static bool any_stays_within_target(const struct view *view, const struct comparison *comparison)
{
    struct nodes all = sched_order(view->sched);
    const int64_t *costs = view->scratch.costs + RANK_UTILIZATION * all.count;
    price(view, (struct quote){.pod = comparison->replacement, .nodes = all}, RANK_UTILIZATION,
          view->scratch.costs);
    for (size_t i = 0; i < all.count; i++)
        if (!costs[i] && all.items[i] != comparison->source)
            return true;
    return false;
}

struct hold goal_why_none_better(const struct view *view, const struct comparison *comparison,
                                 struct pod_info *old)
{
    enum rank own = comparison->goal->rank;
    if (own == RANK_NONE)
        return HOLD(NO_OTHER_NODE);
    if (own == RANK_UTILIZATION && !any_stays_within_target(view, comparison))
        return HOLD(NONE_WITHIN_TARGET);
    return own == RANK_REQUIRED ? HOLD(NONE_BETTER) : find_rule_in_the_way(view, comparison, old);
}
