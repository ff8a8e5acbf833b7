/* The pause of an installation stops every run from outside the cluster too. A run inside it is an
 * installation itself, and obeys only its own, so that no tenant can stop it. */
#ifndef RESPREAD_INSTALLATIONS_H
#define RESPREAD_INSTALLATIONS_H

#include "respread/kube.h"
#include "respread/map.h"

/* Ready as `{.asked.arena = arena}`. */
struct installations {
    struct map asked;        /* the set of namespaces that have been looked into */
    struct texts namespaces; /* those of them that have an installation */
};

/* Looks into each namespace that the store shows as paused, unless it has before. */
MUST_CHECK bool installations_find_paused(struct installations *known, struct kube *kube,
                                          const struct store *store, struct error *error);

#endif
