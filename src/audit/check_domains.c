/* Checks of the domains that a constraint counts, and those that it should. */
#include <inttypes.h>

#include "fix.h"

struct zones VEC(const char *);

static int64_t capped_product(int64_t domains, int64_t each)
{
    return domains * MIN(MAX(each, 0), INT32_MAX);
}

bool check_unusable_domain(const struct subject *subject, struct finding *finding)
{
    const struct spread *spread = subject->spread;
    struct sched *sched = subject->survey->sched;
    if (!spread_is_hard(spread) || spread->constraint.node_taints_policy == INCLUSION_HONOR ||
        !spread_counts_subject(subject))
        return false;
    const struct coverage *coverage = subject_coverage(subject, spread->topology, spread);
    const struct census *census = sched_census(sched, spread);
    /* A domain that can gain no pod holds the minimum down, and so caps every other. */
    int emptiest = NO_NODE, fewest = 0;
    int64_t held = 0;
    EACH (node, coverage->barred) {
        int count = census->counts[spread->topology->domain_of[*node]];
        held += count;
        if (emptiest == NO_NODE || count < fewest) {
            emptiest = *node;
            fewest = count;
        }
    }
    int64_t cap =
        held + capped_product(coverage->usable_domains, fewest + spread->constraint.max_skew);
    int64_t desired = subject->workload->desired;
    /* Any drain cordons a node that has pods, so that alone is no finding. */
    if (emptiest == NO_NODE || (fewest && (desired <= cap || !coverage->usable_domains ||
                                           census->domain_count < spread->constraint.min_domains)))
        return false;
    finding->severity = desired > cap    ? FINDING_CRITICAL
                        : desired == cap ? FINDING_WARNING
                                         : FINDING_INFO;
    finding->cause =
        SAY(subject,
            "%s is %s, but its hard constraint on %s counts it as %s. "
            "At most %" PRId64 " replicas can be scheduled, and it wants %" PRId64 ".",
            spread->topology->names.items[spread->topology->domain_of[emptiest]],
            subject_refused_by(subject, emptiest) == FILTER_TAINTS ? "tainted" : "cordoned",
            spread->topology->key,
            fewest ? SAY(subject, "a domain with %d pod%s", fewest, text_plural((size_t)fewest))
                   : "an empty domain",
            cap, desired);
    finding->advice = "Leave out the nodes whose taints it does not tolerate.";
    finding->fix = fix_constraint(subject, "nodeTaintsPolicy", "Honor");
    return true;
}

static bool is_zone_key(const char *key)
{
    return text_ends(key, "/zone");
}

/* Adds a zone that no node is in. */
static void add_zone(struct survey *survey, const struct topology *topology, const char *zone,
                     struct zones *zones)
{
    if (!text_empty(zone) && !strstr(zone, "__") &&
        !texts_have((struct texts){topology->names.items, topology->names.count}, zone) &&
        !texts_have((struct texts){zones->items, zones->count}, zone))
        VEC_PUSH(&survey->scratch, zones, zone);
}

static void add_selected_zones(struct survey *survey, const struct topology *topology,
                               const struct node_selector *selector, struct zones *zones)
{
    if (!selector)
        return;
    EACH (term, selector->terms)
        EACH (requirement, term->match_expressions)
            if (requirement->op == OPERATOR_IN && is_zone_key(requirement->key))
                EACH (zone, requirement->values)
                    add_zone(survey, topology, *zone, zones);
}

/* A zone without nodes leaves no trace but in the volumes and classes that still name it. */
static const struct zones *zones_of_storage(struct survey *survey, const struct topology *topology)
{
    void **slot = map_slot(&survey->named_zones, MAP_KEY(topology));
    if (*slot)
        return *slot;
    struct zones *zones = *slot = ARENA_NEW(&survey->scratch, struct zones);
    struct objects volumes = store_list(sched_store(survey->sched), KIND_VOLUME);
    EACH (object, volumes) {
        const struct volume *volume = *object;
        if (text_eq(volume->phase, "Released"))
            continue;
        add_selected_zones(survey, topology, volume->node_affinity, zones);
        EACH (label, volume->meta.labels)
            if (is_zone_key(label->key))
                add_zone(survey, topology, label->value, zones);
    }
    struct objects classes = store_list(sched_store(survey->sched), KIND_STORAGE_CLASS);
    EACH (object, classes)
        EACH (term, ((const struct storage_class *)*object)->allowed_topologies)
            EACH (requirement, term->requirements)
                if (is_zone_key(requirement->key))
                    EACH (zone, requirement->values)
                        add_zone(survey, topology, *zone, zones);
    return zones;
}

/* Whether the workload could use a node like those that it has, were there one in `zone`. */
static bool would_use(const struct subject *subject, const char *zone)
{
    const struct topology *topology = subject->spread->topology;
    int example = subject_coverage(subject, topology, NULL)->example;
    if (example == NO_NODE)
        return false;
    struct labels labels = sched_node(subject->survey->sched, example)->meta.labels;
    struct label *moved =
        arena_copy(&subject->survey->scratch, labels.items, labels.count * sizeof *moved);
    for (size_t i = 0; i < labels.count; i++)
        if (is_zone_key(moved[i].key))
            moved[i].value = zone;
    labels.items = moved;
    const struct pod_spec *spec = subject->next->pod->spec;
    return labels_contain(labels, spec->node_selector) &&
           node_selector_matches(spec->node_affinity, labels, NULL);
}

/* The zones without nodes that the workload would spread to. */
static struct zones absent_zones(const struct subject *subject)
{
    struct survey *survey = subject->survey;
    const struct topology *topology = subject->spread->topology;
    struct zones named = {0}, absent = {0};
    if (!is_zone_key(topology->key))
        return absent;
    add_selected_zones(survey, topology, subject->next->pod->spec->node_affinity, &named);
    const struct zones *of_storage = zones_of_storage(survey, topology);
    EACH (zone, *of_storage)
        add_zone(survey, topology, *zone, &named);
    EACH (zone, named)
        if (would_use(subject, *zone))
            VEC_PUSH(&survey->scratch, &absent, *zone);
    return absent;
}

bool check_min_domains(const struct subject *subject, struct finding *finding)
{
    const struct spread_constraint *constraint = &subject->spread->constraint;
    if (!spread_is_hard(subject->spread) || constraint->min_domains < 2)
        return false;
    int domains = sched_census(subject->survey->sched, subject->spread)->domain_count;
    if (!domains || domains >= constraint->min_domains)
        return false;
    int64_t cap = capped_product(domains, constraint->max_skew);
    struct zones absent = absent_zones(subject);
    /* Waiting for a zone that has no nodes at present is what minDomains is for. */
    bool waits = domains + (int64_t)absent.count >= constraint->min_domains && absent.count;
    finding->severity = waits                              ? FINDING_INFO
                        : subject->workload->desired > cap ? FINDING_CRITICAL
                                                           : FINDING_WARNING;
    finding->cause = SAY(subject,
                         "Its constraint on %s has minDomains %" PRId64 ", but finds only %d. At "
                         "most %" PRId64 " replicas can be scheduled, and it wants %" PRId64 ".",
                         constraint->topology_key, constraint->min_domains, domains, cap,
                         subject->workload->desired);
    finding->advice = waits ? SAY(subject, "Add a node in %s, or ask for the domains that exist.",
                                  absent.items[0])
                            : "Ask for the domains that exist.";
    finding->fix = fix_constraint(subject, "minDomains", SAY(subject, "%d", domains));
    return true;
}

/* Only a hard constraint can have minDomains, and a pod can have only one on a key. So this is the
 * subject, looking at the hard constraint on its key if there is one. */
static struct subject bearer_of_min_domains(const struct subject *subject)
{
    struct subject bearer = *subject;
    const struct spreads *spreads = sched_spreads(subject->survey->sched, subject->next);
    EACH (spread, *spreads) {
        if (spread_is_hard(*spread) && (*spread)->topology == subject->spread->topology) {
            bearer.spread = *spread;
            bearer.place = spread - spreads->items;
        }
    }
    return bearer;
}

bool check_absent_zone(const struct subject *subject, struct finding *finding)
{
    const struct spread *spread = subject->spread;
    if (!is_zone_key(spread->topology->key) || !spread_counts_subject(subject))
        return false;
    struct subject bearer = bearer_of_min_domains(subject);
    struct zones absent = absent_zones(subject);
    /* Nobody writes a zone constraint for one zone, so another is meant even if none is named. */
    bool alone = spread->topology->names.count == 1 && would_use(subject, "");
    const struct census *census = sched_census(subject->survey->sched, spread);
    int64_t max_skew = spread->constraint.max_skew;
    if ((!absent.count && !alone) || bearer.spread->constraint.min_domains > census->domain_count ||
        census->maximum <= max_skew || census->maximum - census->minimum > max_skew)
        return false;
    finding->cause =
        SAY(subject,
            "Its constraint on %s looks satisfied only because %s has no nodes at present: the "
            "scheduler counts the zones that have one. The skew would be %d.",
            spread->topology->key, absent.count ? absent.items[0] : "every other zone",
            census->maximum);
    finding->advice = "Say how many zones there should be. New pods then wait for the missing "
                      "one, which makes an autoscaler add a node there.";
    struct patch patch = patch_begin(&bearer);
    if (!spread_is_hard(spread))
        finding->severity = FINDING_INFO;
    if (!spread_is_hard(bearer.spread))
        patch_constraint(&patch, "whenUnsatisfiable", "DoNotSchedule");
    patch_constraint(&patch, "minDomains",
                     SAY(subject, "%zu", (size_t)census->domain_count + MAX(absent.count, 1)));
    finding->fix = patch_finish(&patch);
    return true;
}
