/* Checks of workloads that run well today, and whose next pod is kept from nodes that it needs. */
#include "fix.h"
#include "respread/bitset.h"
#include "respread/sched_index.h"

bool check_soft_unusable_domain(const struct subject *subject, struct finding *finding)
{
    const struct spread *spread = subject->spread;
    if (spread_is_hard(spread) || spread->constraint.node_taints_policy == INCLUSION_HONOR ||
        !spread_counts_subject(subject))
        return false;
    const struct coverage *coverage = subject_coverage(subject, spread->topology, spread);
    const struct census *census = sched_census(subject->survey->sched, spread);
    EACH (node, coverage->barred) {
        int domain = spread->topology->domain_of[*node],
            skew = census->maximum - census->counts[domain];
        if (skew <= spread->constraint.max_skew)
            continue;
        finding->severity = FINDING_INFO;
        finding->cause =
            SAY(subject,
                "%s is %s, but its soft constraint on %s counts it. That makes a skew of %d, which "
                "no move can mend.",
                spread->topology->names.items[domain],
                subject_refused_by(subject, *node) == FILTER_TAINTS ? "tainted" : "cordoned",
                spread->topology->key, skew);
        finding->advice = "Leave out the nodes whose taints it does not tolerate.";
        finding->fix = fix_constraint(subject, "nodeTaintsPolicy", "Honor");
        return true;
    }
    return false;
}

bool check_no_node(const struct subject *subject, struct finding *finding)
{
    struct sched *sched = subject->survey->sched;
    const struct coverage *coverage =
        subject_coverage(subject, sched_topology(sched, LABEL_HOSTNAME), NULL);
    if (coverage->usable_domains || coverage->unlabelled.count || !subject->workload->ready ||
        subject->workload->ownerless)
        return false;
    const uint64_t *affine = sched_affine_nodes(sched, subject->next->pod->spec);
    bool selects = false;
    for (int node = 0; !selects && node < sched_node_count(sched); node++)
        selects = bitset_has(affine, node);
    finding->severity = FINDING_CRITICAL;
    finding->cause = SAY(
        subject, "Its pods run, but none could be replaced: %s.",
        selects ? "every node that it selects is cordoned, or has a taint that it does not tolerate"
                : "no node matches its nodeSelector and required node affinity");
    finding->advice = "Give it a node, or loosen what it asks for.";
    finding->fix = fix_explain(subject, subject->newest);
    return true;
}
