/* What respread knows of the controllers that own pods. Each kind is one row of a table, which the
 * rest of the program asks in place of comparing names. */
#ifndef RESPREAD_OWNERS_H
#define RESPREAD_OWNERS_H

#include "respread/objects.h"

/* What an owner's pods are to each other. */
enum pod_role {
    ROLE_REPLICA, /* any stands in for any other */
    ROLE_MEMBER,  /* each has a name and a state of its own, which its replacement takes over */
    ROLE_TASK,    /* each only has to finish */
    ROLE_AGENT,   /* each serves its own node, and goes with it */
};

/* When an owner creates a pod in place of one that is evicted. */
enum replacement_moment {
    REPLACED_BESIDE = 1, /* while the old pod still holds its room */
    REPLACED_AFTER = 2
};

/* Whether it has the scale subresource, without which a budget that is a percentage or a
 * maxUnavailable allows nothing. */
enum scale {
    SCALE_UNKNOWN,
    SCALE_PRESENT,
    SCALE_ABSENT
};

struct owner_kind {
    const char *name;
    const char *group; /* of its API; NULL for any */
    enum pod_role role;
    unsigned moments; /* enum replacement_moment; 0 where there is no telling */
    enum scale scale;
    bool makes_pods;     /* from a template that respread reads, so it needs no trust */
    bool is_revision;    /* those under one controller, of whatever kind, are one workload */
    bool fixed_template; /* its pods' own controller never has its template edited */
    bool surges;         /* a pod can be released from it, so that the new one starts first */
    bool (*is_rolling_out)(const struct owner *owner); /* NULL if its status does not say */
};

/* Every kind that has no row shares one, as does a NULL reference. */
NEVER_NULL const struct owner_kind *owner_kind_of(const struct owner_reference *reference);
NEVER_NULL const struct owner_kind *owner_kind(const struct owner *owner);
/* Whether objects of the kind are a struct owner. */
static inline bool kind_is_owner(enum kind kind)
{
    return kind >= KIND_DEPLOYMENT && kind <= KIND_JOB;
}

/* The top-level controller whose workload the owner's pods are part of, which may be itself. Only
 * the API version, the kind and the name are sure to be set. */
struct owner_reference owner_top(const struct owner *owner);
/* Whoever maintains the object and would undo an edit, such as an operator's resource; or NULL. */
const struct owner_reference *meta_operator(const struct meta *meta);
/* The same of a pod's workload, whose Deployment or other owner is `top`. That is NULL where the
 * operator makes the pod itself. */
const struct owner_reference *pod_operator(const struct pod *pod, const struct owner *top);

/* The Deployment that the pod names as its controller, or NULL. Such a pod is no replica of it:
 * either a surge has released it, or it is a worker that a replica has started, as Flink's are. */
const struct owner_reference *pod_direct_deployment(const struct pod *pod);
/* The LeaderWorkerSet that these labels of a pod or a template name. Its `name` is NULL if none. */
struct owner_reference labels_group_owner(struct labels labels);
/* Whether the pod is one of several that are all restarted when any of them goes. */
bool pod_is_in_group(const struct pod *pod);
/* For two pods of one workload. */
bool pods_share_group(const struct pod *a, const struct pod *b);

/* What in a Deployment's spec says that an old and a new pod must not run at once, or NULL. */
const char *owner_runs_alone(const struct owner *deployment);
/* By its own status. Pods can also show a rollout: see owner_revision_of. */
bool owner_is_rolling_out(const struct owner *owner);

enum revision {
    REVISION_UNKNOWN,
    REVISION_CURRENT,
    REVISION_OUTDATED
};

/* Whether the pod was made from the owner's template as it is now. Only a StatefulSet says. */
enum revision owner_revision_of(const struct owner *owner, const struct pod *pod);

/* These take NULL for an owner that is not known. */

/* Whether it reports that its pods are refused, as by a webhook or by Pod Security. Only a
 * ReplicaSet or a ReplicationController does. */
bool owner_fails_to_create(const struct owner *owner);
/* Whether it is a Job without a number of completions, which starts no pod after a success. */
bool owner_has_emptied_queue(const struct owner *owner);
/* Whether it is a StatefulSet that creates a pod only when all before it are Ready. */
bool owner_is_ordered(const struct owner *owner);
/* The pod's place among those that a StatefulSet wants, from 0. Negative for any other pod. */
int64_t owner_place_of(const struct owner *owner, const struct pod *pod);
/* Whether a StatefulSet wants both pods, and `a` has the earlier place. */
bool owner_puts_before(const struct owner *owner, const struct pod *a, const struct pod *b);

#endif
