/* The checks, and what they look at. A check is one function and one row of the table in checks.c.
 * It fills in the finding and gives true, or gives false for a workload that passes. */
#ifndef AUDIT_CHECKS_H
#define AUDIT_CHECKS_H

#include "respread/audit.h"
#include "respread/map.h"

/* What one outage does to a workload whose replacements lack room, or a fit node. */
struct casualty {
    const struct outage *outage;
    const struct impact *impact;
};
struct casualties VEC(struct casualty);

/* What the checks learn of the cluster as they go. */
struct survey {
    struct audit *audit;
    struct sched *sched;
    struct arena *arena; /* the audit's, for findings */
    struct arena scratch;
    struct map reaches;
    struct map coverages;
    struct map selections;
    struct map named_zones;
    struct map casualties;   /* by workload */
    struct map budget_names; /* that fixes have used */
    const struct preemptors *preemptors;
};

struct subject {
    struct survey *survey;
    const struct workload *workload;
    const struct pod_info *newest; /* of its pods */
    const struct pod_info *next;   /* the pod that its owner would make now */
    struct texts accepted;         /* the findings that it accepts */
    const struct spread *spread;   /* for a check of one constraint */
    ptrdiff_t place;               /* of that constraint in the spec of `next` */
};

typedef bool check_function(const struct subject *subject, struct finding *finding);

check_function check_selector_empty, check_selector_mismatch, check_selector_too_wide,
    check_match_label_keys;
check_function check_key_unknown, check_key_deprecated, check_key_partial, check_unusable_domain,
    check_min_domains, check_absent_zone;
check_function check_anti_affinity, check_single_node, check_single_zone, check_spread_not_met;
check_function check_soft_unusable_domain, check_no_node;
check_function check_spread_strands, check_majority;
check_function check_no_room, check_unfit_landing;
check_function check_not_placed, check_preempts_others;
check_function check_budget_blocks, check_several_budgets, check_preemptible;

/* Adds a finding for each manifest that would make pods, and was not placed. */
void check_skipped_manifests(struct audit *audit);

/* How the nodes that a pod may use, going by cordons, taints and node affinity, lie in a topology.
 * For a constraint, the domains are those that it counts. */
struct coverage {
    int usable_domains;
    struct VEC(int) barred;     /* a node of each domain that cordons or taints make unusable */
    struct VEC(int) unlabelled; /* usable nodes that are in no domain */
    int example;                /* a usable node that is in one, or NO_NODE */
};

/* `spread` may be NULL. Takes a census. */
NEVER_NULL const struct coverage *subject_coverage(const struct subject *subject,
                                                   const struct topology *topology,
                                                   const struct spread *spread);
/* The first of a cordon, a taint and node affinity that keeps the workload off the node. */
enum filter subject_refused_by(const struct subject *subject, int node);

/* Whether a term of its anti-affinity matches the workload's own pods. */
bool subject_repels_itself(const struct subject *subject, const struct pod_term *term);
/* Whether one of the terms does, and has that key. */
bool subject_keeps_apart(const struct subject *subject, struct pod_terms terms, const char *key);
/* The last of its live pods in a domain, or NULL. */
struct pod_info *subject_pod_in(const struct subject *subject, const struct topology *topology,
                                int domain);

static inline bool spread_is_hard(const struct spread *spread)
{
    return spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
}

/* Whether the constraint counts the workload's own pods, without which it does nothing. */
static inline bool spread_counts_subject(const struct subject *subject)
{
    const struct selector *selector = subject->spread->constraint.selector;
    return selector && !selector_is_empty(selector) &&
           selector_matches(selector, subject->next->pod->meta.labels);
}

/* Text that lasts as long as the audit. */
#define SAY(subject, ...) arena_printf((subject)->survey->arena, __VA_ARGS__)

#endif
