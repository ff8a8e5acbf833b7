/* DynamicResources. */
#include "devices.h"

#include "plugins.h"

#define MOST_RESERVATIONS 256
/* Every DeviceClass provides an extended resource with this before its name. */
#define DEVICE_CLASS_PREFIX "deviceclass.resource.kubernetes.io/"

static const struct resource_claim *
find_claim(const struct sched *sched, const struct pod_info *info, const struct pod_claim *wanted)
{
    return store_find(sched->store, KIND_RESOURCE_CLAIM, info->pod->meta.namespace,
                      wanted->claim_name);
}

void devices_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    EACH (wanted, info->pod->spec->resource_claims) {
        const struct resource_claim *claim = find_claim(sched, info, wanted);
        if (claim && claim->node_selector)
            KEEP_IF(nodes, node,
                    node_selector_matches(claim->node_selector, labels_of(sched, node),
                                          sched_node(sched, node)->meta.name));
    }
}

void devices_why(struct sched *sched, const struct pod_info *info, int node, struct buffer *out)
{
    const struct meta *meta = &sched_node(sched, node)->meta;
    EACH (wanted, info->pod->spec->resource_claims) {
        const struct resource_claim *claim = find_claim(sched, info, wanted);
        if (claim && !node_selector_matches(claim->node_selector, meta->labels, meta->name)) {
            buffer_printf(out, "the devices of resource claim %s are out of reach",
                          wanted->claim_name);
            return;
        }
    }
}

/* A replacement has the name of its old pod. A pod that is only foreseen may reserve the claim too
 * late to keep it allocated. */
static bool has_other_user(const struct sched *sched, const struct pod_info *info,
                           const struct resource_claim *claim)
{
    const struct pod_infos *users =
        map_get(&sched->device_users, MAP_KEY(claim->meta.namespace, claim->meta.name));
    if (users)
        EACH_POINTER (user, *users)
            if (user->presence == PRESENCE_LIVE && !user->simulated &&
                !text_eq(user->pod->meta.name, info->pod->meta.name))
                return true;
    return false;
}

/* As the end of "resource claim NAME ...", or NULL. */
static const char *fault_of(const struct sched *sched, const struct pod_info *info,
                            const struct pod_claim *wanted)
{
    const struct resource_claim *claim = find_claim(sched, info, wanted);
    if (text_empty(wanted->claim_name))
        return "is made anew for each pod, and respread does not model its allocation";
    if (!store_knows(sched->store, KIND_RESOURCE_CLAIM))
        return "was not read, which takes the right to list and watch resourceclaims";
    if (!claim)
        return "does not exist";
    if (claim->meta.deleted_ms)
        return "is being deleted";
    if (!claim->allocated || !has_other_user(sched, info, claim))
        return "has no other pod to keep it allocated, and respread does not model its allocation";
    if (claim->reserved_for.count >= MOST_RESERVATIONS)
        return "has as many pods as it can take";
    return NULL;
}

const char *devices_unpredictable(struct sched *sched, const struct pod_info *info)
{
    bool by_class = info->pod->has_extended_claim;
    EACH (need, info->demand->needs)
        by_class |= text_starts(need->resource->name, DEVICE_CLASS_PREFIX);
    if (by_class)
        return "it gets an extended resource from a DeviceClass, and respread does not model its "
               "allocation";
    EACH (wanted, info->pod->spec->resource_claims) {
        const char *fault = fault_of(sched, info, wanted);
        if (fault)
            return arena_printf(&sched->arena, "its resource claim %s %s",
                                text_empty(wanted->claim_name) ? wanted->name : wanted->claim_name,
                                fault);
    }
    return NULL;
}
