#include "respread/quota.h"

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

bool quota_applies_to(const struct quota *quota, const struct pod_spec *spec)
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

int64_t quota_charge(const struct quota *quota, const struct pod *pod, const char *name)
{
    unsigned view;
    const char *resource = resource_of(name, &view);
    if (!quota_applies_to(quota, pod->spec))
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

bool quota_is_stated(const struct pod_spec *spec, const char *name)
{
    unsigned view;
    const char *resource = resource_of(name, &view);
    return (!text_eq(resource, "cpu") && !text_eq(resource, "memory")) || spec->requests.count ||
           spec->limits.count ||
           (all_state(spec->containers, resource, view) &&
            all_state(spec->init_containers, resource, view));
}
