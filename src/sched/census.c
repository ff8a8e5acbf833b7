/* Spread constraints as they bear on a pod, and their counts per domain. */
#include <stdlib.h>

#include "plugins.h"

/* The nodes that a constraint counts pods on, and the domains that those make up. */
struct eligibility {
    const uint64_t *reachable_or_not;
    bool heeds_taints;            /* so that unreachable nodes drop out */
    uint64_t unreachable_version; /* for which the rest holds */
    uint64_t *nodes;
    uint64_t *domains;
    int domain_count;
};

/* A prediction asks for the same few censuses again and again. */
enum {
    KEPT_CENSUSES = 8
};

struct census_cache {
    struct kept_census {
        const struct spread *spread;
        uint64_t version;
        struct sums sums;
        struct census census;
    } kept[KEPT_CENSUSES];
    size_t next;
};

static void count_domains(const struct sched *sched, struct eligibility *eligibility,
                          const struct topology *topology)
{
    size_t words = bitset_words((size_t)sched->node_count);
    for (size_t i = 0; i < words; i++) {
        eligibility->nodes[i] = eligibility->reachable_or_not[i] &
                                ~(eligibility->heeds_taints ? sched->unreachable[i] : 0);
        eligibility->domains[i] = 0;
    }
    eligibility->domain_count = 0;
    for (int node = 0; node < sched->node_count; node++) {
        if (!bitset_has(eligibility->nodes, node))
            continue;
        eligibility->domain_count += !bitset_has(eligibility->domains, topology->domain_of[node]);
        bitset_add(eligibility->domains, topology->domain_of[node]);
    }
    eligibility->unreachable_version = sched->unreachable_version;
}

/* A node must carry the keys of all `peers` of the same kind, hard or soft. */
static struct eligibility *eligibility_for(struct sched *sched, const struct pod_spec *spec,
                                           const struct spread_constraint *constraint,
                                           struct spread_constraints peers)
{
    const struct topology *topology = sched_topology(sched, constraint->topology_key);
    bool by_affinity = constraint->node_affinity_policy != INCLUSION_IGNORE;
    bool by_taints = constraint->node_taints_policy == INCLUSION_HONOR;
    size_t nodes = (size_t)sched->node_count, words = bitset_words(nodes);

    /* The key is the set itself, then what else makes two sets differ. */
    uint64_t *key = memory_alloc(words + 2, sizeof *key);
    memcpy(key, topology->nodes, words * sizeof *key);
    EACH (peer, peers)
        if (peer->when_unsatisfiable == constraint->when_unsatisfiable)
            bitset_intersect(key, sched_topology(sched, peer->topology_key)->nodes, nodes);
    if (by_affinity)
        bitset_intersect(key, sched_affine_nodes(sched, spec), nodes);
    if (by_taints)
        bitset_intersect(key, sched_tolerated_nodes(sched, spec), nodes);
    key[words] = (uintptr_t)topology;
    key[words + 1] = by_taints && !tolerates_unreachable(spec);

    void **slot = map_slot(&sched->eligibilities, key, (words + 2) * sizeof *key);
    if (!*slot) {
        struct eligibility *eligibility = *slot = ARENA_NEW(&sched->arena, struct eligibility);
        eligibility->reachable_or_not = arena_copy(&sched->arena, key, words * sizeof *key);
        eligibility->heeds_taints = key[words + 1];
        eligibility->nodes = bitset_new(&sched->arena, nodes);
        eligibility->domains = bitset_new(&sched->arena, nodes);
        count_domains(sched, eligibility, topology);
    }
    free(key);
    return *slot;
}

static struct spread *spread_for(struct sched *sched, const struct shape *shape,
                                 struct spread_constraint constraint,
                                 struct spread_constraints peers, enum spread_origin origin)
{
    struct namespace_info *ns = shape->group->ns;
    struct eligibility *eligibility = eligibility_for(sched, shape->spec, &constraint, peers);
    uint64_t key[] = {(uintptr_t)ns,
                      (uintptr_t)constraint.selector,
                      (uintptr_t)eligibility,
                      (uint64_t)constraint.max_skew,
                      (uint64_t)constraint.min_domains,
                      constraint.when_unsatisfiable,
                      origin};
    void **slot = map_slot(&sched->spreads, key, sizeof key);
    if (!*slot) {
        /* The scheduler counts no pod at all for an empty selector. */
        const struct selector *counted =
            selector_is_empty(constraint.selector) ? NULL : constraint.selector;
        struct spread *spread = *slot = ARENA_NEW(&sched->arena, struct spread);
        *spread = (struct spread){ns->name,
                                  constraint,
                                  origin,
                                  sched_topology(sched, constraint.topology_key),
                                  selection_in(sched, ns, counted),
                                  eligibility};
        VEC_PUSH(&sched->arena, &spread->selection->spreads, spread);
    }
    return *slot;
}

/* What default constraints select: the pod's Services, and its controller unless that is a Job or
 * a DaemonSet. Where the snapshot lacks the ReplicaSet, the pod's labels stand in for its selector.
 */
static const struct selector *default_selector(struct sched *sched, const struct pod_info *info)
{
    const struct selector *selector = group_service_selector(sched, info->shape->group);
    const struct owner *owner = info->shape->owner;
    const struct owner_reference *reference = meta_controller(&info->pod->meta);
    if (owner && owner_kind(owner)->scale == SCALE_PRESENT)
        selector = selector_and(sched->pool, selector, owner->selector);
    else if (reference && text_eq(reference->kind, "ReplicaSet") &&
             !store_knows(sched->store, KIND_REPLICA_SET))
        selector = selector_and(sched->pool, selector,
                                &(struct selector){.match_labels = info->pod->meta.labels});
    return selector_is_empty(selector) ? NULL : selector;
}

static struct spreads spreads_of(struct sched *sched, const struct pod_info *info,
                                 struct spread_constraints constraints, enum spread_origin origin)
{
    struct spreads spreads = {0};
    const struct selector *by_default = NULL;
    if (origin != SPREAD_DECLARED &&
        !(constraints.count && (by_default = default_selector(sched, info))))
        return spreads;
    EACH (written, constraints) {
        struct spread_constraint constraint = *written;
        constraint.max_skew = MAX(1, MIN(constraint.max_skew, INT32_MAX));
        constraint.selector = by_default ? by_default
                                         : selector_with_keys(sched->pool, written->selector,
                                                              written->match_label_keys,
                                                              OPERATOR_IN, info->pod->meta.labels);
        struct spread_constraints peers =
            origin == SPREAD_BUILT_IN ? (struct spread_constraints){0} : constraints;
        VEC_PUSH(&sched->arena, &spreads,
                 spread_for(sched, info->shape, constraint, peers, origin));
    }
    return spreads;
}

const struct spreads *sched_spreads(struct sched *sched, const struct pod_info *info)
{
    static const struct spread_constraint built_in[] = {
        {.max_skew = 3,
         .topology_key = LABEL_HOSTNAME,
         .when_unsatisfiable = SPREAD_SCHEDULE_ANYWAY},
        {.max_skew = 5, .topology_key = LABEL_ZONE, .when_unsatisfiable = SPREAD_SCHEDULE_ANYWAY},
    };
    struct shape *shape = info->shape;
    if (!shape->spreads) {
        struct spreads *spreads = ARENA_NEW(&sched->arena, struct spreads);
        if (shape->spec->spread.count)
            *spreads = spreads_of(sched, info, shape->spec->spread, SPREAD_DECLARED);
        else if (shape->profile->system_defaults)
            *spreads =
                spreads_of(sched, info, (struct spread_constraints){built_in, COUNT_OF(built_in)},
                           SPREAD_BUILT_IN);
        else
            *spreads =
                spreads_of(sched, info, shape->profile->default_constraints, SPREAD_CONFIGURED);
        shape->spreads = spreads;
    }
    return shape->spreads;
}

struct spreads sched_assumed_spreads(struct sched *sched, const struct pod_info *info,
                                     struct spread_constraints constraints)
{
    return spreads_of(sched, info, constraints, SPREAD_ASSUMED);
}

bool sched_spread_counts(const struct spread *spread, const struct pod_info *info)
{
    return selection_has(spread->selection, info->shape->group);
}

static void take_census(struct sched *sched, const struct spread *spread, struct kept_census *kept)
{
    struct eligibility *eligibility = spread->eligibility;
    if (eligibility->heeds_taints && eligibility->unreachable_version != sched->unreachable_version)
        count_domains(sched, eligibility, spread->topology);

    const struct tally *tally = sched_tally(sched, spread->selection);
    struct sums *sums = &kept->sums;
    sums_clear(sums);
    EACH (entry, *tally)
        if (bitset_has(eligibility->nodes, entry->node))
            sums_add(sums, spread->topology->domain_of[entry->node], entry->live);

    struct census census = {sums->of,
                            sums->touched,
                            eligibility->nodes,
                            eligibility->domains,
                            eligibility->domain_count,
                            INT32_MAX,
                            0};
    EACH (domain, census.occupied) {
        census.minimum = MIN(census.minimum, sums->of[*domain]);
        census.maximum = MAX(census.maximum, sums->of[*domain]);
    }
    if (census.occupied.count < (size_t)census.domain_count ||
        census.domain_count < MAX(1, spread->constraint.min_domains))
        census.minimum = 0;
    kept->census = census;
}

const struct census *sched_census(struct sched *sched, const struct spread *spread)
{
    if (!sched->censuses)
        sched->censuses = ARENA_NEW(&sched->arena, struct census_cache);
    struct census_cache *cache = sched->censuses;
    struct kept_census *kept = NULL;
    for (size_t i = 0; i < KEPT_CENSUSES; i++)
        if (cache->kept[i].spread == spread)
            kept = &cache->kept[i];

    uint64_t version = spread->selection->version + sched->unreachable_version;
    if (kept && kept->version == version)
        return &kept->census;
    if (!kept)
        kept = &cache->kept[cache->next++ % KEPT_CENSUSES];
    if (!kept->sums.of) {
        kept->sums.of = ARENA_ARRAY(&sched->arena, int, (size_t)sched->node_count);
        kept->sums.touched.items = ARENA_ARRAY(&sched->arena, int, (size_t)sched->node_count);
    }
    kept->spread = spread;
    kept->version = version;
    take_census(sched, spread, kept);
    return &kept->census;
}
