/* InterPodAffinity. Terminating pods count in all of it. */
#include "plugins.h"

static struct selection *incoming(struct sched *sched, const struct pod_info *info,
                                  const struct term *term)
{
    return selection_of_term(sched, info->shape->group->ns, term->written, true);
}

static bool matches_all_affinity(struct sched *sched, const struct pod_info *info,
                                 const struct group *group)
{
    EACH_POINTER (term, info->shape->terms)
        if (term->kind == TERM_AFFINITY && !selection_has(incoming(sched, info, term), group))
            return false;
    return true;
}

/* Sums, by the term's domains, the pods that match every one of the required affinity terms. */
static void sum_companions(struct sched *sched, const struct pod_info *info,
                           const struct term *term)
{
    struct selection *selection = incoming(sched, info, term);
    sums_clear(&sched->sums);
    if (info->pod->spec->affinity.count == 1) {
        sums_add_tally(&sched->sums, sched_tally(sched, selection), term->topology);
        return;
    }
    EACH_POINTER (group, selection->groups) {
        if (!matches_all_affinity(sched, info, group))
            continue;
        EACH_POINTER (pod, group->pods)
            if (pod->presence != PRESENCE_ABSENT)
                sums_add(&sched->sums, term->topology->domain_of[pod->node], 1);
    }
}

/* The first of a set of pods that want each other may go anywhere that has the keys. */
static bool is_first_of_its_kind(struct sched *sched, const struct pod_info *info)
{
    if (!matches_all_affinity(sched, info, info->shape->group))
        return false;
    EACH_POINTER (term, info->shape->terms) {
        if (term->kind != TERM_AFFINITY)
            continue;
        sum_companions(sched, info, term);
        if (sched->sums.touched.count)
            return false;
    }
    return true;
}

static void keep_clear_of(struct sched *sched, const struct tally *tally,
                          const struct topology *topology, struct nodes *nodes)
{
    const int *domain_of = topology->domain_of;
    sums_clear(&sched->sums);
    sums_add_tally(&sched->sums, tally, topology);
    if (sched->sums.touched.count)
        KEEP_IF(nodes, node, domain_of[node] < 0 || !sched->sums.of[domain_of[node]]);
}

static bool closes_domain(const struct term *term, const struct pod_info *bearer)
{
    return bearer->presence != PRESENCE_ABSENT && term->topology->domain_of[bearer->node] >= 0;
}

/* The scheduler skips the filter for a pod that has no required term and that no placed pod repels.
 * It decides that before it supposes any nominee to have come, whose terms then go unheeded. */
static bool is_skipped(const struct sched *sched, const struct pod_info *info)
{
    const struct group *group = info->shape->group;
    if (info->pod->spec->affinity.count || info->pod->spec->anti_affinity.count)
        return false;
    int repelling = 0;
    EACH_POINTER (selection, group->selections)
        EACH_POINTER (term, selection->terms)
            EACH (entry, term->bearers)
                if (term->kind == TERM_ANTI_AFFINITY && term->topology->domain_of[entry->node] >= 0)
                    repelling += entry->live + entry->terminating;
    EACH (position, sched->supposed) {
        const struct change *change = &sched->journal.items[*position];
        EACH_POINTER (term, change->info->shape->terms)
            if (term->kind == TERM_ANTI_AFFINITY && selection_has(term->selection, group))
                repelling -= closes_domain(term, change->info) - closes_domain(term, &change->was);
    }
    return repelling == 0;
}

struct verdict {
    const char *clause;
    const struct term *term; /* that dropped the last node, or NULL */
};

static struct verdict apply(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    bool first = info->pod->spec->affinity.count && is_first_of_its_kind(sched, info);
    EACH_POINTER (term, info->shape->terms) {
        const int *domain_of = term->topology->domain_of;
        if (term->kind == TERM_AFFINITY) {
            sum_companions(sched, info, term);
            KEEP_IF(nodes, node,
                    domain_of[node] >= 0 && (first || sched->sums.of[domain_of[node]]));
        } else if (term->kind == TERM_ANTI_AFFINITY) {
            keep_clear_of(sched, sched_tally(sched, incoming(sched, info, term)), term->topology,
                          nodes);
        }
        if (!nodes->count)
            return (struct verdict){term->kind == TERM_AFFINITY ? "fails pod affinity to"
                                                                : "fails pod anti-affinity to",
                                    term};
    }
    EACH_POINTER (selection, info->shape->group->selections) {
        EACH_POINTER (term, selection->terms) {
            if (term->kind == TERM_ANTI_AFFINITY)
                keep_clear_of(sched, &term->bearers, term->topology, nodes);
            if (!nodes->count)
                return (struct verdict){"fails another pod's anti-affinity to", term};
        }
    }
    return (struct verdict){0};
}

void pod_affinity_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    if (!sched->supposed.count || !is_skipped(sched, info))
        (void)apply(sched, info, nodes);
}

void pod_affinity_why(struct sched *sched, const struct pod_info *info, int node,
                      struct buffer *out)
{
    struct verdict verdict = apply(sched, info, &(struct nodes){&node, 1});
    if (!verdict.term)
        return;
    buffer_printf(out, "%s ", verdict.clause);
    selector_describe(verdict.term->written->selector, out);
    buffer_printf(out, " over %s", verdict.term->topology->key);
}

static int64_t weight_of(const struct term *term, int64_t required_weight)
{
    switch (term->kind) {
    case TERM_AFFINITY:
        return required_weight;
    case TERM_PREFERRED:
        return term->written->weight;
    case TERM_PREFERRED_ANTI:
        return -term->written->weight;
    case TERM_ANTI_AFFINITY:
        break;
    }
    return 0;
}

static bool credit(struct sched *sched, const struct tally *tally, const struct topology *topology,
                   int64_t weight, struct nodes nodes, int64_t *scores)
{
    sums_clear(&sched->sums);
    sums_add_tally(&sched->sums, tally, topology);
    for (size_t i = 0; sched->sums.touched.count && i < nodes.count; i++) {
        int domain = topology->domain_of[nodes.items[i]];
        scores[i] += domain < 0 ? 0 : weight * sched->sums.of[domain];
    }
    return sched->sums.touched.count > 0;
}

bool pod_affinity_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                        int64_t *scores)
{
    const struct scheduler_profile *profile = info->shape->profile;
    const struct pod_spec *spec = info->pod->spec;
    if (profile->ignore_preferred_terms_of_existing_pods && !spec->preferred_affinity.count &&
        !spec->preferred_anti_affinity.count)
        return false;

    bool any = false;
    EACH_POINTER (term, info->shape->terms)
        if (weight_of(term, 0))
            any |= credit(sched, sched_tally(sched, incoming(sched, info, term)), term->topology,
                          weight_of(term, 0), nodes, scores);
    EACH_POINTER (selection, info->shape->group->selections) {
        EACH_POINTER (term, selection->terms) {
            int64_t weight = weight_of(term, profile->hard_pod_affinity_weight);
            if (weight)
                any |= credit(sched, &term->bearers, term->topology, weight, nodes, scores);
        }
    }
    if (!any)
        return false;

    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    for (size_t i = 0; i < nodes.count; i++) {
        lowest = MIN(lowest, scores[i]);
        highest = MAX(highest, scores[i]);
    }
    for (size_t i = 0; i < nodes.count; i++)
        scores[i] = highest == lowest ? 0
                                      : (int64_t)(MAX_SCORE * ((double)(scores[i] - lowest) /
                                                               (double)(highest - lowest)));
    return true;
}
