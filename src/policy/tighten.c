/* A namespace's file may make the cluster's settings stricter, and never looser. A tenant's policy
 * does the same to whichever of the two governs its namespace. */
#include "policy_file.h"

/* Each leaves in `own` the stricter of the two, and tells whether `own` asked for more. */
typedef bool tightener(struct arena *arena, void *own, const void *cluster);

static bool at_most(struct arena *arena, void *own, const void *cluster)
{
    (void)arena;
    int64_t asked = *(int64_t *)own;
    *(int64_t *)own = MIN(asked, *(const int64_t *)cluster);
    return asked != *(int64_t *)own;
}

static bool at_least(struct arena *arena, void *own, const void *cluster)
{
    (void)arena;
    int64_t asked = *(int64_t *)own;
    *(int64_t *)own = MAX(asked, *(const int64_t *)cluster);
    return asked != *(int64_t *)own;
}

/* A count and a percentage cannot be compared here, so the planner applies both. */
static bool smaller_share(struct arena *arena, void *own, const void *cluster)
{
    struct share *share = own;
    const struct share *limit = cluster;
    return share->percent == limit->percent && at_most(arena, &share->value, &limit->value);
}

static bool both_true(struct arena *arena, void *own, const void *cluster)
{
    (void)arena;
    bool asked = *(bool *)own;
    *(bool *)own = asked && *(const bool *)cluster;
    return asked != *(bool *)own;
}

static bool less_surge(struct arena *arena, void *own, const void *cluster)
{
    (void)arena;
    enum surge_mode asked = *(enum surge_mode *)own;
    *(enum surge_mode *)own = MIN(asked, *(const enum surge_mode *)cluster);
    return asked != *(enum surge_mode *)own;
}

/* The means are the cluster's to choose, since they go with its rights. */
static bool same_steering_or_none(struct arena *arena, void *own, const void *cluster)
{
    (void)arena;
    enum steering asked = *(enum steering *)own, allowed = *(const enum steering *)cluster;
    *(enum steering *)own = asked ? allowed : STEERING_OFF;
    return asked > allowed;
}

static bool subset(struct arena *arena, void *own, const void *cluster)
{
    struct texts asked = *(struct texts *)own;
    struct VEC(const char *) kept = {0};
    EACH (name, asked)
        if (texts_have(*(const struct texts *)cluster, *name))
            VEC_PUSH(arena, &kept, *name);
    *(struct texts *)own = (struct texts){kept.items, kept.count};
    return kept.count != asked.count;
}

/* Both are parsed from strings, so they have only expressions. */
static bool both_selectors(struct arena *arena, void *own, const void *cluster)
{
    const struct selector *const parts[] = {*(const struct selector *const *)cluster,
                                            *(const struct selector **)own};
    struct VEC(struct requirement) all = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            EACH (requirement, parts[i]->match_expressions)
                VEC_PUSH(arena, &all, *requirement);
    struct selector *both = ARENA_NEW(arena, struct selector);
    both->match_expressions = (struct requirements){all.items, all.count};
    *(const struct selector **)own = both;
    return false;
}

#define FIELD(member) offsetof(struct policy, member), sizeof(((struct policy *)NULL)->member)

static const struct {
    const char *key;
    bool in_extension;
    size_t field;
    size_t size;
    tightener *tighten; /* NULL for a setting of the whole cluster */
} settings[] = {
    {"nodeSelector", false, FIELD(node_selector), both_selectors},
    {"maxNoOfPodsToEvictTotal", false, FIELD(max_total), at_most},
    {"maxNoOfPodsToEvictPerNode", false, FIELD(max_per_node), at_most},
    {"maxNoOfPodsToEvictPerNamespace", false, FIELD(max_per_namespace), at_most},
    {"gracePeriodSeconds", false, FIELD(grace_seconds), at_least},
    {"maxUnavailablePerWorkload", true, FIELD(max_unavailable), smaller_share},
    {"maxInFlight", true, FIELD(max_in_flight), at_most},
    {"nodeSettleTime", true, FIELD(node_settle_ms), at_least},
    {"trustedOwnerKinds", true, FIELD(trusted_owner_kinds), subset},
    {"ignoreLocalVolumes", true, FIELD(ignore_local_volumes), subset},
    {"evictForAutoscaler", true, FIELD(evict_for_autoscaler), both_true},
    {"minReadyTime", true, FIELD(min_ready_ms), at_least},
    {"quietTime", true, FIELD(quiet_ms), at_least},
    {"surge", true, FIELD(surge), less_surge},
    {"steering", true, FIELD(steering), same_steering_or_none},
    {"maxSteeredNodes", true, FIELD(max_steered_nodes), at_most},
    {"makeRoomFor", true, FIELD(room_for_pending), both_true},
    {"makeRoomFor", true, FIELD(room_for_cures), both_true},
    {"minPendingTime", true, FIELD(min_pending_ms), at_least},
    {"maxMovesForRoom", true, FIELD(max_moves_for_room), at_most},
    {"assistDrains", true, FIELD(assists_drains), both_true},
    {"scratchStorage", true, FIELD(scratch_storage), both_true},
    /* Off would drop a check, and on would send requests that the cluster has ruled out. */
    {"preflight", true, FIELD(preflight), NULL},
    {"enforceNamespaces", true, FIELD(enforce_namespaces), NULL},
    {"nodePrices", true, FIELD(node_prices), NULL},
    {"keepRoomForLossOf", true, FIELD(keep_room_for_loss_of), NULL},
    {"tenantPolicies", true, FIELD(tenant_policies), NULL},
    {"maxNotReadyNodes", true, FIELD(max_not_ready_nodes), NULL},
    /* Misses end the cycle for every namespace, so none may make them likelier. */
    {"replacementTimeout", true, FIELD(replacement_timeout_ms), NULL},
};

static void warn_of_loosening(struct value value, const struct policy *own)
{
    value_warning(value, "%s is looser than the %s's, which applies instead", value.name,
                  own->platform ? "platform" : "cluster");
}

/* The planner applies the cluster's evictors on top of a namespace's, so this only has to say so;
 * but where the cluster has no profile, the default protections stand in for them. */
static void tighten_protections(struct value profiles, struct policy *own,
                                const struct policy *cluster)
{
    unsigned kept = cluster->profiles.count ? 0 : evictor_default().protections;
    EACH (profile, cluster->profiles)
        kept |= profile->evictor.protections & evictor_default().protections;

    struct VEC(struct profile) tightened = {0};
    EACH (profile, own->profiles)
        VEC_PUSH(profiles.reader->arena, &tightened, *profile);
    EACH (profile, tightened) {
        unsigned lifted = kept & ~profile->evictor.protections;
        for (unsigned bit = 1; bit <= lifted; bit <<= 1)
            if (lifted & bit)
                value_warning(profiles, "%s stay protected, as they are in the cluster's policy",
                              protection_name((enum protection)bit));
        profile->evictor.protections |= lifted;
    }
    own->profiles = (struct profiles){tightened.items, tightened.count};
}

static void tighten_settings(struct value top, struct policy *own, const struct policy *above,
                             enum mode mode)
{
    struct value extension = value_get(top, "respread");
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct value value = value_get(settings[i].in_extension ? extension : top, settings[i].key);
        void *field = (char *)own + settings[i].field;
        const void *limit = (const char *)above + settings[i].field;
        if (!value.doc)
            continue;
        if (!settings[i].tighten) {
            value_warning(value, "%s is ignored: only the cluster's policy can set it", value.name);
            memcpy(field, limit, settings[i].size);
        } else if (settings[i].tighten(top.reader->arena, field, limit)) {
            warn_of_loosening(value, own);
        }
    }
    if (own->mode < mode) {
        warn_of_loosening(value_get(extension, "mode"), own);
        own->mode = mode;
    }
}

/* Only what has a row is copied, so a setting that lacks one stays out of a tenant's reach. */
void policy_adopt_stricter(struct value top, struct policy *own, struct policy *asked)
{
    tighten_settings(top, asked, own, own->mode);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        memcpy((char *)own + settings[i].field, (const char *)asked + settings[i].field,
               settings[i].size);
    own->mode = asked->mode;
}

void policy_tighten(struct value top, struct policy *own, const struct policy_set *set)
{
    const struct policy *cluster = &set->cluster;
    /* The namespace is not in the set yet, so this is the mode that the cluster gives it. */
    tighten_settings(top, own, cluster, policy_mode(set, own->namespace));
    if (own->own_profiles)
        tighten_protections(value_get(top, "profiles"), own, cluster);
    if (own->mode != MODE_OFF && profiles_reach(cluster->profiles, NULL) &&
        !profiles_reach(cluster->profiles, own->namespace)) {
        own->mode = MODE_OFF;
        own->off_reason = "every profile of the cluster's policy excludes this namespace";
        value_warning(top, "nothing is moved in %s: %s", own->namespace, own->off_reason);
    }
}
