#include "rights.h"

#include "respread/kube_preflight.h"
#include "respread/log.h"

enum feature {
    FEATURE_SURGE,
    FEATURE_STEERING,
    FEATURE_NOMINATION, /* a cycle goes on without it */
    FEATURE_COUNT
};

#define RULE "the RBAC rule {apiGroups: [\"%s\"], resources: [%s], verbs: [%s]}"

static const struct right {
    enum feature feature;
    const char *verb;
    const char *group;
    const char *resource;
} rights[] = {
    {FEATURE_SURGE, "list", "autoscaling", "horizontalpodautoscalers"},
    {FEATURE_SURGE, "watch", "autoscaling", "horizontalpodautoscalers"},
    {FEATURE_SURGE, "patch", "", "pods"},
    {FEATURE_STEERING, "patch", "", "nodes"},
    {FEATURE_NOMINATION, "patch", "", "pods"},
    {FEATURE_NOMINATION, "patch", "", "pods/status"},
    {FEATURE_NOMINATION, "create", "", "pods"},
};

bool rights_check(struct cycle *cycle, bool evicts, struct error *error)
{
    static const char *const settings[FEATURE_COUNT] = {
        [FEATURE_SURGE] = "surge", [FEATURE_STEERING] = "steering"};
    const bool on[FEATURE_COUNT] = {[FEATURE_SURGE] = policy_set_surges(cycle->policies),
                                    [FEATURE_STEERING] =
                                        cycle->policies->cluster.steering == STEERING_TAINTS};
    bool reads_autoscalers = on[FEATURE_SURGE];
    for (size_t i = 0; i < COUNT_OF(rights); i++) {
        const struct right *right = &rights[i];
        bool allowed = true;
        if (on[right->feature] && !kube_may(cycle->controller->kube, right->verb, right->group,
                                            right->resource, &allowed, error))
            return false;
        if (allowed)
            continue;
        error_format(error, ERROR_SERVER,
                     "respread.%s needs " RULE ", which the chart grants with rbac.%s=true",
                     settings[right->feature], right->group, right->resource, right->verb,
                     settings[right->feature]);
        if (evicts)
            return false;
        log_warning("%s", error->text);
        reads_autoscalers &= !*right->group;
    }
    return controller_follow(cycle->controller, KIND_AUTOSCALER, reads_autoscalers, error);
}

/* Sets `missing` to the first of a feature's rights that the caller lacks, or to NULL. */
static bool find_missing(struct kube *kube, enum feature feature, const struct right **missing,
                         struct error *error)
{
    *missing = NULL;
    for (size_t i = 0; !*missing && i < COUNT_OF(rights); i++) {
        bool allowed = true;
        if (rights[i].feature == feature &&
            !kube_may(kube, rights[i].verb, rights[i].group, rights[i].resource, &allowed, error))
            return false;
        *missing = allowed ? NULL : &rights[i];
    }
    return true;
}

bool rights_allow_nomination(struct kube *kube, struct error *why_not)
{
    const struct right *missing;
    return find_missing(kube, FEATURE_NOMINATION, &missing, why_not) &&
           (!missing || error_set(why_not, ERROR_SERVER, "respread lacks " RULE, missing->group,
                                  missing->resource, missing->verb));
}

static void fit_policy(struct policy *policy, const struct right *const *lacks)
{
    policy->surge = lacks[FEATURE_SURGE] ? SURGE_NEVER : policy->surge;
    policy->steering = lacks[FEATURE_STEERING] ? STEERING_OFF : policy->steering;
}

bool rights_fit_policies(struct cycle *cycle, struct error *error)
{
    struct kube *kube = cycle->controller->kube;
    const struct right *lacks[FEATURE_COUNT];
    if (!find_missing(kube, FEATURE_SURGE, &lacks[FEATURE_SURGE], error) ||
        !find_missing(kube, FEATURE_STEERING, &lacks[FEATURE_STEERING], error))
        return false;
    fit_policy(&cycle->policies->cluster, lacks);
    EACH (policy, cycle->policies->namespaces)
        fit_policy(policy, lacks);
    return true;
}
