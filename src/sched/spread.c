/* PodTopologySpread. */
#include <inttypes.h>
#include <math.h>

#include "plugins.h"

static bool is_hard(const struct spread *spread)
{
    return spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
}

/* When the scheduler supposes that a pod comes or goes, it asks only whether the selector matches.
 * So there it counts terminating pods, and those of an empty selector, as it does nowhere else. */
static int miscount(const struct sched *sched, const struct spread *spread)
{
    int error = 0;
    EACH (position, sched->supposed) {
        const struct change *change = &sched->journal.items[*position];
        const struct pod_info *now = change->info, *was = &change->was;
        if (!text_eq(now->pod->meta.namespace, spread->namespace) ||
            !selector_matches(spread->constraint.selector, now->pod->meta.labels))
            continue;
        error += (now->presence != PRESENCE_ABSENT) - (was->presence != PRESENCE_ABSENT);
        if (sched_spread_counts(spread, now))
            error -= (now->presence == PRESENCE_LIVE) - (was->presence == PRESENCE_LIVE);
    }
    return error;
}

/* By how much a miscount in the node's domain moves that domain's lead over the minimum. */
static int miscounted_lead(const struct spread *spread, const struct census *census, int node,
                           int error)
{
    if (!error || !bitset_has(census->nodes, node))
        return 0;
    if (census->domain_count < spread->constraint.min_domains)
        return error;
    int lead = census->counts[spread->topology->domain_of[node]] - census->minimum;
    return census->domain_count == 1 ? 0 : MAX(error, -lead);
}

static void keep_within_skew(struct sched *sched, const struct pod_info *info,
                             const struct spread *spread, struct nodes *nodes)
{
    const struct census *census = sched_census(sched, spread);
    const int *domain_of = spread->topology->domain_of;
    int self = selector_matches(spread->constraint.selector, info->pod->meta.labels);
    int64_t most = census->minimum + spread->constraint.max_skew - self;
    if (nodes->count == 1)
        most -= miscounted_lead(spread, census, nodes->items[0], miscount(sched, spread));
    KEEP_IF(nodes, node, domain_of[node] >= 0 && census->counts[domain_of[node]] <= most);
}

void spread_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    const struct spreads *spreads = sched_spreads(sched, info);
    EACH_POINTER (spread, *spreads)
        if (is_hard(spread))
            keep_within_skew(sched, info, spread, nodes);
}

void spread_why(struct sched *sched, const struct pod_info *info, int node, struct buffer *out)
{
    const struct spreads *spreads = sched_spreads(sched, info);
    EACH_POINTER (spread, *spreads) {
        struct nodes one = {&node, 1};
        if (is_hard(spread))
            keep_within_skew(sched, info, spread, &one);
        if (one.count)
            continue;
        const struct spread_constraint *constraint = &spread->constraint;
        if (spread->topology->domain_of[node] < 0) {
            buffer_printf(out, "no label %s", constraint->topology_key);
            return;
        }
        int domains = sched_census(sched, spread)->domain_count;
        buffer_printf(out, "would exceed maxSkew %" PRId64 " over %s", constraint->max_skew,
                      constraint->topology_key);
        if (domains < constraint->min_domains)
            buffer_printf(out, " (minDomains is %" PRId64 ", but there %s %d)",
                          constraint->min_domains, domains == 1 ? "is" : "are", domains);
        return;
    }
}

/* Scores mark a node that lacks a key with this, until it gets its 0. */
enum {
    LEFT_OUT = -1
};

/* The number of domains among the nodes being scored, where "none" is one too. */
static size_t count_values(struct sched *sched, const struct topology *topology, struct nodes nodes,
                           const int64_t *scores)
{
    bool any_missing = false;
    sums_clear(&sched->sums);
    for (size_t i = 0; i < nodes.count; i++) {
        if (scores[i] == LEFT_OUT)
            continue;
        any_missing |= topology->domain_of[nodes.items[i]] < 0;
        sums_add(&sched->sums, topology->domain_of[nodes.items[i]], 1);
    }
    return sched->sums.touched.count + any_missing;
}

static void add_constraint(struct sched *sched, const struct spread *spread, struct nodes nodes,
                           const int64_t *scores, size_t scored)
{
    const int *domain_of = spread->topology->domain_of, *counts;
    /* By hostname the scheduler counts each node's own pods, whatever the label says. */
    bool by_node = text_eq(spread->topology->key, LABEL_HOSTNAME);
    size_t size = by_node ? scored : count_values(sched, spread->topology, nodes, scores);
    if (by_node) {
        const struct tally *tally = sched_tally(sched, spread->selection);
        sums_clear(&sched->sums);
        EACH (entry, *tally)
            sums_add(&sched->sums, entry->node, entry->live);
        counts = sched->sums.of;
    } else {
        counts = sched_census(sched, spread)->counts;
    }
    double weight = log((double)size + 2), allowance = (double)(spread->constraint.max_skew - 1);
    for (size_t i = 0; i < nodes.count; i++) {
        int node = nodes.items[i];
        if (domain_of[node] >= 0)
            sched->spread_scores[i] +=
                counts[by_node ? node : domain_of[node]] * weight + allowance;
    }
}

static void normalize(const double *raw, int64_t *scores, size_t count)
{
    int64_t lowest = INT64_MAX, highest = 0;
    for (size_t i = 0; i < count; i++) {
        if (scores[i] == LEFT_OUT)
            continue;
        scores[i] = (int64_t)raw[i];
        scores[i] += raw[i] - (double)scores[i] >= 0.5;
        lowest = MIN(lowest, scores[i]);
        highest = MAX(highest, scores[i]);
    }
    for (size_t i = 0; i < count; i++)
        scores[i] = scores[i] == LEFT_OUT ? 0
                    : scores[i] == lowest || !highest
                        ? MAX_SCORE
                        : MAX_SCORE * (highest + lowest - scores[i]) / highest;
}

bool spread_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                  int64_t *scores)
{
    const struct spreads *spreads = sched_spreads(sched, info);
    bool any = false;
    size_t scored = nodes.count;
    EACH_POINTER (spread, *spreads) {
        any |= !is_hard(spread);
        for (size_t i = 0; !is_hard(spread) && spread->origin != SPREAD_BUILT_IN && i < nodes.count;
             i++) {
            if (spread->topology->domain_of[nodes.items[i]] < 0 && scores[i] != LEFT_OUT) {
                scores[i] = LEFT_OUT;
                scored--;
            }
        }
    }
    if (!any)
        return false;
    memset(sched->spread_scores, 0, nodes.count * sizeof *sched->spread_scores);
    EACH_POINTER (spread, *spreads)
        if (!is_hard(spread))
            add_constraint(sched, spread, nodes, scores, scored);
    normalize(sched->spread_scores, scores, nodes.count);
    return true;
}
