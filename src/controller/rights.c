#include "rights.h"

#include "respread/kube_preflight.h"
#include "respread/log.h"

enum feature {
    FEATURE_SURGE,
    FEATURE_STEERING
};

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
};

static bool follow_autoscalers(struct controller *controller, bool wanted, struct error *error)
{
    if (!controller->informer)
        return !wanted || informer_load_kind_once(controller->kube, controller->cluster.store,
                                                  KIND_AUTOSCALER, error);
    bool known = store_knows(controller->cluster.store, KIND_AUTOSCALER);
    informer_want(controller->informer, KIND_AUTOSCALER, wanted);
    return !wanted || known || informer_load(controller->informer, error);
}

bool rights_check(struct cycle *cycle, bool evicts, struct error *error)
{
    static const char *const settings[] = {
        [FEATURE_SURGE] = "surge", [FEATURE_STEERING] = "steering"};
    const bool on[] = {[FEATURE_SURGE] = policy_set_surges(cycle->policies),
                       [FEATURE_STEERING] = cycle->policies->cluster.steering == STEERING_TAINTS};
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
                     "respread.%s needs the RBAC rule {apiGroups: [\"%s\"], resources: [%s], "
                     "verbs: [%s]}, which the chart grants with rbac.%s=true",
                     settings[right->feature], right->group, right->resource, right->verb,
                     settings[right->feature]);
        if (evicts)
            return false;
        log_warning("%s", error->text);
        reads_autoscalers &= !*right->group;
    }
    return follow_autoscalers(cycle->controller, reads_autoscalers, error);
}
