/* What the store shows of a step in flight: questions, with no side effects. */
#ifndef PLAN_RUN_EVIDENCE_H
#define PLAN_RUN_EVIDENCE_H

#include "../attempt.h"

/* NULL unless the store has a pod of that name and uid. */
const struct pod *evidence_find_pod(const struct store *store, const char *namespace,
                                    const char *name, const char *uid);
/* NULL if the move has none yet, or if that is gone. */
const struct pod *evidence_find_replacement(const struct store *store, const struct move *move);
struct baseline evidence_baseline(const struct view *view, const struct attempt *attempt,
                                  struct arena *arena);

/* How many pods like this one have no node. The scheduler may give any of them the room. */
int64_t evidence_waiting_twins(const struct store *store, const struct pod *pod);

/* The pods of the step's owner, but for the old one. */
struct offspring {
    const struct owner *owner; /* as it is now; NULL if it is gone, or of an unknown kind */
    bool owner_gone;
    int64_t active;
    int64_t ready;
    int64_t ready_earlier;  /* of a StatefulSet's, those that come before the old pod */
    int64_t live_siblings;  /* of those that there were when it began, the ones with a node */
    int64_t newcomers;      /* the replacement among them */
    const struct pod *best; /* the newcomer that has fared best, or NULL */
};

struct offspring evidence_offspring(const struct store *store, struct flights in_flight,
                                    const struct attempt *attempt);
/* Why the owner will make no replacement and is right not to, as a clause; or NULL. */
const char *evidence_unwanted(const struct attempt *attempt, const struct offspring *offspring);
/* Whether a StatefulSet will make no replacement until an earlier pod is Ready. */
bool evidence_awaits_earlier_pod(const struct attempt *attempt, const struct offspring *offspring);
/* Whether the workload's template has changed since it began, or its Deployment is paused. */
bool evidence_rollout(const struct store *store, const struct attempt *attempt);
/* What others have changed that the prediction rested on, as a clause; or NULL. `landed_on` may be
 * empty. The view must be current, and have the replacement. */
const char *evidence_disturbance(const struct view *view, const struct attempt *attempt,
                                 const struct offspring *offspring, const char *landed_on);
/* The same, of the pods that have come or gone since; for a replacement that has fared badly. */
const char *evidence_intrusion(const struct store *store, const struct attempt *attempt,
                               const char *landed_on);

/* Whether the node is there and fit for the replacement, and no taint closes it. The same goes for
 * the view. */
bool evidence_is_open(const struct view *view, const struct attempt *attempt, const char *node);
/* Whether the pod's node is gone or not Ready. */
bool evidence_lost_its_node(const struct store *store, const struct pod *pod);
/* Whether the prediction had the node among the good ones. */
bool evidence_was_good(const struct attempt *attempt, const char *node);
/* A nomination alone may be for an ordinary binding. */
bool evidence_preempts(const struct store *store, const struct pod *pod);
/* A container has restarted, or waits for anything but its start. */
bool evidence_failing(const struct pod *pod);
int64_t evidence_restarts(const struct pod *pod);
/* For a pod that has failed, and so stays: whether a younger one has done better, or no more are
 * wanted. */
bool evidence_was_made_up_for(const struct store *store, const struct pod *pod);
struct readiness evidence_readiness(const struct pod *pod, int64_t now_ms);
/* How a pod has failed to stay Ready, as a clause; or NULL. It is no fault of the pod's if it is
 * being deleted, has completed, or has lost its node. */
const char *evidence_crash(const struct store *store, const struct pod *pod,
                           struct readiness readiness);

#endif
