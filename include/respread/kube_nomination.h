/* The requests of steering by nomination.
 *
 * An admission policy reads a ConfigMap in which each entry is the UID of an owner and a deadline.
 * Until then it gives that owner's new pods the scheduling gate GATE_NOMINATION. Each call here is
 * tried once, and briefly. As in kube.h, a client belongs to one thread. */
#ifndef RESPREAD_KUBE_NOMINATION_H
#define RESPREAD_KUBE_NOMINATION_H

#include "respread/clock.h"
#include "respread/kube.h"

/* How long an entry lasts at most, and how often a live run renews it. */
#define NOMINATION_LASTS_MS (10 * SECOND_MS)
#define NOMINATION_RENEWAL_MS (2 * SECOND_MS)

/* Where that ConfigMap is. */
struct nominations {
    const char *namespace;
    const char *name;
};

/* The entries, in `arena` and in no order. Fails with status 404 if there is no such ConfigMap. */
MUST_CHECK bool kube_read_nominations(struct kube *kube, struct nominations map,
                                      struct arena *arena, struct labels *entries,
                                      struct error *error);
/* Gives some owners a new deadline, by the server's clock, and removes others. The rest stay. */
MUST_CHECK bool kube_write_nominations(struct kube *kube, struct nominations map,
                                       struct texts renewed, struct texts removed,
                                       struct error *error);

/* Both succeed for a pod that is gone. Lifting leaves other gates alone, and is idempotent. */
MUST_CHECK bool kube_nominate_pod(struct kube *kube, const struct meta *pod, const char *node,
                                  struct error *error);
MUST_CHECK bool kube_lift_gate(struct kube *kube, const struct meta *pod, struct error *error);
/* Logs that the pod stays gated, with the kubectl line that lifts its gate. */
void kube_warn_of_gate(const struct meta *pod, const struct error *why);

#endif
