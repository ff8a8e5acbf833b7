/* The marks that a surge leaves on pods, and steering on nodes.
 *
 * Each call reads its object afresh, and patches it on condition that nobody has written it since;
 * if somebody has, it begins again, a few times. Each is idempotent: a mark that is already as
 * wanted is MARK_DONE. `error` is set for any other result. An installation's name must be a valid
 * label value. As in kube.h, a client belongs to one thread. */
#ifndef RESPREAD_KUBE_MARKS_H
#define RESPREAD_KUBE_MARKS_H

#include "respread/kube.h"

enum mark_result {
    MARK_DONE,
    MARK_GONE,    /* no such object, or another uid, or terminating */
    MARK_REFUSED, /* nothing changed; the error's kind tells a no from a server out of reach */
    MARK_UNKNOWN  /* it may or may not have happened, and may yet */
};

/* Takes a pod from its ReplicaSet, in one patch. Refused if another installation has released it,
 * or if it no longer has the controller and the pod-template-hash that `pod` shows. */
enum mark_result kube_release_pod(struct kube *kube, const struct pod *pod,
                                  const char *installation, int64_t now_ms, struct error *error);
/* Puts its labels and annotations back as they were. The ReplicaSet then deletes a pod, so lower
 * the new one's cost first. Refused if `released` names an installation and the pod now another. */
enum mark_result kube_restore_pod(struct kube *kube, const struct pod *released,
                                  struct error *error);
/* Makes a pod the first that its ReplicaSet deletes. */
enum mark_result kube_lower_deletion_cost(struct kube *kube, const struct pod *pod,
                                          struct error *error);

/* Refused if another installation's taint is there. An unnamed one is taken over. */
enum mark_result kube_add_steering(struct kube *kube, const char *node, const char *installation,
                                   struct error *error);
/* Removes this installation's taint or an unnamed one, also from a node that is terminating; for
 * NULL, any. Another installation's stays, which is MARK_DONE. */
enum mark_result kube_remove_steering(struct kube *kube, const char *node, const char *installation,
                                      struct error *error);

#endif
