/* Scores are relative to the sample. So the feasible nodes are scored in consecutive runs of a
 * sample's size, which is one pass, and every start is then tried with those scores. */
#include "sampling.h"

#include <stdlib.h>

/* The scheduler's, which filter at once and so blur a sample's ends. */
enum {
    WORKERS = 16
};

struct best {
    int node;
    int64_t total;
};

/* The best good node and the best other node of some run. */
struct rivals {
    struct best good;
    struct best bad;
};

static const struct rivals no_rivals = {{NO_NODE, INT64_MIN}, {NO_NODE, INT64_MIN}};

static struct best better_of(struct best a, struct best b)
{
    return b.total > a.total || (b.total == a.total && b.node < a.node) ? b : a;
}

/* Of `count` feasible nodes from position `first` on, around the end if need be. */
static struct rivals best_of(const struct trial *trial, size_t first, size_t count)
{
    const int64_t *totals = trial->view->scratch.totals;
    struct rivals rivals = no_rivals;
    for (size_t at = first; count > 0; count--, at = at + 1 < trial->feasible.count ? at + 1 : 0) {
        struct best entrant = {trial->feasible.items[at], totals[at]};
        if (bitset_has(trial->prediction->good, entrant.node))
            rivals.good = better_of(rivals.good, entrant);
        else
            rivals.bad = better_of(rivals.bad, entrant);
    }
    return rivals;
}

/* For a sample that so many of the starts lead to. */
static void decide(struct contest *contest, struct rivals rivals, int starts)
{
    contest->starts += starts;
    if (rivals.bad.node == NO_NODE)
        return;
    if (rivals.good.total > rivals.bad.total) {
        contest->margin = MIN(contest->margin, rivals.good.total - rivals.bad.total);
        return;
    }
    contest->lost += starts;
    contest->winner = rivals.bad.node;
    contest->runner_up = rivals.good.node;
}

/* Scores `count` of the feasible nodes against each other, and returns the best of them. */
static struct rivals score_run(const struct trial *trial, size_t first, size_t count)
{
    int64_t *totals = trial->view->scratch.totals + first;
    if (sched_profile(trial->replacement)->scores_unknown)
        memset(totals, 0, count * sizeof *totals);
    else
        sched_score(trial->view->sched, trial->replacement,
                    (struct nodes){trial->feasible.items + first, count}, totals, NULL);
    return best_of(trial, first, count);
}

/* Where a run has no good node, the least bad gets full marks, which it would in no sample that has
 * a good one. So that its scores compare with other runs', it is scored beside such a node. */
static void score_beside(const struct trial *trial, size_t first, size_t count, int good_node)
{
    const struct scratch *scratch = &trial->view->scratch;
    int64_t *totals = memory_alloc(count + 1, sizeof *totals);
    memcpy(scratch->sample, trial->feasible.items + first, count * sizeof *scratch->sample);
    scratch->sample[count] = good_node;
    sched_score(trial->view->sched, trial->replacement, (struct nodes){scratch->sample, count + 1},
                totals, NULL);
    memcpy(scratch->totals + first, totals, count * sizeof *totals);
    free(totals);
}

static bool has_good(const struct trial *trial, size_t first, size_t count)
{
    for (size_t at = first; at < first + count; at++)
        if (bitset_has(trial->prediction->good, trial->feasible.items[at]))
            return true;
    return false;
}

/* Fills scratch->totals. */
static void score_runs(const struct trial *trial, size_t size, struct contest *contest)
{
    size_t count = trial->feasible.count;
    struct best leader = no_rivals.good;
    for (size_t next = 0; next < count; next += size) {
        size_t first = MIN(next, count - size);
        struct rivals rivals =
            has_good(trial, first, size) ? score_run(trial, first, size) : no_rivals;
        contest->sometimes_won |= rivals.good.total > rivals.bad.total;
        leader = better_of(leader, rivals.good);
    }
    for (size_t next = 0; next < count; next += size) {
        size_t first = MIN(next, count - size);
        if (!has_good(trial, first, size))
            score_beside(trial, first, size, leader.node);
    }
}

/* Whether a run of the order that is at least this long must hold a good node, however the nodes of
 * each zone are ordered: it takes more nodes of some zone than that zone has others. */
static bool always_meets_good(const struct trial *trial, size_t length)
{
    struct nodes order = sched_order(trial->view->sched);
    const int *zones = sched_zones(trial->view->sched);
    int *others = memory_alloc(order.count, sizeof *others),
        *taken = memory_alloc(order.count, sizeof *taken);
    EACH (node, order)
        others[zones[*node]] += !bitset_has(trial->prediction->good, *node);

    int zones_sure = 0;
    bool always = true;
    for (size_t end = 0; always && end < order.count + length; end++) {
        int zone = zones[order.items[end < order.count ? end : end - order.count]];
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

/* The best totals of some feasible nodes, without saying whose they are. */
struct tops {
    int64_t good;
    int64_t bad;
};

static struct tops higher_of(struct tops a, struct tops b)
{
    return (struct tops){MAX(a.good, b.good), MAX(a.bad, b.bad)};
}

/* Each feasible node's own, and then those of the first `more` again. On the heap. */
static struct tops *list_totals(const struct trial *trial, size_t more)
{
    const int64_t *totals = trial->view->scratch.totals;
    size_t count = trial->feasible.count;
    struct tops *own = memory_resize(NULL, count + more, sizeof *own);
    for (size_t at = 0; at < count; at++)
        own[at] = bitset_has(trial->prediction->good, trial->feasible.items[at])
                      ? (struct tops){totals[at], INT64_MIN}
                      : (struct tops){INT64_MIN, totals[at]};
    memcpy(own + count, own, more * sizeof *own);
    return own;
}

/* Turns each node's totals into those of the sample that begins with it. A sample is the end of one
 * run and the beginning of the next, so its best follow from the best of each. */
static void find_tops(struct tops *tops, size_t count, size_t size)
{
    for (size_t first = 0; first < count; first += size) {
        struct tops *run = tops + first, beginning = {INT64_MIN, INT64_MIN};
        for (size_t i = size - 1; i-- > 0;)
            run[i] = higher_of(run[i], run[i + 1]);
        for (size_t i = 0; i < size && first + i < count; i++) {
            run[i] = higher_of(run[i], beginning);
            beginning = higher_of(beginning, run[size + i]);
        }
    }
}

static void try_every_start(const struct trial *trial, size_t size, struct contest *contest)
{
    struct nodes order = sched_order(trial->view->sched), feasible = trial->feasible;
    struct tops *tops = list_totals(trial, size);
    size_t at = 0, last_lost = SIZE_MAX;
    int64_t margin = INT64_MAX;
    int lost = 0;
    find_tops(tops, feasible.count, size);
    /* A search that starts at a node which is not feasible finds the next one first. */
    EACH (node, order) {
        struct tops sample = tops[at < feasible.count ? at : 0];
        if (sample.good <= sample.bad) {
            lost++;
            last_lost = at < feasible.count ? at : last_lost;
        } else if (sample.bad != INT64_MIN) {
            margin = MIN(margin, sample.good - sample.bad);
        }
        at += at < feasible.count && *node == feasible.items[at];
    }
    free(tops);
    if (lost)
        decide(contest, best_of(trial, last_lost, size), lost);
    contest->starts = (int)order.count;
    contest->margin = margin;
}

/* Returns the best good node of all. */
static int contest_samples(const struct trial *trial, size_t size, struct contest *contest)
{
    size_t count = trial->feasible.count;
    score_runs(trial, size, contest);
    try_every_start(trial, size, contest);

    struct rivals all = best_of(trial, 0, count);
    contest->sure = !contest->lost;
    for (size_t at = 0; contest->sure && at < count; at++)
        contest->sure = !bitset_has(trial->prediction->good, trial->feasible.items[at]) ||
                        trial->view->scratch.totals[at] > all.bad.total;
    contest->sure = contest->sure && always_meets_good(trial, size - WORKERS);
    return all.good.node;
}

bool sampling_reaches_unfit(const struct trial *trial, struct contest *contest)
{
    struct prediction any_fit = {.good = (uint64_t *)trial->fit};
    struct trial again = *trial;
    struct contest found = {0};
    again.prediction = &any_fit;
    if (!bitset_is_within(trial->prediction->feasible, trial->fit,
                          (size_t)trial->view->nodes->count))
        try_every_start(&again, sched_sample_size(trial->view->sched, trial->replacement), &found);
    contest->winner = found.lost ? found.winner : contest->winner;
    return found.lost;
}

/* Whether the scheduler scores only some of the feasible nodes, by scores that are known. */
static bool is_sampled(const struct trial *trial, size_t size)
{
    return trial->feasible.count > size && !sched_profile(trial->replacement)->scores_unknown;
}

/* A feasible member of the set, if the samples without one are enough to lose; or else NO_NODE. It
 * leaves out the starts at nodes that are not feasible. */
static int member_out_of_reach(const struct trial *trial, const uint64_t *set, size_t size)
{
    struct nodes feasible = trial->feasible;
    struct contest contest = {.starts = trial->view->nodes->count};
    int member = NO_NODE;
    for (size_t end = 0, gap = 0; end + 1 < feasible.count + size; end++) {
        int node = feasible.items[end < feasible.count ? end : end - feasible.count];
        if (!bitset_has(set, node)) {
            contest.lost += ++gap >= size;
            continue;
        }
        member = node;
        gap = 0;
        if (!contest_is_won(&contest))
            break;
    }
    return contest_is_won(&contest) ? NO_NODE : member;
}

bool sampling_is_hopeless(const struct trial *trial)
{
    size_t size = sched_sample_size(trial->view->sched, trial->replacement);
    const uint64_t *hopeful = is_sampled(trial, size) ? trial_hopeful_nodes(trial) : NULL;
    int node = hopeful ? member_out_of_reach(trial, hopeful, size) : NO_NODE;
    if (node == NO_NODE)
        return false;
    trial_compare(trial, (struct nodes){&node, 1});
    return bitset_has(trial->view->scratch.better, node) && trial_accepts(trial, node);
}

/* A node is a rival if it reaches the least of the best good totals of the samples that it is in.
 * The complement of a number reverses the order, so that find_tops finds that least too. */
void sampling_find_rivals(const struct trial *trial, uint64_t *rivals)
{
    size_t count = trial->feasible.count,
           size = MIN(count, sched_sample_size(trial->view->sched, trial->replacement));
    struct tops *tops = list_totals(trial, size);
    find_tops(tops, count, size);
    for (size_t at = 0; at < count; at++)
        tops[at].good = ~tops[at].good;
    memcpy(tops + count, tops, size * sizeof *tops);
    find_tops(tops, count, size);
    for (size_t start = 0; start < count; start++) {
        size_t at = (start + size - 1) % count;
        if (trial->view->scratch.totals[at] >= ~tops[start].good &&
            !bitset_has(trial->prediction->good, trial->feasible.items[at]))
            bitset_add(rivals, trial->feasible.items[at]);
    }
    free(tops);
}

/* Differs from one step to the next, and not from run to run. */
static uint64_t turn_of(const struct trial *trial)
{
    return (uint64_t)ledger_evictions(trial->ledger, NULL, NULL);
}

/* Ties break at random. Always to assume the first would pile a workload onto the same nodes. */
static void note_ties(const struct trial *trial, int64_t best)
{
    struct prediction *prediction = trial->prediction;
    struct nodes ties = {trial->view->scratch.sample, 0};
    bool again = prediction->behind; /* for the other moment at which the replacement may come */
    if (!again)
        prediction->behind = ARENA_ARRAY(trial->arena, int64_t, (size_t)trial->view->nodes->count);
    for (size_t at = 0; at < trial->feasible.count; at++) {
        int node = trial->feasible.items[at];
        int64_t behind = best - trial->view->scratch.totals[at];
        prediction->behind[node] = again ? MIN(prediction->behind[node], behind) : behind;
        if (!behind && bitset_has(prediction->good, node)) {
            bitset_add(prediction->best, node);
            ties.items[ties.count++] = node;
        }
    }
    uint64_t turn = turn_of(trial);
    if (ties.count)
        prediction->node = ties.items[(turn * UINT64_C(0x9e3779b97f4a7c15) >> 32) % ties.count];
}

struct contest sampling_contest(const struct trial *trial)
{
    struct prediction *prediction = trial->prediction;
    struct contest contest = {
        .winner = NO_NODE, .runner_up = NO_NODE, .margin = INT64_MAX, .sure = true};
    size_t count = trial->feasible.count,
           size = sched_sample_size(trial->view->sched, trial->replacement);

    if (!is_sampled(trial, size)) {
        struct rivals rivals = score_run(trial, 0, count);
        decide(&contest, rivals, 1);
        note_ties(trial, rivals.good.total);
        return contest;
    }

    /* Any good node can be the best of some sample. If all are good, one sample shows which to
     * assume. */
    prediction->best = prediction->good;
    prediction->behind = NULL;
    if (prediction->contested)
        prediction->node = contest_samples(trial, size, &contest);
    else
        prediction->node =
            score_run(trial, turn_of(trial) * size % (count - size + 1), size).good.node;
    return contest;
}
