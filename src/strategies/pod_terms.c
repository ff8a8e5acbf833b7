/* RemovePodsViolatingInterPodAntiAffinity, and respread's cures for the other three kinds of pod
 * affinity term. They differ only in which terms they look at.
 *
 * An anti-affinity term's measure is the number of pairs of a bearer and a rival in one domain; an
 * affinity term's is the number of bearers that have no companion in theirs. Preferred terms count
 * their weight for each. Only live pods count, and no pod is its own rival or companion. */
#include <stdlib.h>

#include "rules.h"

struct state {
    /* The live pods of the term last counted, by domain */
    int *bearers;
    int *matches;
    int match_total;
    struct VEC(int) touched;
};

static bool is_anti(const struct term *term)
{
    return term->kind == TERM_ANTI_AFFINITY || term->kind == TERM_PREFERRED_ANTI;
}

static enum rank rank_of(const struct term *term)
{
    return term->kind == TERM_AFFINITY || term->kind == TERM_ANTI_AFFINITY ? RANK_REQUIRED
                                                                           : RANK_PREFERRED;
}

static bool is_ours(const struct rule *rule, const struct term *term)
{
    static const enum strategy_id strategies[] = {
        [TERM_AFFINITY] = STRATEGY_POD_AFFINITY,
        [TERM_ANTI_AFFINITY] = STRATEGY_ANTI_AFFINITY,
        [TERM_PREFERRED] = STRATEGY_PREFERRED_POD_AFFINITY,
        [TERM_PREFERRED_ANTI] = STRATEGY_PREFERRED_POD_AFFINITY};
    return strategies[term->kind] == rule->config->id;
}

static bool is_enabled(const struct rule *rule, const struct term *term)
{
    return checkups_is_borne(rule->checkups, (struct rule_subject){rule, term});
}

static bool has_term(const struct terms *terms, const struct term *term)
{
    EACH_POINTER (each, *terms)
        if (each == term)
            return true;
    return false;
}

static void add_to_domain(struct rule *rule, int *counts, int domain, int pods)
{
    struct state *state = rule->state;
    if (domain < 0 || !pods)
        return;
    if (!state->bearers[domain] && !state->matches[domain])
        VEC_PUSH(rule->arena, &state->touched, domain);
    counts[domain] += pods;
}

static const struct state *count_term(struct rule *rule, const struct term *term)
{
    struct state *state = rule->state;
    EACH (domain, state->touched)
        state->bearers[*domain] = state->matches[*domain] = 0;
    state->touched.count = 0;
    state->match_total = 0;
    const struct tally *matches = sched_tally(rule->sched, term->selection);
    EACH (entry, *matches) {
        add_to_domain(rule, state->matches, term->topology->domain_of[entry->node], entry->live);
        state->match_total += entry->live;
    }
    EACH (entry, term->bearers)
        add_to_domain(rule, state->bearers, term->topology->domain_of[entry->node], entry->live);
    return state;
}

/* For a bearer on the node. The only pod of a set that wants to be together breaks nothing. */
static bool is_broken_at(const struct state *counts, const struct term *term, int node)
{
    int domain = term->topology->domain_of[node];
    int others = domain < 0 ? 0 : counts->matches[domain] - term->matches_bearers;
    return is_anti(term) ? others > 0
                         : others == 0 && !(term->matches_bearers && counts->match_total == 1);
}

/* Whether the rival's own term is broken by `bearer` in turn, so that its going would do as well.
 */
static bool is_mutual(const struct rule *rule, const struct pod_info *rival,
                      const struct pod_info *bearer)
{
    struct terms against = {0};
    bool mutual = false;
    sched_terms_matching(bearer, &against);
    EACH_POINTER (term, against) {
        const int *domain_of = term->topology->domain_of;
        mutual |= is_anti(term) && is_enabled(rule, term) && has_term(sched_terms(rival), term) &&
                  domain_of[rival->node] >= 0 && domain_of[rival->node] == domain_of[bearer->node];
    }
    free(against.items);
    return mutual;
}

/* Keeps the bearers that have a rival which the rule's filters admit, and which is not lost with
 * its node. Adds the mutual rivals. */
static void match_rivals(struct rule *rule, const struct term *term,
                         const struct pod_infos *bearers, struct pod_infos *out)
{
    struct pod_infos rivals = {0};
    const int *domain_of = term->topology->domain_of;
    size_t domains = term->topology->names.count;
    int *admitted = memory_alloc(domains, sizeof *admitted);
    const struct pod_info **bearer_in = memory_alloc(domains, sizeof *bearer_in);
    EACH_POINTER (bearer, *bearers)
        bearer_in[domain_of[bearer->node]] = bearer;

    sched_selected(term->selection, &rivals);
    EACH_POINTER (rival, rivals) {
        int domain = domain_of[rival->node];
        if (domain < 0 || !bearer_in[domain] || !rule_admits(rule, rival) ||
            rule_finds_lost(rule, rival->node))
            continue;
        admitted[domain]++;
        if (!has_term(sched_terms(rival), term) && rule_sees(rule, rival) &&
            is_mutual(rule, rival, bearer_in[domain]))
            VEC_PUSH(NULL, out, rival);
    }
    EACH_POINTER (bearer, *bearers)
        if (admitted[domain_of[bearer->node]] > term->matches_bearers)
            VEC_PUSH(NULL, out, bearer);
    free(rivals.items);
    free(admitted);
    free(bearer_in);
}

/* `out` grows on the heap. */
static void find_broken(struct rule *rule, const struct workload *workload, const struct term *term,
                        struct pod_infos *out)
{
    const struct state *counts = count_term(rule, term);
    EACH_POINTER (pod, workload->pods)
        if (rule_sees(rule, pod) && is_broken_at(counts, term, pod->node) &&
            has_term(sched_terms(pod), term) && rule_covers(rule, pod))
            VEC_PUSH(NULL, out, pod);
}

static void offenders(const struct problem *problem, struct pod_infos *out)
{
    const struct term *term = problem->subject;
    struct pod_infos broken = {0};
    find_broken(problem->rule, problem->workload, term, is_anti(term) ? &broken : out);
    if (broken.count)
        match_rivals(problem->rule, term, &broken, out);
    free(broken.items);
}

static void report(struct rule *rule, struct workload *workload, struct term *term)
{
    static const char *const names[] = {"pod affinity", "pod anti-affinity",
                                        "preferred pod affinity", "preferred pod anti-affinity"};
    struct problem problem = {
        .rule = rule, .rank = rank_of(term), .workload = workload, .subject = term};
    struct pod_infos pods = {0};
    find_broken(rule, workload, term, &pods);
    size_t count = pods.count;
    pods.count = 0;
    if (count)
        offenders(&problem, &pods);
    free(pods.items);
    if (!count)
        return;

    struct buffer title = {0};
    buffer_printf(&title, "%s to ", names[term->kind]);
    selector_describe(term->written->selector, &title);
    buffer_printf(&title, " over %s", term->topology->key);
    problem.title = buffer_finish(&title, rule->arena);
    problem.detail =
        arena_printf(rule->arena, "%zu pod%s %s such a pod in the same domain%s", count,
                     count == 1 ? " is" : "s are", is_anti(term) ? "beside" : "without",
                     pods.count ? ""
                                : ", but that pod's node is not Ready, or the strategy's "
                                  "namespaces or labelSelector leave it out");
    rule_report(rule, problem);
}

static void find(struct rule *rule)
{
    struct state *state = rule->state = ARENA_NEW(rule->arena, struct state);
    state->bearers = ARENA_ARRAY(rule->arena, int, (size_t)sched_node_count(rule->sched));
    state->matches = ARENA_ARRAY(rule->arena, int, (size_t)sched_node_count(rule->sched));
    EACH_POINTER (workload, rule->checkups->due) {
        const struct shape *last = NULL;
        EACH_POINTER (pod, workload->pods) {
            if (pod->presence != PRESENCE_LIVE || pod->shape == last)
                continue;
            last = pod->shape;
            EACH_POINTER (term, *sched_terms(pod))
                if (is_ours(rule, term) && rule_covers(rule, pod) &&
                    checkups_note_bearer(rule->checkups, workload,
                                         (struct rule_subject){rule, term}, term->selection))
                    report(rule, workload, term);
        }
    }
}

/* What a pod adds to a domain that, without it, has so many bearers and matches. */
static int cost_in_domain(const struct term *term, bool bears, bool matches, int bearers,
                          int matched)
{
    if (is_anti(term))
        return bears * matched + matches * bearers;
    int lonely = matched == term->matches_bearers ? bearers : 0;
    return (bears && !matched) - matches * lonely;
}

static void price_term(struct rule *rule, const struct term *term, bool matches,
                       const struct quote *quote)
{
    const struct state *counts = rule->state;
    int64_t *costs = quote->costs[rank_of(term)], weight = MAX(1, term->written->weight);
    if (!costs || !is_enabled(rule, term))
        return;
    bool bears = has_term(sched_terms(quote->pod), term);
    count_term(rule, term);
    for (size_t i = 0; i < quote->nodes.count; i++) {
        int domain = term->topology->domain_of[quote->nodes.items[i]];
        costs[i] +=
            weight * (domain < 0
                          ? bears && !is_anti(term)
                          : cost_in_domain(term, bears, matches,
                                           counts->bearers[domain] - (quote->present && bears),
                                           counts->matches[domain] - (quote->present && matches)));
    }
}

static void price(struct rule *rule, const struct quote *quote)
{
    struct terms matching = {0};
    sched_terms_matching(quote->pod, &matching);
    EACH_POINTER (term, matching)
        price_term(rule, term, true, quote);
    EACH_POINTER (term, *sched_terms(quote->pod))
        if (!has_term(&matching, term))
            price_term(rule, term, false, quote);
    free(matching.items);
}

static void forget_domain(struct rule *rule, const struct term *term, int node, uint64_t *known)
{
    if (!is_enabled(rule, term))
        return;
    const int *domain_of = term->topology->domain_of;
    const struct tally *tallies[] = {&term->bearers, sched_tally(rule->sched, term->selection)};
    for (size_t i = 0; i < COUNT_OF(tallies); i++)
        EACH (entry, *tallies[i])
            if (domain_of[entry->node] == domain_of[node])
                bitset_remove(known, entry->node);
}

static void forget_prices(struct rule *rule, const struct node_changes *changes,
                          const struct selection *apart, uint64_t *known)
{
    (void)apart;
    struct terms terms = {0};
    EACH (change, *changes) {
        if (!change->live)
            continue;
        terms.count = 0;
        sched_terms_matching(change->pod, &terms);
        EACH_POINTER (term, *sched_terms(change->pod))
            VEC_PUSH(NULL, &terms, term);
        EACH_POINTER (term, terms)
            forget_domain(rule, term, change->node, known);
    }
    free(terms.items);
}

const struct strategy pod_terms_strategy = {
    .find = find, .offenders = offenders, .price = price, .forget_prices = forget_prices};
