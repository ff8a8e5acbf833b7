/* Checks of where a workload's replicas are, and of how many can be placed at all. */
#include <inttypes.h>

#include "cure.h"
#include "fix.h"
#include "proposal.h"

#define ANTI_AFFINITY "spec/affinity/podAntiAffinity/"

static const char *soften(const struct subject *subject, const struct pod_term *term)
{
    struct patch patch = patch_begin(subject);
    const struct pod_spec *spec = subject->next->pod->spec;
    if (patch.template && patch.template->anti_affinity.count != spec->anti_affinity.count)
        patch.template = NULL;
    const char *label, *selector = fix_own_selector(subject, NULL, &label);
    patch_set(&patch,
              SAY(subject, ANTI_AFFINITY "requiredDuringSchedulingIgnoredDuringExecution/%td",
                  term - spec->anti_affinity.items),
              NULL);
    patch_append(&patch, ANTI_AFFINITY "preferredDuringSchedulingIgnoredDuringExecution",
                 patch.template && patch.template->preferred_anti_affinity.count,
                 SAY(subject,
                     "weight: 100\npodAffinityTerm:\n  topologyKey: %s\n  labelSelector:\n%s",
                     fix_scalar(subject, term->topology_key), fix_indent(subject, selector, 4)));
    patch_label(&patch, label);
    return patch_finish(&patch);
}

bool check_anti_affinity(const struct subject *subject, struct finding *finding)
{
    int64_t desired = subject->workload->desired;
    EACH (term, subject->next->pod->spec->anti_affinity) {
        if (!subject_repels_itself(subject, term))
            continue;
        const struct coverage *coverage = subject_coverage(
            subject, sched_topology(subject->survey->sched, term->topology_key), NULL);
        /* A node without the key takes any number. */
        if (coverage->unlabelled.count || !coverage->usable_domains ||
            desired <= coverage->usable_domains)
            continue;
        finding->severity = FINDING_CRITICAL;
        finding->cause = SAY(subject,
                             "Its required anti-affinity allows one replica for each %s. That "
                             "makes %d, and it wants %" PRId64 ".",
                             term->topology_key, coverage->usable_domains, desired);
        finding->advice =
            subject->workload->deployment
                ? "Prefer it, in place of requiring it. The old pods repel the new ones, so "
                  "a rolling update can stall: use Recreate this once."
                : "Prefer it, in place of requiring it.";
        finding->fix = soften(subject, term);
        return true;
    }
    return false;
}

/* What the workload has to say about a topology; the later, the more it says. */
enum stance {
    STANCE_NONE,
    STANCE_WISH,    /* preferred anti-affinity, or a default constraint that is met */
    STANCE_ALLOWED, /* its own constraint is met */
    STANCE_BROKEN,  /* a constraint or required anti-affinity is not */
};

/* Replicas that all share a domain, in a cluster that has others. */
struct huddle {
    const struct topology *topology;
    const char *domain; /* NULL if they do not */
    int index;          /* of that domain */
    size_t replicas;
    enum stance stance;
    struct subject allowing; /* looking at the constraint that allows it, the soft one of two */
};

static void find_stance(const struct subject *subject, struct huddle *huddle)
{
    const struct pod_spec *spec = subject->next->pod->spec;
    if (subject_keeps_apart(subject, spec->anti_affinity, huddle->topology->key))
        huddle->stance = STANCE_BROKEN;
    else if (subject_keeps_apart(subject, spec->preferred_anti_affinity, huddle->topology->key))
        huddle->stance = STANCE_WISH;
    const struct spreads *spreads = sched_spreads(subject->survey->sched, subject->next);
    EACH (each, *spreads) {
        const struct spread *spread = *each;
        if (spread->origin == SPREAD_BUILT_IN || spread->topology != huddle->topology)
            continue;
        const struct census *census = sched_census(subject->survey->sched, spread);
        bool broken = sched_spread_counts(spread, subject->next) &&
                      census->maximum - census->minimum > spread->constraint.max_skew;
        enum stance stance = broken                              ? STANCE_BROKEN
                             : spread->origin == SPREAD_DECLARED ? STANCE_ALLOWED
                                                                 : STANCE_WISH;
        huddle->stance = MAX(huddle->stance, stance);
        if (stance == STANCE_ALLOWED && (!huddle->allowing.spread || !spread_is_hard(spread))) {
            huddle->allowing = *subject;
            huddle->allowing.spread = spread;
            huddle->allowing.place = each - spreads->items;
        }
    }
}

static struct huddle find_huddle(const struct subject *subject, const struct topology *topology)
{
    struct huddle huddle = {.topology = topology};
    int shared = -1;
    EACH_POINTER (info, subject->workload->pods) {
        if (info->presence != PRESENCE_LIVE || info->node == NO_NODE)
            continue;
        int domain = topology->domain_of[info->node];
        if (domain < 0 || (huddle.replicas++ && domain != shared))
            return huddle;
        shared = domain;
    }
    if (huddle.replicas > 1 && topology->names.count > 1) {
        huddle.domain = topology->names.items[shared];
        huddle.index = shared;
        find_stance(subject, &huddle);
    }
    return huddle;
}

static struct huddle node_huddle(const struct subject *subject)
{
    return find_huddle(subject, sched_topology(subject->survey->sched, LABEL_HOSTNAME));
}

static struct huddle zone_huddle(const struct subject *subject)
{
    return find_huddle(subject, subject->survey->audit->zones);
}

static bool is_unruled(struct huddle huddle)
{
    return huddle.domain && huddle.stance == STANCE_NONE;
}

/* For the huddles of one stance. Soft, since that can never leave a pod Pending. */
static const char *add_constraints(const struct subject *subject, enum stance stance)
{
    struct patch patch = patch_begin(subject);
    const char *label, *selector = fix_own_selector(subject, NULL, &label);
    const struct huddle huddles[] = {zone_huddle(subject), node_huddle(subject)};
    bool appends = patch.template && patch.template->spread.count;
    struct buffer list = {0};
    for (size_t i = 0; i < COUNT_OF(huddles); i++) {
        /* A new list replaces that of the workload's other finding, so it serves both. */
        if (!huddles[i].domain ||
            (appends ? huddles[i].stance != stance : huddles[i].stance > STANCE_WISH))
            continue;
        const char *item = fix_soft_constraint(subject, huddles[i].topology->key, selector);
        if (appends)
            patch_append(&patch, "spec/topologySpreadConstraints", true, item);
        else
            buffer_printf(&list, "- %s", fix_indent(subject, item, 2) + 2);
    }
    if (list.length)
        patch_set(&patch, "spec/topologySpreadConstraints", buffer_text(&list));
    buffer_free(&list);
    patch_label(&patch, label);
    return patch_finish(&patch);
}

static bool is_confined(const struct subject *subject, struct huddle huddle)
{
    return subject_coverage(subject, huddle.topology, NULL)->usable_domains < 2;
}

/* A workload that runs confined may be meant to. One that is about to be is worth stopping for. */
static enum finding_severity severity_of(const struct subject *subject, struct huddle huddle)
{
    if (!is_confined(subject, huddle))
        return FINDING_CRITICAL;
    return proposal_placed(subject->survey->audit, subject->workload) ? FINDING_WARNING
                                                                      : FINDING_INFO;
}

static bool report_unruled(const struct subject *subject, struct huddle huddle, const char *place,
                           struct finding *finding)
{
    bool confined = is_confined(subject, huddle);
    finding->severity = severity_of(subject, huddle);
    finding->cause =
        SAY(subject, "All %zu replicas are %s %s, and %s.", huddle.replicas, place, huddle.domain,
            confined ? "node affinity, taints or cordons keep it from any other"
                     : "no constraint of its own says otherwise");
    finding->advice =
        confined ? "Let it run elsewhere too, then ask for spread." : "Ask for spread.";
    finding->fix = add_constraints(subject, STANCE_NONE);
    cure_ask(subject, huddle.topology, huddle.index, 1, finding);
    return true;
}

bool check_single_node(const struct subject *subject, struct finding *finding)
{
    struct huddle huddle = node_huddle(subject);
    return is_unruled(huddle) && zone_huddle(subject).stance == STANCE_NONE &&
           report_unruled(subject, huddle, "on node", finding);
}

bool check_single_zone(const struct subject *subject, struct finding *finding)
{
    struct huddle huddle = zone_huddle(subject);
    return is_unruled(huddle) && !is_unruled(node_huddle(subject)) &&
           report_unruled(subject, huddle, "in", finding);
}

/* Gives the end of the cause, and fills in the advice and the fix. */
static const char *why_allowed(const struct subject *subject, struct finding *finding)
{
    const struct spread_constraint *constraint = &subject->spread->constraint;
    const char *key = constraint->topology_key;
    if (check_selector_empty(subject, finding) || check_selector_mismatch(subject, finding) ||
        check_selector_too_wide(subject, finding))
        return SAY(subject, "since its constraint on %s counts the wrong pods", key);
    const struct census *census = sched_census(subject->survey->sched, subject->spread);
    if (census->maximum - census->minimum > 1) {
        finding->advice = "Allow less skew.";
        finding->fix = fix_constraint(subject, "maxSkew", "1");
        return SAY(subject, "which maxSkew %" PRId64 " over %s allows", constraint->max_skew, key);
    }
    finding->advice = "See which pods and nodes the constraint counts.";
    finding->fix = fix_explain(subject, subject->newest);
    return SAY(subject, "but its constraint on %s counts %s", key,
               census->domain_count < 2 ? "no other domain" : "them apart, by its label keys");
}

bool check_spread_not_met(const struct subject *subject, struct finding *finding)
{
    struct huddle huddle = zone_huddle(subject);
    if (huddle.stance == STANCE_NONE)
        huddle = node_huddle(subject);
    if (huddle.stance == STANCE_NONE)
        return false;
    const char *why;
    if (huddle.stance == STANCE_BROKEN) {
        why = SAY(subject, "although it asks for spread over %s", huddle.topology->key);
        finding->advice = "See whether respread can move them, or why not.";
        finding->fix = fix_dry_run(subject);
    } else if (huddle.stance == STANCE_ALLOWED) {
        why = why_allowed(&huddle.allowing, finding);
    } else {
        why = SAY(subject, "and nothing but %s speaks for spread over %s",
                  subject_keeps_apart(subject, subject->next->pod->spec->preferred_anti_affinity,
                                      huddle.topology->key)
                      ? "preferred anti-affinity"
                      : "a default constraint that allows this",
                  huddle.topology->key);
        finding->advice = "Ask for spread with a constraint of its own.";
        finding->fix = add_constraints(subject, STANCE_WISH);
    }
    finding->severity = severity_of(subject, huddle);
    finding->cause =
        SAY(subject, "All %zu replicas are in %s, %s.", huddle.replicas, huddle.domain, why);
    cure_ask(subject, huddle.topology, huddle.index, 1, finding);
    return true;
}
