/* Which nodes the scheduler may pick. From 100 nodes up it scores only a sample: a run of the
 * feasible nodes in its order, from a start that cannot be known. Scores are relative to the
 * sample, so each one that is tried is scored by itself. */
#include <stdlib.h>

#include "trial.h"

enum {
    FEWEST_SAMPLES = 20,
    MOST_NODES_SCORED = 10000, /* which decides how many more are tried */
    WORKERS = 16,              /* that filter at once, and so blur a sample's ends */
};

struct best {
    int node;
    int64_t total;
};

static void consider(struct best *best, int node, int64_t total)
{
    if (best->node == NO_NODE || total > best->total || (total == best->total && node < best->node))
        *best = (struct best){node, total};
}

/* Scores one sample, and returns its best good node. */
static struct best run_sample(const struct trial *trial, struct nodes sample,
                              struct contest *contest)
{
    const uint64_t *good_nodes = trial->flight->landing.good;
    int64_t *totals = trial->planner->scratch->totals, worst_good = INT64_MAX;
    struct best good = {NO_NODE, 0}, bad = {NO_NODE, 0};
    if (sched_profile(trial->heir)->scores_unknown)
        memset(totals, 0, sample.count * sizeof *totals);
    else
        sched_score(trial->planner->sched, trial->heir, sample, totals, NULL);
    for (size_t i = 0; i < sample.count; i++) {
        bool is_good = bitset_has(good_nodes, sample.items[i]);
        consider(is_good ? &good : &bad, sample.items[i], totals[i]);
        worst_good = is_good ? MIN(worst_good, totals[i]) : worst_good;
    }

    contest->samples++;
    if (bad.node == NO_NODE)
        return good;
    if (good.node == NO_NODE || good.total <= bad.total) {
        contest->lost++;
        contest->winner = bad.node;
        contest->runner_up = good.node;
    } else {
        contest->margin = MIN(contest->margin, good.total - bad.total);
    }
    contest->sure &= worst_good > bad.total;
    return good;
}

/* Whether a run of the order that is at least this long must hold a good node, however the nodes of
 * each zone are ordered: it takes more nodes of some zone than that zone has others. */
static bool always_meets_good(const struct trial *trial, size_t length)
{
    struct nodes order = sched_order(trial->planner->sched);
    const int *zones = sched_zones(trial->planner->sched);
    int *others = memory_alloc(order.count, sizeof *others),
        *taken = memory_alloc(order.count, sizeof *taken);
    EACH (node, order)
        others[zones[*node]] += !bitset_has(trial->flight->landing.good, *node);

    int zones_sure = 0;
    bool always = true;
    for (size_t end = 0; always && end < order.count + length; end++) {
        int zone = zones[order.items[end % order.count]];
        zones_sure += ++taken[zone] == others[zone] + 1;
        if (end < length)
            continue;
        zone = zones[order.items[end - length]];
        zones_sure -= taken[zone]-- == others[zone] + 1;
        always = zones_sure > 0;
    }
    free(others);
    free(taken);
    return always;
}

/* Tries samples from starts that are evenly spaced in the order of all nodes. */
static struct best run_samples(const struct trial *trial, size_t size, struct contest *contest)
{
    struct nodes order = sched_order(trial->planner->sched), feasible = trial->feasible;
    struct nodes sample = {trial->planner->scratch->sample, size};
    size_t count = MIN(order.count, MAX(FEWEST_SAMPLES, MOST_NODES_SCORED / size)), first = 0,
           at = 0;
    struct best best = {NO_NODE, 0};
    for (size_t i = 0; i < count && (size_t)contest->lost * 10 <= count; i++) {
        for (; at < i * order.count / count; at++)
            first += first < feasible.count && order.items[at] == feasible.items[first];
        for (size_t j = 0, from = first % feasible.count; j < size;
             j++, from = from + 1 < feasible.count ? from + 1 : 0)
            sample.items[j] = feasible.items[from];
        struct best own = run_sample(trial, sample, contest);
        if (own.node != NO_NODE)
            consider(&best, own.node, own.total);
    }
    contest->sure = contest->sure && !contest->lost && size > WORKERS &&
                    always_meets_good(trial, size - WORKERS);
    return best;
}

struct contest sampling_contest(const struct trial *trial)
{
    struct scratch *scratch = trial->planner->scratch;
    struct landing *landing = &trial->flight->landing;
    struct contest contest = {
        .winner = NO_NODE, .runner_up = NO_NODE, .margin = INT64_MAX, .sure = true};
    size_t size = sched_sample_size(trial->planner->sched, trial->heir);
    bool sampled = trial->feasible.count > size;

    struct best best;
    if (sampled && landing->contested && !sched_profile(trial->heir)->scores_unknown) {
        best = run_samples(trial, size, &contest);
    } else {
        /* When every node is good, one sample serves to choose which to assume. */
        struct nodes nodes = trial->feasible;
        if (sampled && !landing->contested)
            nodes = (struct nodes){nodes.items + trial->planner->plan.moves.count * size %
                                                     (nodes.count - size + 1),
                                   size};
        best = run_sample(trial, nodes, &contest);
        contest.sure = true;
    }
    landing->node = best.node;
    /* Any good node can be the best of some sample. */
    if (sampled)
        landing->best = landing->good;
    for (size_t i = 0; !sampled && i < trial->feasible.count; i++)
        if (bitset_has(landing->good, trial->feasible.items[i]) && scratch->totals[i] == best.total)
            bitset_add(landing->best, trial->feasible.items[i]);
    return contest;
}
