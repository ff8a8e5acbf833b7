/* A cluster in miniature for a live planner to work on: controllers, a scheduler and kubelets that
 * act on a store one step at a time, in an order and with ties that a seed decides. */
#ifndef TESTS_STAGE_H
#define TESTS_STAGE_H

#include "cluster.h"
#include "respread/plan.h"

struct stage {
    struct store *store;
    struct policy_set *policies;
    const struct scheduler_config *scheduler;
    uint64_t dice;
    int64_t now_ms;
    int pods_made;

    /* Faults; each names a label app=, or is NULL */
    const char *never_ready;
    const char *never_replaced;
    const char *never_scheduled;
    const char *never_gone;
    const char *refused;
    const char *forced_node; /* where the scheduler puts every pod, whatever it should do */

    /* Called before each eviction; may be NULL. */
    void (*on_eviction)(struct stage *stage, const struct move *move);
    void *context;
    size_t most_in_flight;
};

/* `settings` are top-level lines of the policy, and `profile` is a flow mapping of plugin names to
 * their arguments: "{DefaultEvictor: {minReplicas: 2}, RemoveDuplicates: {}}". */
struct stage stage_new(const char *cluster, const char *profile, const char *settings);
void stage_free(struct stage *stage);
/* From 0 to below `sides`. */
int stage_roll(uint64_t *dice, int sides);

/* Each gives a planner that has planned, and that the caller frees. */
struct planner *stage_dry_run(struct stage *stage, const struct plan **plan);
/* Runs a live cycle to its end, then lets the cluster come to rest. */
struct planner *stage_cycle(struct stage *stage, const struct plan **plan);

/* "web-0:a1>c1|c2 ... / web-1,web-2:no-room", with the outcome after each move that has one. */
const char *stage_summary(const struct plan *plan, struct arena *arena);

#endif
