/* The marks that a surge leaves on pods, and steering on nodes.
 *
 * Each call reads its object afresh, and patches it on condition that nobody has written it since;
 * if somebody has, it begins again, a few times. Each is idempotent: a mark that is already as
 * wanted is MARK_DONE. `error` is set for any other result. An installation's name must be a valid
 * label value. As in kube.h, a client belongs to one thread. */
#ifndef RESPREAD_KUBE_MARKS_H
#define RESPREAD_KUBE_MARKS_H

#include "respread/clock.h"
#include "respread/kube.h"

enum mark_result {
    MARK_DONE,
    MARK_GONE,    /* no such object, or another uid, or terminating */
    MARK_REFUSED, /* nothing changed; the error's kind tells a no from a server out of reach */
    MARK_UNKNOWN  /* it may or may not have happened, and may yet */
};

/* Who makes a mark, when, and until when others are to leave it alone. */
struct mark_terms {
    const char *installation;
    int64_t now_ms;
    int64_t until_ms; /* a taint ignores this; see STEERING_LASTS_MS */
    bool dry_run;     /* the server answers as it would, and stores nothing */
};

/* Takes a pod from its ReplicaSet and makes `deployment` its controller, in one patch. If that is
 * denied, or `deployment` is NULL, the pod is left without one. Refused if another installation has
 * released it, or if it no longer has the controller and the pod-template-hash that `pod` shows. */
enum mark_result kube_release_pod(struct kube *kube, const struct pod *pod,
                                  const struct meta *deployment, struct mark_terms terms,
                                  struct error *error);
/* Moves its deadline, if it names one. */
enum mark_result kube_extend_release(struct kube *kube, const struct pod *released,
                                     int64_t until_ms, struct error *error);
/* Puts its labels, annotations and owner back as they were. If the ReplicaSet then has a pod too
 * many, it deletes one. Refused if `released` names an installation and the pod now another. */
enum mark_result kube_restore_pod(struct kube *kube, const struct pod *released,
                                  const struct meta *replica_set, bool dry_run,
                                  struct error *error);
/* Of pods that are equally Ready, a ReplicaSet deletes the cheapest. NULL removes the cost. */
enum mark_result kube_set_deletion_cost(struct kube *kube, const struct pod *pod, const char *cost,
                                        struct error *error);
#define LOWEST_DELETION_COST "-2147483648"

/* As kubectl cordon does. It is no mark: nothing takes it back. */
enum mark_result kube_cordon(struct kube *kube, const char *node, struct error *error);

/* A taint's deadline is this long after its timeAdded. */
#define STEERING_LASTS_MS (5 * MINUTE_MS)

/* Refused if another installation's taint is there. An unnamed one is taken over. */
enum mark_result kube_add_steering(struct kube *kube, const char *node, struct mark_terms terms,
                                   struct error *error);
/* Does nothing unless the node has this installation's taint. */
enum mark_result kube_renew_steering(struct kube *kube, const char *node, const char *installation,
                                     int64_t now_ms, struct error *error);
/* Removes this installation's taint or an unnamed one, also from a node that is terminating; for
 * NULL, any. Another installation's stays, which is MARK_DONE. */
enum mark_result kube_remove_steering(struct kube *kube, const char *node, const char *installation,
                                      struct error *error);

/* Whether a released pod, or a node's steering taint, is past its deadline. False if that cannot be
 * told. */
bool kube_mark_has_lapsed(struct kube *kube, const struct meta *marked, int64_t now_ms);

#endif
