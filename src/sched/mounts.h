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
    const char *fault; /* why no node will do, as the end of "claim NAME ...", or NULL */
};

/* Starts out zeroed; free its items. Smallest request first, as the scheduler binds them. */
struct mounts VEC(struct mount);

void mounts_resolve(struct sched *sched, const struct resident *resident, struct mounts *out);
/* The free volume that an unbound claim would get on the node, or NULL. `chosen` are those that the
 * pod's other claims took. */
const struct volume *mounts_free_volume(struct sched *sched, const struct mount *mount, int node,
                                        const struct binding *chosen);
/* Notes which free volumes the pod takes by landing on the node. */
void mounts_assume_bindings(struct sched *sched, struct resident *resident, int node);

#endif
