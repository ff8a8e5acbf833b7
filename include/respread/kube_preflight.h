/* Questions to the API server that are sent as writes, and change nothing. A dry-run eviction is
 * kube_evict's. As in kube.h, a client belongs to one thread. */
#ifndef RESPREAD_KUBE_PREFLIGHT_H
#define RESPREAD_KUBE_PREFLIGHT_H

#include "respread/kube.h"

/* Whether this client may do that in all namespaces. `group` is "" for the core group, and
 * `resource` may name a subresource, as in pods/eviction. */
MUST_CHECK bool kube_may(struct kube *kube, const char *verb, const char *group,
                         const char *resource, bool *allowed, struct error *error);

enum admission_answer {
    ADMISSION_ADMITTED,
    ADMISSION_REFUSED,
    ADMISSION_OVER_QUOTA, /* quota is asked last, so all else has admitted it */
    ADMISSION_NO_RIGHT,   /* RBAC keeps respread from asking */
    ADMISSION_UNKNOWN     /* no evidence either way */
};

struct admission {
    enum admission_answer answer;
    const struct pod *pod; /* as admitted, or NULL */
    struct error error;    /* with the server's own words, unless admitted */
};

/* Asks, as a dry run, to create the pod that the controller of `old` would make in its place. The
 * admitted pod is interned in `pool`. It has a made-up name, even for a StatefulSet. Without a
 * controller of a kind that respread reads, the answer is unknown. */
void kube_try_replacement(struct kube *kube, struct pool *pool, const struct pod *old,
                          struct admission *admission);
/* The same for a pod that asks for as little as one can, and whose controller has that UID. */
void kube_try_stand_in(struct kube *kube, struct pool *pool, const char *namespace,
                       const char *owner_uid, struct admission *admission);

#endif
