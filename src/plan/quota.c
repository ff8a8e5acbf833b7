/* Part of rule 2: the namespace's ResourceQuotas admit the replacement. A terminating pod still
 * counts against a quota, so a ReplicaSet's replacement needs room beside the pod it replaces. */
#include "respread/quota.h"
#include "planner.h"

static int64_t *simulated_use(struct planner *planner, const struct quota *quota, const char *name)
{
    return map_counter(&planner->simulated, MAP_KEY(quota, name));
}

static struct hold check_limit(struct planner *planner, const struct quota *quota,
                               const struct amount *hard, const struct pod_info *pod,
                               const struct pod *heir)
{
    if (!quota_is_stated(heir->spec, hard->name))
        return hold_because(planner, HOLD_QUOTA,
                            "ResourceQuota %s requires %s, which a replacement would not state",
                            quota->meta.name, hard->name);
    int64_t wanted = quota_charge(quota, heir, hard->name);
    if (!wanted)
        return NO_HOLD;
    int64_t used = quantity_add(amounts_get(quota->used, hard->name),
                                *simulated_use(planner, quota, hard->name));
    int64_t needed = quantity_add(used, wanted);
    if (owners_timing(planner, pod) == REPLACED_WHEN_GONE)
        needed = quantity_add(needed, -quota_charge(quota, pod->pod, hard->name));
    EACH_POINTER (flight, planner->flights)
        if (flight->open && !flight->heir_uid && flight->move->namespace == quota->meta.namespace)
            needed = quantity_add(needed, quota_charge(quota, &flight->heir_pod, hard->name));
    if (needed <= hard->milli)
        return NO_HOLD;

    struct buffer figures = {0};
    quantity_format(used, &figures);
    buffer_add_text(&figures, " of ");
    quantity_format(hard->milli, &figures);
    struct hold hold = hold_because(planner, HOLD_QUOTA,
                                    "ResourceQuota %s would refuse a replacement: %s %s is in use",
                                    quota->meta.name, figures.bytes, hard->name);
    buffer_free(&figures);
    /* The quota controller gives back what evicted pods used only some time after they are gone. */
    hold.passing = brakes_evictions_in(planner, quota->meta.namespace) > 0;
    return hold;
}

/* Admission goes by the status, which follows the spec; either may be the tighter for a moment. */
static struct hold check_quota(struct planner *planner, const struct quota *quota,
                               const struct pod_info *pod, const struct pod *heir)
{
    const struct amounts limits[] = {quota->hard, quota->enforced};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        EACH (hard, limits[i]) {
            struct hold hold = check_limit(planner, quota, hard, pod, heir);
            if (hold.reason)
                return hold;
        }
    }
    return NO_HOLD;
}

struct hold quota_check(struct planner *planner, const struct pod_info *pod)
{
    const struct pod *heir = sched_replacement(planner->sched, pod)->pod;
    struct objects quotas =
        store_list_in(planner->options.store, KIND_QUOTA, pod->pod->meta.namespace);
    EACH (quota, quotas) {
        struct hold hold = quota_applies_to(*quota, heir->spec)
                               ? check_quota(planner, *quota, pod, heir)
                               : NO_HOLD;
        if (hold.reason)
            return hold;
    }
    return NO_HOLD;
}

void quota_simulate(struct planner *planner, const struct flight *flight)
{
    struct objects quotas =
        store_list_in(planner->options.store, KIND_QUOTA, flight->move->namespace);
    EACH (object, quotas) {
        const struct quota *quota = *object;
        EACH (hard, quota->hard) {
            int64_t *use = simulated_use(planner, quota, hard->name);
            *use = quantity_add(*use, quota_charge(quota, &flight->heir_pod, hard->name) -
                                          quota_charge(quota, flight->move->pod, hard->name));
        }
    }
}
