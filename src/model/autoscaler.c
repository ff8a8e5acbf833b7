#include "respread/objects.h"

bool autoscaler_targets(const struct autoscaler *autoscaler, const char *kind, const char *name)
{
    return text_eq(autoscaler->target_kind, kind) && text_eq(autoscaler->target_name, name);
}

bool autoscaler_follows_memory(const struct autoscaler *autoscaler)
{
    EACH (metric, autoscaler->metrics)
        if (text_eq(metric->pod_resource, "memory") ||
            text_eq(metric->container_resource, "memory"))
            return true;
    return false;
}

bool autoscaler_has_value_target(const struct autoscaler *autoscaler)
{
    EACH (metric, autoscaler->metrics)
        if (text_eq(metric->object_target, "Value") || text_eq(metric->external_target, "Value"))
            return true;
    return false;
}
