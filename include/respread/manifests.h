/* What a set of manifests would put into a cluster. Its objects are interned in a store's pool, but
 * are not in the store. The lists are in the arena of whoever read them. */
#ifndef RESPREAD_MANIFESTS_H
#define RESPREAD_MANIFESTS_H

#include "respread/meta.h"

#define ROLLOUT_KIND "Rollout"
/* The name under which a skipped manifest counts as a finding. */
#define FINDING_NOT_SIMULATED "not-simulated"

/* An object that would make pods, in a way that respread does not follow. */
struct skipped_manifest {
    const char *namespace;
    const char *title;    /* kind/name */
    const char *accepted; /* its annotation ANNOTATION_AUDIT_IGNORE, or "" */
};

/* Ready when zeroed. */
struct manifests {
    struct VEC(const char *) paths;
    /* In written order. An owner that omits its replicas has UNSET. An Argo Rollout is here as the
     * ReplicaSet that it would make, which has its name, and has it as its controller. */
    struct VEC(const struct meta *) objects;
    struct VEC(struct skipped_manifest) skipped;
};

#endif
