#include "respread/objects.h"

bool autoscaler_follows_memory(const struct autoscaler *autoscaler)
{
    EACH (metric, autoscaler->metrics)
        if (text_eq(metric->pod_resource, "memory") ||
            text_eq(metric->container_resource, "memory"))
            return true;
    return false;
}
