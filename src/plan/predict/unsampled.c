#include "unsampled.h"

#include <stdlib.h>

#include "sampling.h"
#include "stakes.h"

enum {
    MOST_NEEDS = 4
};

/* All that decides which nodes are feasible for a plain pod, and within their targets. */
struct likeness {
    const void *rule;
    const void *policy;
    const void *profile;
    const void *tolerations;
    const void *node_selector;
    const void *node_affinity;
    int64_t priority;
    int64_t moments;
    int64_t moves; /* these two tell that the view has changed */
    int64_t in_flight;
    struct need needs[MOST_NEEDS];
};

/* No filter looks at other pods for it, but to add up their requests. */
static bool is_plain(struct sched *sched, const struct pod_info *pod)
{
    const struct pod_spec *spec = pod->pod->spec;
    struct terms heeding = {0};
    sched_terms_matching(pod, &heeding);
    bool plain = !spec->affinity.count && !spec->anti_affinity.count && !spec->volumes.count &&
                 !spec->resource_claims.count && !pod_has_host_port(spec) &&
                 text_empty(pod->pod->node_name) && pod->demand->needs.count <= MOST_NEEDS;
    EACH_POINTER (term, heeding)
        plain &= term->kind != TERM_ANTI_AFFINITY;
    EACH_POINTER (spread, *sched_spreads(sched, pod))
        plain &= spread->constraint.when_unsatisfiable != SPREAD_DO_NOT_SCHEDULE;
    free(heeding.items);
    return plain;
}

static bool load_goes_by_requests(const struct view *view)
{
    EACH (rule, view->rules)
        if (rule->config->id == STRATEGY_LOW_UTILIZATION &&
            (rule->policy->namespace || rule->config->utilization.source != USAGE_REQUESTS))
            return false;
    return true;
}

/* False if the trial's answer could be its own. A draft of the ledger goes with steps that are only
 * being tried on the view. */
static bool describe(const struct trial *trial, struct likeness *likeness)
{
    const struct view *view = trial->view;
    const struct pod_info *pod = trial->replacement;
    const struct pod_spec *spec = pod->pod->spec;
    if (trial->problem->rank != RANK_UTILIZATION || trial->aside || trial->shunned ||
        trial->released || trial->ledger->base || !load_goes_by_requests(view) ||
        !is_plain(view->sched, pod))
        return false;
    *likeness = (struct likeness){trial->problem->rule,
                                  view_policy(view, trial->old),
                                  sched_profile(pod),
                                  spec->tolerations.items,
                                  spec->node_selector.items,
                                  spec->node_affinity,
                                  pod_priority(spec),
                                  view_replacement_moments(view, trial->old),
                                  (int64_t)trial->ledger->relocations.count,
                                  .in_flight = (int64_t)trial->ledger->in_flight.count};
    for (size_t i = 0; i < pod->demand->needs.count; i++)
        likeness->needs[i] = pod->demand->needs.items[i];
    return true;
}

/* Twice the share that loses a contest, since another pod leaves room on another node. */
static bool is_so_by_load(const struct trial *trial)
{
    const struct view *view = trial->view;
    const int64_t *costs = view->scratch.costs + RANK_UTILIZATION * trial->feasible.count;
    uint64_t *within = memory_alloc(bitset_words((size_t)view->nodes->count), sizeof *within);
    bool all_open = true;
    for (size_t i = 0; i < trial->feasible.count; i++) {
        int node = trial->feasible.items[i];
        if (costs[i] || node == trial->source)
            continue;
        bitset_add(within, node);
        all_open &= trial_accepts(trial, node);
    }
    struct contest contest = sampling_without(trial, within);
    free(within);
    contest.lost /= 2;
    return all_open && !contest_is_won(&contest);
}

bool unsampled_find(const struct trial *trial)
{
    if (trial->problem->spread || !trial->prediction->contested)
        return false;
    struct contest contest = sampling_without(trial, trial->prediction->good);
    if (contest_is_won(&contest))
        return false;
    EACH (node, trial->feasible)
        if (bitset_has(trial->view->scratch.better, *node) &&
            !bitset_has(trial->prediction->good, *node))
            return false;
    struct likeness likeness;
    if (describe(trial, &likeness) && is_so_by_load(trial))
        *map_slot(trial->view->memo, &likeness, sizeof likeness) = trial->view->memo;
    return true;
}

bool unsampled_is_known(const struct trial *trial)
{
    struct likeness likeness;
    return describe(trial, &likeness) && map_get(trial->view->memo, &likeness, sizeof likeness);
}
