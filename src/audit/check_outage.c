/* Checks of how a workload would come through the loss of one domain. */
#include <inttypes.h>

#include "cure.h"
#include "fix.h"

/* Mostly one of the first few nodes will do. */
#define BATCH 64
#define VOLUME_FILTERS (1U << FILTER_VOLUME_BINDING | 1U << FILTER_VOLUME_ZONE)

/* Whether a node of another domain passes the `asked` filters for the pod's replacement. */
static bool could_leave(const struct subject *subject, const struct pod_info *pod,
                        const struct topology *topology, unsigned asked)
{
    struct sched *sched = subject->survey->sched;
    const struct pod_info *replacement = sched_replacement(sched, pod);
    int batch[BATCH];
    struct nodes nodes = {batch, 0};
    for (int node = 0; node < sched_node_count(sched) && !nodes.count;) {
        for (; node < sched_node_count(sched) && nodes.count < BATCH; node++)
            if (topology->domain_of[node] >= 0 &&
                topology->domain_of[node] != topology->domain_of[pod->node])
                batch[nodes.count++] = node;
        sched_keep_passing(sched, replacement, &nodes, ~asked);
    }
    return nodes.count > 0;
}

/* The workload's pod in the domain where the constraint counts the most, or NULL. */
static const struct pod_info *pod_in_fullest(const struct subject *subject,
                                             const struct census *census)
{
    const int *domain_of = subject->spread->topology->domain_of;
    const struct pod_info *found = NULL;
    EACH_POINTER (pod, subject->workload->pods)
        if (pod->presence == PRESENCE_LIVE && domain_of[pod->node] >= 0 &&
            (!found ||
             census->counts[domain_of[pod->node]] > census->counts[domain_of[found->node]]))
            found = pod;
    return found;
}

/* A lost domain counts as empty, so no other may go beyond maxSkew. */
static int64_t count_stranded(const struct subject *subject, const struct census *census, int lost)
{
    const struct topology *topology = subject->spread->topology;
    int64_t max_skew = MIN(subject->spread->constraint.max_skew, INT32_MAX), stranded = 0;
    EACH_POINTER (pod, subject->workload->pods)
        stranded += pod->presence == PRESENCE_LIVE && topology->domain_of[pod->node] == lost;
    stranded -= (census->domain_count - (int64_t)census->occupied.count) * max_skew;
    EACH (domain, census->occupied)
        stranded -= *domain == lost ? 0 : MAX(0, max_skew - census->counts[*domain]);
    return stranded;
}

bool check_spread_strands(const struct subject *subject, struct finding *finding)
{
    const struct spread *spread = subject->spread;
    /* check_unusable_domain tells of the same fault where it has begun to hurt. */
    if (!spread_is_hard(spread) || spread->constraint.node_taints_policy == INCLUSION_HONOR ||
        !spread_counts_subject(subject) || check_unusable_domain(subject, &(struct finding){0}))
        return false;
    const struct census *census = sched_census(subject->survey->sched, spread);
    const struct pod_info *pod = pod_in_fullest(subject, census);
    if (!pod || census->domain_count <= MAX(1, spread->constraint.min_domains))
        return false;
    int lost = spread->topology->domain_of[pod->node];
    int64_t stranded = count_stranded(subject, census, lost);
    if (stranded <= 0 ||
        !could_leave(subject, pod, spread->topology, ~(FILTERS_FOR_ROOM | 1U << FILTER_SPREAD)))
        return false;
    finding->cause = SAY(subject,
                         "If %s is lost or drained, its hard constraint on %s goes on counting it, "
                         "and %" PRId64 " replacement%s Pending.",
                         spread->topology->names.items[lost], spread->topology->key, stranded,
                         stranded == 1 ? " stays" : "s stay");
    finding->advice = "Leave out the nodes whose taints it does not tolerate.";
    finding->fix = fix_constraint(subject, "nodeTaintsPolicy", "Honor");
    return true;
}

/* Where a StatefulSet's members are. */
struct members {
    int64_t total;
    int fullest; /* a domain */
    int64_t in_fullest;
};

static struct members count_members(const struct subject *subject, const struct topology *zones)
{
    struct members members = {.fullest = -1};
    struct arena scratch = {0};
    struct map counts = {.arena = &scratch};
    EACH_POINTER (pod, subject->workload->pods) {
        if (pod->presence != PRESENCE_LIVE)
            continue;
        int zone = zones->domain_of[pod->node];
        members.total++;
        if (zone >= 0 && ++*map_counter(&counts, &zone, sizeof zone) > members.in_fullest) {
            members.in_fullest++;
            members.fullest = zone;
        }
    }
    arena_free(&scratch);
    return members;
}

static const char *add_zone_constraint(const struct subject *subject, const struct topology *zones)
{
    struct patch patch = patch_begin(subject);
    const char *label, *selector = fix_own_selector(subject, NULL, &label);
    patch_append(&patch, "spec/topologySpreadConstraints",
                 patch.template && patch.template->spread.count,
                 fix_soft_constraint(subject, zones->key, selector));
    patch_label(&patch, label);
    return patch_finish(&patch);
}

static bool declares_spread(const struct subject *subject, const struct topology *topology)
{
    EACH (constraint, subject->next->pod->spec->spread)
        if (text_eq(constraint->topology_key, topology->key))
            return true;
    return false;
}

static void advise_on_majority(const struct subject *subject, const struct topology *zones,
                               struct members members, struct finding *finding)
{
    const struct pod_info *pod = subject_pod_in(subject, zones, members.fullest);
    int64_t usable = MAX(1, subject_coverage(subject, zones, NULL)->usable_domains);
    int64_t least_in_fullest = (members.total + usable - 1) / usable;
    finding->fix = fix_explain(subject, pod);
    if (2 * least_in_fullest >= members.total) {
        finding->severity = FINDING_INFO;
        finding->advice = usable < 3 ? "No placement helps until it has a third zone to use."
                                     : "No placement helps until it has an odd number of members.";
    } else if (!could_leave(subject, pod, zones, VOLUME_FILTERS)) {
        finding->advice =
            SAY(subject,
                "A volume ties %s to its zone, so rebuild that member on a new volume "
                "in another.",
                pod->pod->meta.name);
    } else {
        bool declares = declares_spread(subject, zones);
        finding->advice = declares ? "See what its constraint counts." : "Ask for spread.";
        finding->fix = declares ? finding->fix : add_zone_constraint(subject, zones);
        cure_ask(subject, zones, members.fullest, members.in_fullest - (members.total - 1) / 2,
                 finding);
    }
}

/* Two members have no majority to keep, and those that all share a zone have their own finding. */
bool check_majority(const struct subject *subject, struct finding *finding)
{
    if (!text_eq(subject->workload->kind, "StatefulSet"))
        return false;
    const struct topology *zones = subject->survey->audit->zones;
    struct members members = count_members(subject, zones);
    if (members.total < 3 || members.in_fullest == members.total ||
        2 * members.in_fullest < members.total)
        return false;
    finding->cause =
        SAY(subject,
            "Losing %s leaves %" PRId64 " of its %" PRId64 " members, which is no "
            "majority. If it needs a quorum, it stops.",
            zones->names.items[members.fullest], members.total - members.in_fullest, members.total);
    advise_on_majority(subject, zones, members, finding);
    return true;
}
