#include "creation.h"

#include "respread/quota.h"

struct creations creations_new(struct sched *sched, struct arena *arena)
{
    return (struct creations){sched, arena, {.arena = arena}};
}

static int64_t *charged(struct creations *creations, const struct quota *quota, const char *name)
{
    return map_counter(&creations->charges, MAP_KEY(quota, name));
}

static void charge_entry(struct creations *creations, const struct quota *quota, const char *name,
                         const struct pod *pod, int sign)
{
    int64_t *total = charged(creations, quota, name);
    *total = quantity_add(*total, sign * quota_charge(quota, pod, name));
}

static void charge(struct creations *creations, const struct pod *pod, int sign)
{
    struct objects quotas = store_list_in(creations->sched->store, KIND_QUOTA, pod->meta.namespace);
    EACH (object, quotas) {
        const struct quota *quota = *object;
        EACH (hard, quota->hard)
            charge_entry(creations, quota, hard->name, pod, sign);
        EACH (hard, quota->enforced)
            if (!amounts_find(quota->hard, hard->name))
                charge_entry(creations, quota, hard->name, pod, sign);
    }
}

void creations_release(struct creations *creations, const struct pod *pod)
{
    charge(creations, pod, -1);
}

/* The first of the limits that the pod would break, or NULL. */
static const char *broken_limit(struct creations *creations, const struct quota *quota,
                                struct amounts limits, const struct pod *pod)
{
    EACH (hard, limits) {
        int64_t wanted = quota_charge(quota, pod, hard->name);
        int64_t used = quantity_add(amounts_get(quota->used, hard->name),
                                    *charged(creations, quota, hard->name));
        if (!quota_is_stated(pod->spec, hard->name) ||
            (wanted && quantity_add(used, wanted) > hard->milli))
            return hard->name;
    }
    return NULL;
}

/* Admission goes by the status, which follows the spec; either may be the tighter for a moment. */
static const char *quota_refusal(struct creations *creations, const struct pod *pod)
{
    struct objects quotas = store_list_in(creations->sched->store, KIND_QUOTA, pod->meta.namespace);
    EACH (object, quotas) {
        const struct quota *quota = *object;
        if (!quota_applies_to(quota, pod->spec))
            continue;
        const char *limit = broken_limit(creations, quota, quota->hard, pod);
        limit = limit ? limit : broken_limit(creations, quota, quota->enforced, pod);
        if (limit)
            return arena_printf(creations->arena, "ResourceQuota %s would refuse it over %s",
                                quota->meta.name, limit);
    }
    return NULL;
}

bool creation_namespace_is_deleted(const struct sched *sched, const char *namespace)
{
    const struct meta *object = store_find(sched->store, KIND_NAMESPACE, "", namespace);
    return object && object->deleted_ms;
}

const char *creations_admit(struct creations *creations, const struct pod_info *pod)
{
    const struct store *store = creations->sched->store;
    const char *class = pod->pod->spec->priority_class;
    if (creation_namespace_is_deleted(creations->sched, pod->pod->meta.namespace))
        return "its namespace is being deleted";
    if (!text_empty(class) && !text_starts(class, "system-") &&
        store_knows(store, KIND_PRIORITY_CLASS) &&
        !store_find(store, KIND_PRIORITY_CLASS, "", class))
        return arena_printf(creations->arena, "PriorityClass %s does not exist", class);
    const char *refusal = quota_refusal(creations, pod->pod);
    if (!refusal)
        charge(creations, pod->pod, +1);
    return refusal;
}

bool creation_fails_regardless(struct sched *sched, const struct pod_info *pod)
{
    if (!owner_fails_to_create(sched_owner(pod)))
        return false;
    struct arena scratch = {0};
    struct creations none = creations_new(sched, &scratch);
    bool unexplained = !quota_refusal(&none, pod->pod);
    arena_free(&scratch);
    return unexplained;
}
