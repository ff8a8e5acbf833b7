/* What a pod costs a ResourceQuota, as the API server's admission counts it. Here `name` is one of
 * the quota's entries, such as "pods" or "limits.memory". */
#ifndef RESPREAD_QUOTA_H
#define RESPREAD_QUOTA_H

#include "respread/objects.h"

/* Whether the pod is within the quota's scopes. */
bool quota_applies_to(const struct quota *quota, const struct pod_spec *spec);
/* In thousandths; 0 for a pod outside the quota's scopes. */
int64_t quota_charge(const struct quota *quota, const struct pod *pod, const char *name);
/* A quota on cpu or memory refuses a pod in which any container leaves it out. */
bool quota_is_stated(const struct pod_spec *spec, const char *name);

#endif
