#include "cure.h"

#include <stdlib.h>

#include "respread/budgets.h"
#include "respread/queue.h"
#include "respread/settings.h"

/* The setting that would find the workload's pods badly spread over the topology, or NULL. */
static const char *setting_for(const struct subject *subject, const struct topology *topology)
{
    struct sched *sched = subject->survey->sched;
    const struct pod_spec *spec = subject->next->pod->spec;
    EACH (term, spec->anti_affinity)
        if (text_eq(term->topology_key, topology->key) && subject_repels_itself(subject, term))
            return "RemovePodsViolatingInterPodAntiAffinity";
    EACH_POINTER (spread, *sched_spreads(sched, subject->next)) {
        if (spread->origin != SPREAD_DECLARED || spread->topology != topology)
            continue;
        const struct census *census = sched_census(sched, spread);
        if (sched_spread_counts(spread, subject->next) &&
            census->maximum - census->minimum > spread->constraint.max_skew)
            return spread_is_hard(spread)
                       ? "RemovePodsViolatingTopologySpreadConstraint"
                       : "RemovePodsViolatingTopologySpreadConstraint for ScheduleAnyway";
    }
    return spec->spread.count ? NULL
                              : SAY(subject, "respread.assumedConstraints on %s", topology->key);
}

static bool may_be_evicted(const struct subject *subject, const struct pod_info *pod)
{
    const struct budgets *budgets = sched_budgets(subject->survey->sched, pod);
    EACH_POINTER (budget, *budgets) {
        const struct budget_tally *tally =
            budget_index_find(subject->survey->audit->budgets, budget);
        if (budgets->count > 1 || tally->unscalable || tally->needs >= tally->most)
            return false;
    }
    /* scratchStorage lifts the protection of local storage only from a Deployment's emptyDir. */
    EACH (volume, pod->pod->spec->volumes)
        if (volume->host_path || (volume->empty_dir && !text_eq(pod->workload->kind, "Deployment")))
            return false;
    return !pod->workload->ownerless && pod_priority(pod->pod->spec) < SYSTEM_CRITICAL_PRIORITY;
}

/* Where the scheduler samples, one sample has to do. */
static bool lands_outside(struct sched *sched, const struct pod_info *replacement,
                          const struct topology *topology, int domain)
{
    int picked = sched_pick(sched, replacement);
    bool outside = picked != NO_NODE && topology->domain_of[picked] != domain;
    if (!outside || sched_sample_size(sched, replacement) < (size_t)sched_node_count(sched))
        return outside;
    struct nodes nodes = sched_filter(sched, replacement, NULL);
    int64_t *totals = memory_alloc(nodes.count, sizeof *totals), best[2] = {INT64_MIN, INT64_MIN};
    sched_score(sched, replacement, nodes, totals, NULL);
    for (size_t i = 0; i < nodes.count; i++) {
        bool inside = topology->domain_of[nodes.items[i]] == domain;
        best[inside] = MAX(best[inside], totals[i]);
    }
    free(totals);
    return best[false] > best[true];
}

static bool would_leave(struct sched *sched, struct pod_info *pod, const struct topology *topology)
{
    int domain = topology->domain_of[pod->node];
    size_t checkpoint = sched_checkpoint(sched);
    if (queue_replacement_moments(pod, UNSET) & REPLACED_AFTER)
        sched_set(sched, pod, NO_NODE, PRESENCE_ABSENT);
    else
        sched_set(sched, pod, pod->node, PRESENCE_TERMINATING);
    const struct pod_info *replacement = sched_replacement(sched, pod);
    bool leaves = !sched_unpredictable(sched, replacement) &&
                  lands_outside(sched, replacement, topology, domain);
    sched_undo(sched, checkpoint);
    return leaves;
}

void cure_suggest_policy(const struct subject *subject, const struct topology *topology, int domain,
                         struct finding *finding)
{
    const char *setting = setting_for(subject, topology);
    struct pod_info *pod = subject_pod_in(subject, topology, domain);
    if (!setting || !pod || !may_be_evicted(subject, pod) ||
        !would_leave(subject->survey->sched, pod, topology))
        return;
    bool has_empty_dir = false;
    EACH (volume, pod->pod->spec->volumes)
        has_empty_dir |= volume->empty_dir;
    finding->policy =
        has_empty_dir ? SAY(subject, "%s and respread.scratchStorage", setting) : setting;
    finding->cause =
        SAY(subject, "%s A policy with %s would cure it, with no change to the workload.",
            finding->cause, finding->policy);
}
