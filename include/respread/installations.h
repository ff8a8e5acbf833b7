/* The Deployments and CronJobs that run respread.
 *
 * The pause of an installation stops every run from outside the cluster too. A run inside it is an
 * installation itself, and obeys only its own, so that no tenant can stop it. */
#ifndef RESPREAD_INSTALLATIONS_H
#define RESPREAD_INSTALLATIONS_H

#include "respread/kube.h"
#include "respread/map.h"

#define DEFAULT_STATE_NAME "respread-state"

struct installation {
    const char *workload;      /* "CronJob respread/respread"; NULL for runs from outside */
    const char *own_namespace; /* these two are as its flags set them */
    const char *state_name;
    bool suspended; /* or scaled to zero */
};
struct installation_list VEC(struct installation);

/* Appends those in one namespace, or with NULL in all. A kind that the caller may not list counts
 * as having none. */
MUST_CHECK bool installations_list(struct kube *kube, const char *namespace, struct arena *arena,
                                   struct installation_list *found, struct error *error);

/* Ready as `{.asked.arena = arena}`. */
struct installations {
    struct map asked;        /* the set of namespaces that have been looked into */
    struct texts namespaces; /* those of them that have an installation */
};

/* Looks into each namespace that the store shows as paused, unless it has before. */
MUST_CHECK bool installations_find_paused(struct installations *known, struct kube *kube,
                                          const struct store *store, struct error *error);

#endif
