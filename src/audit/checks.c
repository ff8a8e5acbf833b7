#include "checks.h"

#include "order.h"
#include "respread/bitset.h"

enum scope {
    EACH_CONSTRAINT, /* that the workload declares */
    EACH_WORKLOAD,
    EACH_SERVICE, /* no Job and no DaemonSet */
};

static const struct check {
    const char *name;
    enum scope scope;
    check_function *run;
} checks[] = {
    {"selector-empty", EACH_CONSTRAINT, check_selector_empty},
    {"selector-mismatch", EACH_CONSTRAINT, check_selector_mismatch},
    {"selector-too-wide", EACH_CONSTRAINT, check_selector_too_wide},
    {"topology-key-unknown", EACH_CONSTRAINT, check_key_unknown},
    {"topology-key-deprecated", EACH_CONSTRAINT, check_key_deprecated},
    {"topology-key-partial", EACH_CONSTRAINT, check_key_partial},
    {"unusable-domain-counted", EACH_CONSTRAINT, check_unusable_domain},
    {"unusable-domain-counted", EACH_CONSTRAINT, check_soft_unusable_domain},
    {"spread-strands-replacements", EACH_CONSTRAINT, check_spread_strands},
    {"min-domains-unmet", EACH_CONSTRAINT, check_min_domains},
    {"match-label-keys-missing", EACH_CONSTRAINT, check_match_label_keys},
    {"zone-without-nodes", EACH_CONSTRAINT, check_absent_zone},
    {"anti-affinity-caps-replicas", EACH_SERVICE, check_anti_affinity},
    {"no-node-for-replacement", EACH_SERVICE, check_no_node},
    {"single-node", EACH_SERVICE, check_single_node},
    {"single-zone", EACH_SERVICE, check_single_zone},
    {"spread-not-met", EACH_SERVICE, check_spread_not_met},
    {"majority-in-one-zone", EACH_SERVICE, check_majority},
    {"budget-blocks-eviction", EACH_WORKLOAD, check_budget_blocks},
    {"several-budgets", EACH_WORKLOAD, check_several_budgets},
    {"preemptible-without-budget", EACH_SERVICE, check_preemptible},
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

const struct topology *subject_zones(const struct subject *subject)
{
    const struct topology *topology = subject->survey->audit->topology;
    return text_eq(topology->key, LABEL_HOSTNAME)
               ? sched_topology(subject->survey->sched, LABEL_ZONE)
               : topology;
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

static void run_check(const struct check *check, const struct subject *subject)
{
    struct audit *audit = subject->survey->audit;
    struct finding finding = {
        .check = check->name, .severity = FINDING_WARNING, .workload = subject->workload};
    if (check->run(subject, &finding)) {
        VEC_PUSH(&audit->arena, &audit->findings, finding);
        audit->severities[finding.severity]++;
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

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    int order = descending(a->severity, b->severity);
    order = order ? order : text_compare(a->check, b->check);
    order = order ? order : compare_workloads(a->workload, b->workload);
    return order ? order : text_compare(a->cause, b->cause);
}

void audit_constraints(struct audit *audit)
{
    struct survey survey = {.audit = audit, .sched = audit->sched, .arena = &audit->arena};
    survey.reaches = survey.coverages = survey.selections = survey.named_zones =
        survey.budget_names = (struct map){.arena = &survey.scratch};
    const struct workloads *workloads = sched_workloads(audit->sched);
    EACH_POINTER (workload, *workloads)
        if (audit_covers(audit, workload))
            check_workload(&survey, workload);
    VEC_SORT(&audit->findings, compare_findings);
    arena_free(&survey.scratch);
}
