/* A pod's claims, followed to their volumes and classes: what the volume filters have in common. */
#ifndef SCHED_MOUNTS_H
#define SCHED_MOUNTS_H

#include "core.h"

struct mount {
    const char *namespace;
    const char *claim_name;
    const struct claim *claim;   /* NULL if it is missing; a template, for one yet to be made */
    const struct volume *volume; /* NULL while unbound */
    const char *class_name;
    const struct storage_class *class;
    const char *selected_node; /* where it is being provisioned, or NULL */
    bool ephemeral;
    bool takes_volume;      /* `volume` is free as yet, and goes to the claim when that is made */
    bool provisioned_blind; /* it will get a new volume before anyone knows the pod's node */
    const char *fault;      /* why no node will do, as the end of "claim NAME ...", or NULL */
};

/* Starts out zeroed; free its items. Smallest request first, as the scheduler binds them. */
struct mounts VEC(struct mount);

/* `class` may be NULL. */
bool class_provisions(const struct storage_class *class);
void mounts_resolve(struct sched *sched, const struct pod_info *info, struct mounts *out);
/* The free volume that an unbound claim would get on the node, or NULL. `chosen` are those that the
 * pod's other claims took. With NO_NODE, any volume is in reach. */
const struct volume *mounts_free_volume(struct sched *sched, const struct mount *mount, int node,
                                        const struct binding *chosen);
/* The name of a claim of the pod's that is `provisioned_blind`, or NULL. */
const char *mounts_blind_claim(struct sched *sched, const struct pod_info *info);
/* Notes which free volumes the pod takes by landing on the node. */
void mounts_assume_bindings(struct sched *sched, struct pod_info *info, int node);

#endif
