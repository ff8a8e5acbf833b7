/* A cluster in miniature for a live planner to work on: controllers, a scheduler and kubelets that
 * act on a store one step at a time, in an order and with ties that a seed decides. */
#ifndef TESTS_STAGE_H
#define TESTS_STAGE_H

#include "cluster.h"
#include "respread/runner.h"

#define EVERY_APP "*"

struct stage {
    struct store *store;
    struct policy_set *policies;
    const struct scheduler_config *scheduler;
    const struct history *history;
    const char *own_pod; /* in the namespace respread */
    struct texts installations;
    struct orders orders;
    bool uncached;
    uint64_t dice;
    int64_t now_ms;
    int pods_made;
    struct VEC(const struct move *) nominating; /* whose owners' new pods are gated */

    /* Faults; each names a label app=, or is EVERY_APP or NULL */
    const char *never_ready;
    const char *never_replaced;
    const char *never_scheduled;
    const char *never_gone;
    const char *refused;
    const char *unanswered; /* the eviction of its pods is lost on the way */
    const char *bad_image;  /* its pods wait in ImagePullBackOff */
    const char *crashing;   /* its new pods stop being Ready after `crash_after_ms` */
    int64_t crash_after_ms;
    int budget_refusals;     /* so many evictions are refused, though the store shows no cause */
    int refuses_one_in;      /* of all evictions; 0 for none */
    const char *forced_node; /* where the scheduler puts every pod, whatever it should do */
    int late_one_in;         /* of its chances, a gated pod goes on before the runner has seen it */
    const char *nomination_lacks;

    /* Called before each eviction; may be NULL. */
    void (*on_eviction)(struct stage *stage, const struct move *move);
    /* Called with each new pod, which it may change, as admission does; may be NULL. */
    void (*on_creation)(struct stage *stage, struct pod *pod);
    /* Called before each look at the cluster, which it may change; may be NULL. */
    void (*on_pass)(struct stage *stage, struct planner *planner);
    void *context;
    size_t most_in_flight;
};

/* `settings` are top-level lines of the policy, and `profile` is a flow mapping of plugin names to
 * their arguments: "{DefaultEvictor: {minReplicas: 2}, RemoveDuplicates: {}}". */
struct stage stage_new(const char *cluster, const char *profile, const char *settings);
void stage_free(struct stage *stage);
/* From 0 to below `sides`. */
int stage_roll(uint64_t *dice, int sides);

/* What others do to the cluster. Each leaves the ReplicaSets to follow as they would. */
void stage_delete_pod(struct stage *stage, const struct pod *old);
/* A Deployment by one replica, by the name of its ReplicaSet. */
void stage_scale(struct stage *stage, const char *namespace, const char *set, int64_t replicas);
void stage_cordon(struct stage *stage, const char *name, bool cordoned);
/* The app's pods that are Ready. */
int stage_ready(const struct stage *stage, const char *app);

/* Each gives a planner that has planned, and that the caller frees. */
struct planner *stage_dry_run(struct stage *stage, const struct plan **plan);
/* Runs a live cycle to its end, then lets the cluster come to rest. */
struct planner *stage_cycle(struct stage *stage, const struct plan **plan);

/* "web-0:a1>c1|c2 ... / web-1,web-2:no-room", with ! after a node that is nominated, ^ after a
 * surge, ~a1 for each node steered from, and the outcome after each move that has one. */
const char *stage_summary(const struct plan *plan, struct arena *arena);

#endif
