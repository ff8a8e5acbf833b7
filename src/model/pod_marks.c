/* What other projects' annotations and labels say about a pod. */
#include <strings.h>

#include "respread/clock.h"
#include "respread/pod.h"

static bool is_any_of(const char *value, const char *const *words)
{
    for (; value && *words; words++)
        if (strcasecmp(value, *words) == 0)
            return true;
    return false;
}

/* Karpenter counts a duration from the pod's start, and ignores a value that it cannot read. */
static struct stay_request asks_karpenter(const struct pod *pod, int64_t now_ms)
{
    const char *value = labels_get(pod->meta.annotations, ANNOTATION_DO_NOT_DISRUPT);
    int64_t duration_ms;
    if (text_eq(value, "true"))
        return (struct stay_request){ANNOTATION_DO_NOT_DISRUPT, value, 0};
    if (!value || !clock_parse_duration(value, &duration_ms) || !duration_ms)
        return (struct stay_request){0};
    int64_t until_ms = pod->started_ms ? pod->started_ms + duration_ms : 0;
    if (until_ms && until_ms <= now_ms)
        return (struct stay_request){0};
    return (struct stay_request){ANNOTATION_DO_NOT_DISRUPT, value, until_ms};
}

/* To descheduler any value means yes, but whoever writes "false" does not mean that. */
static bool refuses_eviction(const char *value)
{
    return is_any_of(value, (const char *const[]){"false", "no", "off", "never", "0", NULL});
}

struct stay_request pod_asks_to_stay(const struct pod *pod, int64_t now_ms)
{
    const char *safe = labels_get(pod->meta.annotations, ANNOTATION_SAFE_TO_EVICT),
               *evict = labels_get(pod->meta.annotations, ANNOTATION_EVICT);
    if (text_eq(safe, "false") || (text_eq(safe, "on-completion") && !pod_is_finished(pod)))
        return (struct stay_request){ANNOTATION_SAFE_TO_EVICT, safe, 0};
    if (refuses_eviction(evict))
        return (struct stay_request){ANNOTATION_EVICT, evict, 0};
    return asks_karpenter(pod, now_ms);
}

bool pod_asks_for_eviction(const struct pod *pod)
{
    const char *value = labels_get(pod->meta.annotations, ANNOTATION_EVICT);
    return value && !refuses_eviction(value);
}

/* Nearly every operator has a key that ends in "role", such as cnpg.io/instanceRole, spilo-role or
 * kubeblocks.io/role. Vault and OpenBao have a flag. */
bool pod_is_leader(const struct pod *pod)
{
    static const char *const roles[] = {"primary", "master", "leader", NULL}, *const flags[] = {
                                                                                  "vault-active",
                                                                                  "openbao-active",
                                                                                  NULL};
    EACH (label, pod->meta.labels)
        if (text_ends(label->key, "role") || text_ends(label->key, "Role")
                ? is_any_of(label->value, roles)
                : text_eq(label->value, "true") && is_any_of(label->key, flags))
            return true;
    return false;
}
