/* Checks of what applying the manifests would do at once. */
#include "findings.h"
#include "fix.h"
#include "proposal.h"
#include "respread/acceptance.h"

bool check_not_placed(const struct subject *subject, struct finding *finding)
{
    const struct simulated_workload *placed =
        proposal_placed(subject->survey->audit, subject->workload);
    if (!placed || (!placed->fates[FATE_PENDING] && !placed->unfit))
        return false;
    const struct placement *first = placed->placements.items;
    while (first->fate != FATE_PENDING && !first->unfit)
        first++;
    finding->severity = FINDING_CRITICAL;
    finding->cause =
        SAY(subject, "%zu of its %zu replicas would not start (%s).",
            placed->fates[FATE_PENDING] + placed->fates[FATE_NOT_CREATED] + placed->unfit,
            placed->placements.count,
            first->unfit ? first->unfit : clauses_join(first->reasons, &subject->survey->scratch));
    finding->advice = "See what would open a node to them.";
    finding->fix = fix_explain(subject, subject->newest);
    return true;
}

bool check_preempts_others(const struct subject *subject, struct finding *finding)
{
    const struct simulated_workload *placed =
        proposal_placed(subject->survey->audit, subject->workload);
    if (!placed || !placed->fates[FATE_PREEMPTS])
        return false;
    struct arena *scratch = &subject->survey->scratch;
    struct names victims = {0};
    EACH (placement, placed->placements)
        EACH_POINTER (victim, placement->victims)
            VEC_PUSH(scratch, &victims,
                     arena_printf(scratch, "%s/%s", victim->meta.namespace, victim->meta.name));
    finding->cause = SAY(subject, "It fits only once the scheduler has preempted %s.",
                         names_brief(victims, "and", scratch));
    finding->advice = "Add a node first, or request less.";
    finding->fix = fix_explain(subject, subject->newest);
    return true;
}

void check_skipped_manifests(struct audit *audit)
{
    struct arena *arena = &audit->arena;
    EACH (skipped, audit->proposal->manifests.skipped) {
        struct workload *workload = ARENA_NEW(arena, struct workload);
        *workload = (struct workload){.namespace = skipped->namespace, .title = skipped->title};
        findings_add(
            audit,
            (struct finding){
                FINDING_NOT_SIMULATED, FINDING_WARNING, workload,
                .cause = "It would make pods, which respread does not place. Nothing here says "
                         "that they fit, or that they leave room for the others.",
                .advice = "Check it some other way, and then accept this finding.",
                .fix = "# In its manifest, under metadata/annotations:\n" ANNOTATION_AUDIT_IGNORE
                       ": " FINDING_NOT_SIMULATED},
            acceptance_names(skipped->accepted, arena));
    }
}
