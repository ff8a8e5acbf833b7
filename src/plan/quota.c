/* Part of rule 2: the namespace's ResourceQuotas admit the replacement. A terminating pod still
 * counts against a quota, so a ReplicaSet's replacement needs room beside the pod it replaces. */
#include "planner.h"

#define ONE_MILLI 1000

static bool crosses_namespaces(struct pod_terms terms)
{
    EACH (term, terms)
        if (term->namespaces.count || term->namespace_selector)
            return true;
    return false;
}

static bool is_in_scope(const struct requirement *scope, const struct pod_spec *spec)
{
    if (text_eq(scope->key, "PriorityClass"))
        return requirement_holds(scope,
                                 text_empty(spec->priority_class) ? NULL : spec->priority_class);
    if (text_eq(scope->key, "Terminating") || text_eq(scope->key, "NotTerminating"))
        return text_eq(scope->key, "Terminating") == (spec->active_deadline_seconds != UNSET);
    if (text_eq(scope->key, "BestEffort") || text_eq(scope->key, "NotBestEffort"))
        return text_eq(scope->key, "BestEffort") == (pod_qos(spec) == QOS_BEST_EFFORT);
    return text_eq(scope->key, "CrossNamespacePodAffinity") &&
           (crosses_namespaces(spec->affinity) || crosses_namespaces(spec->anti_affinity) ||
            crosses_namespaces(spec->preferred_affinity) ||
            crosses_namespaces(spec->preferred_anti_affinity));
}

static bool applies_to(const struct quota *quota, const struct pod_spec *spec)
{
    EACH (scope, quota->scopes)
        if (!is_in_scope(&(struct requirement){.key = *scope, .op = OPERATOR_EXISTS}, spec))
            return false;
    EACH (scope, quota->scope_selector)
        if (!is_in_scope(scope, spec))
            return false;
    return true;
}

/* A pod's ephemeral volumes each bring a claim. */
static int64_t claims_charge(const struct pod_spec *spec, const char *name)
{
    static const char class_suffix[] = ".storageclass.storage.k8s.io/";
    const char *suffix = strstr(name, class_suffix),
               *what = suffix ? suffix + strlen(class_suffix) : name;
    int64_t total = 0;
    EACH (volume, spec->volumes) {
        const char *class = volume->ephemeral ? claim_class(volume->ephemeral) : NULL;
        if (!class || (suffix && *class &&
                       (strlen(class) != (size_t)(suffix - name) || !text_starts(name, class))))
            continue;
        if (text_eq(what, "requests.storage"))
            total = quantity_add(total, amounts_get(volume->ephemeral->spec.requests, "storage"));
        else if (text_eq(what, "persistentvolumeclaims") ||
                 text_eq(what, "count/persistentvolumeclaims"))
            total += ONE_MILLI;
    }
    return total;
}

/* The resource that a quota's entry limits, and how containers state it. */
static const char *resource_of(const char *name, unsigned *view)
{
    *view = text_starts(name, "limits.") ? REQUEST_LIMITS : REQUEST_PLAIN;
    return *view || text_starts(name, "requests.") ? strchr(name, '.') + 1 : name;
}

static int64_t charge(const struct quota *quota, const struct pod *pod, const char *name)
{
    unsigned view;
    const char *resource = resource_of(name, &view);
    if (!applies_to(quota, pod->spec))
        return 0;
    if (text_eq(name, "pods") || text_eq(name, "count/pods"))
        return ONE_MILLI;
    return quantity_add(pod_request(pod, resource, view), claims_charge(pod->spec, name));
}

static bool all_state(struct containers containers, const char *resource, unsigned view)
{
    EACH (container, containers)
        if (!amounts_find(view ? container->limits : container->requests, resource))
            return false;
    return true;
}

/* A quota on cpu or memory refuses a pod in which any container leaves it out. */
static bool is_stated(const struct pod_spec *spec, const char *name)
{
    unsigned view;
    const char *resource = resource_of(name, &view);
    return (!text_eq(resource, "cpu") && !text_eq(resource, "memory")) || spec->requests.count ||
           spec->limits.count ||
           (all_state(spec->containers, resource, view) &&
            all_state(spec->init_containers, resource, view));
}

static int64_t *simulated_use(struct planner *planner, const struct quota *quota, const char *name)
{
    return map_counter(&planner->simulated, MAP_KEY(quota, name));
}

static struct hold check_limit(struct planner *planner, const struct quota *quota,
                               const struct amount *hard, const struct resident *pod,
                               const struct pod *heir)
{
    if (!is_stated(heir->spec, hard->name))
        return hold_because(planner, HOLD_QUOTA,
                            "ResourceQuota %s requires %s, which a replacement would not state",
                            quota->meta.name, hard->name);
    int64_t wanted = charge(quota, heir, hard->name);
    if (!wanted)
        return NO_HOLD;
    int64_t used = quantity_add(amounts_get(quota->used, hard->name),
                                *simulated_use(planner, quota, hard->name));
    int64_t needed = quantity_add(used, wanted);
    if (owners_timing(planner, pod) == REPLACED_WHEN_GONE)
        needed = quantity_add(needed, -charge(quota, pod->pod, hard->name));
    EACH_POINTER (flight, planner->flights)
        if (flight->open && !flight->heir_uid && flight->move->namespace == quota->meta.namespace)
            needed = quantity_add(needed, charge(quota, &flight->heir_pod, hard->name));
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
                               const struct resident *pod, const struct pod *heir)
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

struct hold quota_check(struct planner *planner, const struct resident *pod)
{
    const struct pod *heir = sched_replacement(planner->sched, pod)->pod;
    struct objects quotas =
        store_list_in(planner->options.store, KIND_QUOTA, pod->pod->meta.namespace);
    EACH (quota, quotas) {
        struct hold hold =
            applies_to(*quota, heir->spec) ? check_quota(planner, *quota, pod, heir) : NO_HOLD;
        if (hold.reason)
            return hold;
    }
    return NO_HOLD;
}

void quota_charge(struct planner *planner, const struct flight *flight)
{
    struct objects quotas =
        store_list_in(planner->options.store, KIND_QUOTA, flight->move->namespace);
    EACH (object, quotas) {
        const struct quota *quota = *object;
        EACH (hard, quota->hard) {
            int64_t *use = simulated_use(planner, quota, hard->name);
            *use = quantity_add(*use, charge(quota, &flight->heir_pod, hard->name) -
                                          charge(quota, flight->move->pod, hard->name));
        }
    }
}
