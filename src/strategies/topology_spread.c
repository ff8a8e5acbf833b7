/* RemovePodsViolatingTopologySpreadConstraint.
 *
 * A constraint's measure is the sum over its domains of max(0, count - minimum - maxSkew) squared,
 * with the scheduler's own minimum. The square makes 6/0 to 5/1 a gain, and 5/1/0 to 4/2/0 too. */
#include <inttypes.h>
#include <stdlib.h>

#include "rules.h"

static enum rank rank_of(const struct spread *spread)
{
    bool enforced = spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE &&
                    spread->origin != SPREAD_ASSUMED;
    return enforced ? RANK_HARD_SPREAD : RANK_SOFT_SPREAD;
}

/* An assumed constraint is enabled by being written down. */
static bool is_enabled(const struct rule *rule, const struct spread *spread)
{
    return spread->origin == SPREAD_ASSUMED ||
           (rank_of(spread) == RANK_HARD_SPREAD ? rule->config->spread.hard
                                                : rule->config->spread.soft);
}

struct spreads strategy_spreads(struct sched *sched, const struct policy_set *policies,
                                const struct pod_info *pod)
{
    const struct scheduler_profile *profile = sched_profile(pod);
    if (pod->pod->spec->spread.count ||
        (profile && !profile->system_defaults && profile->default_constraints.count))
        return *sched_spreads(sched, pod);
    /* One pod on each node is as spread as a DaemonSet gets. */
    if (pod->workload->traits->role == ROLE_AGENT)
        return (struct spreads){0};
    return sched_assumed_spreads(
        sched, pod, policy_for(policies, pod->pod->meta.namespace)->assumed_constraints);
}

static bool is_broken(struct sched *sched, const struct spread *spread)
{
    const struct census *census = sched_census(sched, spread);
    return census->maximum - census->minimum > spread->constraint.max_skew;
}

static void report(struct rule *rule, struct spread *spread, const struct pod_info *bearer)
{
    static const char *const origins[] = {[SPREAD_DECLARED] = "",
                                          [SPREAD_CONFIGURED] = ", the scheduler's default",
                                          [SPREAD_BUILT_IN] = "",
                                          [SPREAD_ASSUMED] = ", assumed"};
    const struct spread_constraint *constraint = &spread->constraint;
    const struct census *census = sched_census(rule->sched, spread);
    int skew = census->maximum - census->minimum;
    bool hard = constraint->when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
    bool too_few = census->domain_count < constraint->min_domains;
    rule_report(rule,
                (struct problem){
                    .rank = rank_of(spread),
                    .workload = bearer->workload,
                    .title = arena_printf(rule->arena, "%s maxSkew %" PRId64 " (%s%s)",
                                          constraint->topology_key, constraint->max_skew,
                                          hard ? "DoNotSchedule" : "ScheduleAnyway",
                                          origins[spread->origin]),
                    .detail = arena_printf(rule->arena, "skew is %d%s", skew,
                                           too_few ? ", counted from 0 because of minDomains" : ""),
                    .spread = spread,
                    .bearer = bearer,
                });
}

/* A constraint that several workloads bear is the first one's problem, for as long as it does. */
static void adopt(struct rule *rule, const struct pod_info *pod)
{
    struct spreads spreads = strategy_spreads(rule->sched, rule->policies, pod);
    EACH_POINTER (spread, spreads) {
        if (!is_enabled(rule, spread))
            continue;
        bool first = checkups_note_bearer(rule->checkups, pod->workload,
                                          (struct rule_subject){rule, spread}, spread->selection);
        if (!is_broken(rule->sched, spread))
            continue;
        checkups_recall(pod->workload);
        if (first)
            report(rule, spread, pod);
    }
}

static void find(struct rule *rule)
{
    EACH_POINTER (workload, rule->checkups->due) {
        const struct shape *last = NULL;
        EACH_POINTER (pod, workload->pods) {
            if (pod->presence != PRESENCE_LIVE || pod->shape == last)
                continue;
            last = pod->shape;
            if (rule_covers(rule, pod))
                adopt(rule, pod);
        }
    }
}

/* The census's counts without the pods that are lost with their nodes, on the heap; NULL if none
 * is. */
static int *count_survivors(const struct problem *problem, const struct census *census,
                            const struct tally *tally)
{
    const struct topology *topology = problem->spread->topology;
    int *counts = NULL;
    EACH (entry, *tally) {
        if (!rule_finds_lost(problem->rule, entry->node) || !bitset_has(census->nodes, entry->node))
            continue;
        if (!counts) {
            counts = memory_alloc(topology->names.count, sizeof *counts);
            EACH (domain, census->occupied)
                counts[*domain] = census->counts[*domain];
        }
        counts[topology->domain_of[entry->node]] -= entry->live;
    }
    return counts;
}

/* A pod from a domain that is within the skew can help too, by raising the minimum. Lost pods are
 * listed so that the report shows them held, but no other goes on their account. */
void strategy_find_skewed(const struct problem *problem, uint64_t *nodes)
{
    const struct spread *spread = problem->spread;
    if (!is_broken(problem->rule->sched, spread))
        return;
    const struct census *census = sched_census(problem->rule->sched, spread);
    const struct tally *tally = sched_tally(problem->rule->sched, spread->selection);
    int *survivors = count_survivors(problem, census, tally);
    const int *counts = survivors ? survivors : census->counts;
    bool skewed = false;
    EACH (domain, census->occupied)
        skewed |= counts[*domain] - census->minimum > spread->constraint.max_skew;
    EACH (entry, *tally) {
        int domain = spread->topology->domain_of[entry->node];
        if (entry->live && bitset_has(census->nodes, entry->node) &&
            (survivors && rule_finds_lost(problem->rule, entry->node)
                 ? census->counts[domain] > census->minimum + 1
                 : skewed && counts[domain] > census->minimum + 1))
            bitset_add(nodes, entry->node);
    }
    free(survivors);
}

static void offenders(const struct problem *problem, struct pod_infos *out)
{
    struct sched *sched = problem->rule->sched;
    uint64_t *nodes = memory_alloc(bitset_words((size_t)sched_node_count(sched)), sizeof *nodes);
    strategy_find_skewed(problem, nodes);
    sched_selected_on(sched, problem->spread->selection, nodes, out);
    free(nodes);
}

static int64_t excess(int64_t count, int64_t allowed)
{
    return count > allowed ? (count - allowed) * (count - allowed) : 0;
}

static int64_t measure(const struct census *census, int64_t allowed)
{
    int64_t total = 0;
    EACH (domain, census->occupied)
        total += excess(census->counts[*domain], allowed);
    return total;
}

/* What one pod in a domain at the minimum does to the measure, by holding the minimum up. */
static int64_t cost_at_minimum(const struct spread *spread, const struct census *census,
                               bool present)
{
    if (census->domain_count < spread->constraint.min_domains)
        return 0;
    int64_t allowed = census->minimum + spread->constraint.max_skew;
    if (present)
        return measure(census, allowed) - measure(census, allowed - 1);
    size_t at_minimum = (size_t)census->domain_count - census->occupied.count;
    EACH (domain, census->occupied)
        at_minimum += census->counts[*domain] == census->minimum;
    return at_minimum == 1 ? measure(census, allowed + 1) - measure(census, allowed) : 0;
}

static void price_spread(struct sched *sched, const struct spread *spread,
                         const struct quote *quote, int64_t *costs)
{
    const struct census *census = sched_census(sched, spread);
    int64_t allowed = census->minimum + spread->constraint.max_skew;
    int64_t lowest = cost_at_minimum(spread, census, quote->present);
    /* A pod that lands outside every domain drops out of the counts, which is no cure. */
    int64_t outside = quote->present ? 0 : excess(census->maximum + 1, allowed);
    const struct nodes nodes = quote->nodes;
    const uint64_t *eligible = census->nodes;
    const int *counts = census->counts, *domain_of = spread->topology->domain_of;
    int64_t minimum = census->minimum, level = allowed - !quote->present;
    for (size_t i = 0; i < nodes.count; i++) {
        if (!bitset_has(eligible, nodes.items[i])) {
            costs[i] += outside;
            continue;
        }
        /* The last of n pods over what is allowed adds 2n - 1 to their square. */
        int64_t count = counts[domain_of[nodes.items[i]]];
        costs[i] += count == minimum ? lowest : MAX(0, 2 * (count - level) - 1);
    }
}

static bool is_borne(const struct rule *rule, const struct spread *spread)
{
    return rule->strategy == &topology_spread_strategy &&
           checkups_is_borne(rule->checkups, (struct rule_subject){rule, spread});
}

void strategy_price_spreads(struct rule *rule, const struct selection *selection,
                            const struct quote *quote)
{
    EACH_POINTER (spread, *sched_spreads_counting(selection))
        if (quote->costs[rank_of(spread)] && is_borne(rule, spread))
            price_spread(rule->sched, spread, quote, quote->costs[rank_of(spread)]);
}

static void price(struct rule *rule, const struct quote *quote)
{
    EACH_POINTER (selection, *sched_selections(quote->pod))
        strategy_price_spreads(rule, selection, quote);
}

static void forget_selection(struct rule *rule, struct selection *selection, uint64_t *known)
{
    bool any = false;
    EACH_POINTER (spread, *sched_spreads_counting(selection))
        any = any || is_borne(rule, spread);
    if (!any)
        return;
    const struct tally *tally = sched_tally(rule->sched, selection);
    EACH (entry, *tally)
        bitset_remove(known, entry->node);
}

static void forget_prices(struct rule *rule, const struct node_changes *changes,
                          const struct selection *apart, uint64_t *known)
{
    EACH (change, *changes)
        EACH_POINTER (selection, *sched_selections(change->pod))
            if (change->live && selection != apart)
                forget_selection(rule, selection, known);
}

const struct strategy topology_spread_strategy = {
    .find = find, .offenders = offenders, .price = price, .forget_prices = forget_prices};
