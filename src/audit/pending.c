#include "pending.h"

#include <inttypes.h>
#include <stdlib.h>

#include "respread/bitset.h"
#include "respread/obstacles.h"
#include "respread/sched_index.h"

/* The filters that a sentence names. */
#define MOST_FILTERS 3

static const enum blocker blockers[FILTER_COUNT] = {
    [FILTER_UNSCHEDULABLE] = BLOCKER_NODE_SELECTION,
    [FILTER_NODE_NAME] = BLOCKER_NODE_SELECTION,
    [FILTER_TAINTS] = BLOCKER_NODE_SELECTION,
    [FILTER_NODE_AFFINITY] = BLOCKER_NODE_SELECTION,
    [FILTER_PORTS] = BLOCKER_CAPACITY,
    [FILTER_RESOURCES] = BLOCKER_CAPACITY,
    [FILTER_VOLUME_RESTRICTIONS] = BLOCKER_VOLUME,
    [FILTER_VOLUME_LIMITS] = BLOCKER_CAPACITY,
    [FILTER_VOLUME_BINDING] = BLOCKER_VOLUME,
    [FILTER_VOLUME_ZONE] = BLOCKER_VOLUME,
    [FILTER_SPREAD] = BLOCKER_HARD_SPREAD,
    [FILTER_POD_AFFINITY] = BLOCKER_POD_AFFINITY,
};

static bool dead_domain_is_minimum(const struct outage *outage, const struct spread *spread,
                                   const struct census *census)
{
    EACH (node, outage->nodes)
        if (bitset_has(census->nodes, *node) &&
            census->counts[spread->topology->domain_of[*node]] == census->minimum)
            return true;
    return false;
}

static int surviving_domains(struct sched *sched, const struct outage *outage,
                             const struct spread *spread, const struct census *census)
{
    const int *domain_of = spread->topology->domain_of;
    int *nodes_left = memory_alloc(spread->topology->names.count, sizeof *nodes_left), domains = 0;
    EACH (node, sched_order(sched))
        if (bitset_has(census->nodes, *node))
            domains += !nodes_left[domain_of[*node]]++;
    EACH (node, outage->nodes)
        if (bitset_has(census->nodes, *node))
            domains -= !--nodes_left[domain_of[*node]];
    free(nodes_left);
    return domains;
}

/* The two ways in which the outage itself makes a hard constraint turn `node` down. */
static enum blocker blame_spread(struct sched *sched, const struct outage *outage,
                                 const struct pod_info *replacement, int node, struct buffer *out)
{
    const struct spreads *spreads = sched_spreads(sched, replacement);
    EACH_POINTER (spread, *spreads) {
        const struct spread_constraint *constraint = &spread->constraint;
        int domain = spread->topology->domain_of[node];
        if (constraint->when_unsatisfiable != SPREAD_DO_NOT_SCHEDULE || domain < 0)
            continue;
        const struct census *census = sched_census(sched, spread);
        if (census->counts[domain] - census->minimum < constraint->max_skew)
            continue;
        if (census->domain_count < constraint->min_domains) {
            buffer_printf(out,
                          "its hard spread has minDomains %" PRId64 " with %d left, which caps "
                          "each at %" PRId64,
                          constraint->min_domains, census->domain_count, constraint->max_skew);
            return BLOCKER_MIN_DOMAINS;
        }
        if (dead_domain_is_minimum(outage, spread, census)) {
            buffer_printf(out,
                          "its hard spread over %s still counts the dead nodes (nodeTaintsPolicy: "
                          "Honor would not%s)",
                          constraint->topology_key,
                          surviving_domains(sched, outage, spread, census) < constraint->min_domains
                              ? ", but minDomains would have to go too"
                              : "");
            return BLOCKER_HARD_SPREAD;
        }
    }
    return BLOCKER_NONE;
}

/* The later a filter runs, the nearer its nodes came to fitting, so the last one is the cause. */
static enum blocker describe(struct sched *sched, const struct outage *outage,
                             const struct pod_info *replacement, const struct obstacles *obstacles,
                             struct buffer *out)
{
    enum blocker blocker = BLOCKER_NONE;
    int named = 0;
    for (enum filter filter = FILTER_COUNT - 1; filter > FILTER_NONE; filter--) {
        size_t count = obstacles->counts[filter];
        int example = obstacles->examples[filter];
        if (!count || named++ >= MOST_FILTERS)
            continue;
        if (filter == FILTER_SPREAD && !blocker &&
            (blocker = blame_spread(sched, outage, replacement, example, out)))
            return blocker;
        blocker = blocker ? blocker : blockers[filter];
        buffer_add_text(out, out->length ? "; " : "");
        sched_why(sched, replacement, example, filter, out);
        buffer_printf(out, " (%zu node%s)", count, text_plural(count));
    }
    return blocker;
}

void pending_explain(struct audit *audit, const struct outage *outage, struct nodes survivors,
                     const struct pod_info *replacement, struct impact *impact)
{
    struct obstacles obstacles = obstacles_find(audit->sched, replacement, survivors);
    struct buffer why = {0};
    impact->blocker = describe(audit->sched, outage, replacement, &obstacles, &why);
    if (!impact->blocker) {
        impact->blocker = BLOCKER_NO_NODES;
        buffer_add_text(&why, "no node is left");
    }
    impact->why_pending = buffer_finish(&why, &audit->arena);
}
