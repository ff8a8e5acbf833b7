/* The two sources of measured utilization. Each fills `usage` in the arena of its maps. */
#ifndef KUBE_USAGE_SOURCE_H
#define KUBE_USAGE_SOURCE_H

#include "respread/kube.h"

MUST_CHECK bool usage_from_metrics_api(struct kube *kube, struct usage *usage, struct error *error);
/* `policy` says where Prometheus is. */
MUST_CHECK bool usage_from_prometheus(struct kube *kube, const struct policy *policy,
                                      struct usage *usage, struct error *error);

#endif
