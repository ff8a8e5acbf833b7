#include "checks.h"

#include "cure.h"
#include "findings.h"
#include "fix.h"
#include "respread/bitset.h"
#include "respread/manifests.h"
#include "respread/spelling.h"

#define SCHEDULER_UNKNOWN "scheduler-unknown"

enum scope {
    EACH_CONSTRAINT, /* that the workload declares */
    EACH_WORKLOAD,
    EACH_SERVICE, /* no Job and no DaemonSet */
};

/* What a finding rests on. */
enum basis {
    FACTS,
    SCHEDULER, /* what kube-scheduler would do with the workload's next pod */
};

static const struct check {
    const char *name;
    enum scope scope;
    enum basis basis;
    check_function *run;
} checks[] = {
    {"selector-empty", EACH_CONSTRAINT, FACTS, check_selector_empty},
    {"selector-mismatch", EACH_CONSTRAINT, FACTS, check_selector_mismatch},
    {"selector-too-wide", EACH_CONSTRAINT, FACTS, check_selector_too_wide},
    {"topology-key-unknown", EACH_CONSTRAINT, SCHEDULER, check_key_unknown},
    {"topology-key-deprecated", EACH_CONSTRAINT, FACTS, check_key_deprecated},
    {"topology-key-partial", EACH_CONSTRAINT, SCHEDULER, check_key_partial},
    {"unusable-domain-counted", EACH_CONSTRAINT, SCHEDULER, check_unusable_domain},
    {"unusable-domain-counted", EACH_CONSTRAINT, SCHEDULER, check_soft_unusable_domain},
    {"spread-strands-replacements", EACH_CONSTRAINT, SCHEDULER, check_spread_strands},
    {"min-domains-unmet", EACH_CONSTRAINT, SCHEDULER, check_min_domains},
    {"match-label-keys-missing", EACH_CONSTRAINT, FACTS, check_match_label_keys},
    {"zone-without-nodes", EACH_CONSTRAINT, SCHEDULER, check_absent_zone},
    {"anti-affinity-caps-replicas", EACH_SERVICE, SCHEDULER, check_anti_affinity},
    {"no-node-for-replacement", EACH_SERVICE, SCHEDULER, check_no_node},
    {"single-node", EACH_SERVICE, FACTS, check_single_node},
    {"single-zone", EACH_SERVICE, FACTS, check_single_zone},
    {"spread-not-met", EACH_SERVICE, FACTS, check_spread_not_met},
    {"majority-in-one-zone", EACH_SERVICE, FACTS, check_majority},
    {"no-room-after-outage", EACH_WORKLOAD, SCHEDULER, check_no_room},
    {"unfit-node-after-outage", EACH_WORKLOAD, SCHEDULER, check_unfit_landing},
    {"replicas-not-placed", EACH_WORKLOAD, SCHEDULER, check_not_placed},
    {"preempts-others", EACH_WORKLOAD, SCHEDULER, check_preempts_others},
    {"budget-blocks-eviction", EACH_WORKLOAD, FACTS, check_budget_blocks},
    {"several-budgets", EACH_WORKLOAD, FACTS, check_several_budgets},
    {"preemptible-without-budget", EACH_SERVICE, FACTS, check_preemptible},
};

enum filter subject_refused_by(const struct subject *subject, int node)
{
    unsigned asked = 1U << FILTER_UNSCHEDULABLE | 1U << FILTER_TAINTS | 1U << FILTER_NODE_AFFINITY;
    return sched_check(subject->survey->sched, subject->next, node, ~asked);
}

bool subject_repels_itself(const struct subject *subject, const struct pod_term *term)
{
    const struct meta *meta = &subject->next->pod->meta;
    const struct namespace_object *namespace =
        store_find(sched_store(subject->survey->sched), KIND_NAMESPACE, "", meta->namespace);
    bool covered = (!term->namespaces.count && !term->namespace_selector) ||
                   texts_have(term->namespaces, meta->namespace) ||
                   selector_matches(term->namespace_selector,
                                    namespace ? namespace->meta.labels : (struct labels){0});
    return covered && selector_matches(term->selector, meta->labels);
}

bool subject_keeps_apart(const struct subject *subject, struct pod_terms terms, const char *key)
{
    EACH (term, terms)
        if (text_eq(term->topology_key, key) && subject_repels_itself(subject, term))
            return true;
    return false;
}

struct pod_info *subject_pod_in(const struct subject *subject, const struct topology *topology,
                                int domain)
{
    struct pod_info *found = NULL;
    EACH_POINTER (pod, subject->workload->pods)
        if (pod->presence == PRESENCE_LIVE && topology->domain_of[pod->node] == domain)
            found = pod;
    return found;
}

/* The nodes that the workload may use. Specs are interned, so most workloads share one answer. */
static const uint64_t *reach_of(const struct subject *subject)
{
    struct survey *survey = subject->survey;
    const struct pod_spec *spec = subject->next->pod->spec;
    void **slot =
        map_slot(&survey->reaches, MAP_KEY(spec->node_selector.items, spec->node_affinity,
                                           spec->tolerations.items, spec->scheduler_name));
    if (!*slot) {
        int node_count = sched_node_count(survey->sched);
        uint64_t *reach = *slot = bitset_new(&survey->scratch, (size_t)node_count + 1);
        for (int node = 0; node < node_count; node++)
            if (subject_refused_by(subject, node) == FILTER_NONE)
                bitset_add(reach, node);
    }
    return *slot;
}

const struct coverage *subject_coverage(const struct subject *subject,
                                        const struct topology *topology,
                                        const struct spread *spread)
{
    struct survey *survey = subject->survey;
    const uint64_t *reach = reach_of(subject);
    void **slot =
        map_slot(&survey->coverages, MAP_KEY(reach, topology, spread ? spread->eligibility : NULL));
    if (*slot)
        return *slot;
    const struct census *census = spread ? sched_census(survey->sched, spread) : NULL;
    struct coverage *coverage = *slot = ARENA_NEW(&survey->scratch, struct coverage);
    uint64_t *seen = bitset_new(&survey->scratch, topology->names.count + 1);
    coverage->example = NO_NODE;
    int node_count = sched_node_count(survey->sched);
    for (int node = 0; node < node_count; node++) {
        if (!bitset_has(reach, node))
            continue;
        if (topology->domain_of[node] < 0) {
            VEC_PUSH(&survey->scratch, &coverage->unlabelled, node);
        } else if (!census || bitset_has(census->nodes, node)) {
            coverage->usable_domains += !bitset_has(seen, topology->domain_of[node]);
            bitset_add(seen, topology->domain_of[node]);
            coverage->example = node;
        }
    }
    for (int node = 0; census && node < node_count; node++) {
        if (bitset_has(census->nodes, node) && !bitset_has(seen, topology->domain_of[node]) &&
            subject_refused_by(subject, node) != FILTER_NODE_AFFINITY) {
            bitset_add(seen, topology->domain_of[node]);
            VEC_PUSH(&survey->scratch, &coverage->barred, node);
        }
    }
    return coverage;
}

/* Takes the place of a finding that holds only for kube-scheduler. */
static struct finding cannot_judge(const struct subject *subject, const struct finding *finding)
{
    return (struct finding){
        .check = SCHEDULER_UNKNOWN,
        .severity = FINDING_INFO,
        .workload = subject->workload,
        .cause = SAY(subject,
                     "Its scheduler, %s, has no profile, so the audit cannot judge where its pods "
                     "may go. Under the default scheduler it would have the finding %s.",
                     subject->newest->pod->spec->scheduler_name, finding->check),
        .advice = "If that is a kube-scheduler, give the audit its configuration.",
        .fix = "respread audit --scheduler-config FILE",
    };
}

static void run_check(const struct check *check, const struct subject *subject)
{
    struct finding finding = {
        .check = check->name, .severity = FINDING_WARNING, .workload = subject->workload};
    if (!check->run(subject, &finding))
        return;
    if (check->basis == SCHEDULER && !sched_profile(subject->newest))
        finding = cannot_judge(subject, &finding);
    findings_add(subject->survey->audit, finding, subject->accepted);
}

static void note_unknown_names(const struct subject *subject)
{
    struct audit *audit = subject->survey->audit;
    EACH (name, subject->accepted) {
        struct spelling spelling = {.typed = *name};
        spelling_offer(&spelling, SCHEDULER_UNKNOWN);
        spelling_offer(&spelling, FINDING_NOT_SIMULATED);
        for (size_t i = 0; i < COUNT_OF(checks); i++)
            spelling_offer(&spelling, checks[i].name);
        if (!text_eq(spelling.meant, *name))
            VEC_PUSH(&audit->arena, &audit->notes,
                     SAY(subject, "%s of %s in %s has \"%s\", which is no finding%s%s%s",
                         ANNOTATION_AUDIT_IGNORE, subject->workload->title,
                         subject->workload->namespace, *name,
                         spelling.meant ? "; did you mean " : "",
                         spelling.meant ? spelling.meant : "", spelling.meant ? "?" : ""));
    }
}

/* Times are in whole seconds, so an old and a new revision's pods may tie. */
static bool is_newer(const struct pod_info *a, const struct pod_info *b)
{
    const struct owner *deployment = a->workload->deployment, *owner = sched_owner(a);
    if (a->pod->meta.created_ms != b->pod->meta.created_ms)
        return a->pod->meta.created_ms > b->pod->meta.created_ms;
    return deployment && owner && owner != sched_owner(b) &&
           owner->template_spec == deployment->template_spec;
}

static const struct pod_info *newest_pod(const struct workload *workload)
{
    const struct pod_info *newest = NULL;
    EACH_POINTER (info, workload->pods)
        if (sched_is_active(info) && (!newest || is_newer(info, newest)))
            newest = info;
    return newest;
}

static void check_workload(struct survey *survey, const struct workload *workload)
{
    struct subject subject = {.survey = survey, .workload = workload};
    subject.newest = newest_pod(workload);
    if (!subject.newest)
        return;
    subject.next = sched_replacement(survey->sched, subject.newest);
    subject.accepted = findings_accepted_for(subject.newest, &survey->scratch);
    note_unknown_names(&subject);
    const struct spreads *spreads = sched_spreads(survey->sched, subject.next);
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (check->scope == EACH_WORKLOAD ||
            (check->scope == EACH_SERVICE && sched_is_service(subject.newest)))
            run_check(check, &subject);
        if (check->scope != EACH_CONSTRAINT || pod_belongs_to_node(subject.newest->pod))
            continue;
        EACH (spread, *spreads) {
            subject.spread = *spread;
            subject.place = spread - spreads->items;
            if (subject.spread->origin == SPREAD_DECLARED)
                run_check(check, &subject);
        }
        subject.spread = NULL;
    }
}

static void index_casualties(struct survey *survey)
{
    EACH (outage, survey->audit->outages) {
        EACH_POINTER (impact, outage->impacts) {
            if (!impact->lacking_room && !impact->unfit.count)
                continue;
            void **slot = map_slot(&survey->casualties, MAP_KEY(impact->workload));
            struct casualties *own = *slot =
                *slot ? *slot : ARENA_NEW(&survey->scratch, struct casualties);
            VEC_PUSH(&survey->scratch, own, (struct casualty){outage, impact});
        }
    }
}

void audit_constraints(struct audit *audit)
{
    struct survey survey = {.audit = audit, .sched = audit->sched, .arena = &audit->arena};
    survey.reaches = survey.coverages = survey.selections = survey.named_zones = survey.casualties =
        survey.budget_names = (struct map){.arena = &survey.scratch};
    index_casualties(&survey);
    const struct workloads *workloads = sched_workloads(audit->sched);
    EACH_POINTER (workload, *workloads)
        if (audit_covers(audit, workload))
            check_workload(&survey, workload);
    if (audit->proposal)
        check_skipped_manifests(audit);
    cure_answer_all(audit);
    findings_sort(audit);
    arena_free(&survey.scratch);
}
