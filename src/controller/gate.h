/* The one way to a write on a pod or a node, with the checks that come before each. What disrupts
 * or marks is done only while nothing says stop; what takes a mark back is done regardless. Only
 * the nominator writes besides, to see pods through their scheduling gate. */
#ifndef CONTROLLER_GATE_H
#define CONTROLLER_GATE_H

#include "cycle.h"

/* For the writes that follow from one look at the store. */
struct gate {
    struct cycle *cycle;
    struct pool *pool; /* of the objects that are read past the informer */
    int64_t lapses_ms; /* on the steady clock */
    bool lapsed;
    int64_t waited_ms; /* for Kubernetes' controllers */
};

struct gate gate_open(struct cycle *cycle);
void gate_close(struct gate *gate);

/* REPLY_REFUSED, but for a server that is out of reach or overloaded, which has not said no. */
enum reply gate_reply_to_failure(const struct error *why);

/* The checks alone. */
enum reply gate_check(struct gate *gate, const char *namespace, struct error *why);
/* `reason` is for admission webhooks and audit logs. */
enum reply gate_evict(struct gate *gate, const struct pod *pod, const char *reason,
                      struct error *why);
enum reply gate_release(struct gate *gate, const struct pod *pod, struct error *why);
/* For a surge that is taken up. If this fails, another installation may undo the surge. */
void gate_extend_release(struct gate *gate, const struct pod *released);

/* The next four are dry runs, with no checks. They are never in doubt. */
enum reply gate_try_eviction(struct gate *gate, const struct pod *pod, const char *reason,
                             struct error *why);
enum reply gate_try_release(struct gate *gate, const struct pod *pod, struct error *why);
enum reply gate_try_steering(struct gate *gate, const char *node, struct error *why);
/* It is also trouble if the store shows the pod as Ready, and the server does not. */
enum reply gate_try_restore(struct gate *gate, const struct pod *released,
                            const struct meta *replica_set, struct error *why);

/* The next four end a surge that is called off, so nothing stops them. */

/* Evicts one of its two pods. */
enum reply gate_evict_surplus(struct gate *gate, const struct pod *pod, const char *reason,
                              struct error *why);
enum reply gate_restore(struct gate *gate, const struct pod *released,
                        const struct meta *replica_set, struct error *why);
/* The same, and has the ReplicaSet delete `surplus`, which is no more Ready than its other pods. */
enum reply gate_restore_in_place_of(struct gate *gate, const struct pod *released,
                                    const struct meta *replica_set, const struct pod *surplus,
                                    struct error *why);
/* Takes back the cost that this sets, and leaves one that `pod` shows as its own. */
void gate_clear_deletion_cost(struct gate *gate, const struct pod *pod);

/* Cordons them in order, up to one that fails, and gives the scheduler time to see it. */
enum reply gate_cordon(struct gate *gate, struct texts nodes, struct error *why);

/* Taints all of the nodes, and gives the scheduler time to see it; or else leaves none tainted. */
enum reply gate_steer(struct gate *gate, const char *namespace, struct texts nodes,
                      struct error *why);
/* If this fails, another installation may lift the taints in the end. */
void gate_renew_steering(struct gate *gate, struct texts nodes);
/* Those that cannot be reached go into cycle->tainted. */
void gate_unsteer(struct gate *gate, struct texts nodes);
/* Lifts that installation's taint, if it is past its deadline. Returns whether it did. */
bool gate_unsteer_lapsed(struct gate *gate, const struct node *node, const char *installation);
/* Tries those again. Fails if any is left. */
MUST_CHECK bool gate_unsteer_rest(struct gate *gate, struct error *why);

/* Lifts the scheduling gate of a pod that no run attends to. */
MUST_CHECK bool gate_lift_left_over(struct gate *gate, const struct pod *gated, struct error *why);

#endif
