/* The next step for a held pod: what would lift a hold, as a clause in the imperative. Its
 * placeholders take the hold's facts, as in causes.h. A cause that has no row, such as a rollout
 * that will end by itself, gets no advice. */
#ifndef PLAN_CAUSES_REMEDIES_H
#define PLAN_CAUSES_REMEDIES_H

// clang-format off
/* By the cause alone. */
#define CAUSE_REMEDIES(X)                                                                          \
    X(PREFERS_TO_STAY, "remove its prefer-no-eviction annotation")                                 \
    X(NO_THRESHOLD_CLASS, "create PriorityClass %s, or name another in priorityThreshold")         \
    X(CRITICAL, "lower its priority, if it is not as critical as that")                            \
    X(LOCAL_STORAGE,                                                                               \
      "list its local volumes, such as %s, in respread.ignoreLocalVolumes, if they hold nothing "  \
      "worth keeping")                                                                             \
    X(HAS_CLAIM, "take PodsWithPVC out of the DefaultEvictor's protections")                       \
    X(NO_BUDGET, "give it a PodDisruptionBudget")                                                  \
    X(NOT_SELECTED, "widen the DefaultEvictor's labelSelector")                                    \
    X(FEW_REPLICAS, "add replicas, or lower minReplicas")                                          \
    X(YOUNG, "wait until it is %u old")                                                            \
    X(OTHER_NAMESPACE, "widen the DefaultEvictor's namespaceLabelSelector")                        \
    X(ANNOTATED, "remove the annotation %s")                                                       \
    X(ANNOTATED_FOR_A_TIME, "remove the annotation %s, or wait until %t")                          \
    X(NODE_NOT_SELECTED, "widen the policy's nodeSelector")                                        \
    X(UNKNOWN_OWNER, "list %s in respread.trustedOwnerKinds, if it replaces its pods")             \
    X(ROLLOUT, "let the rollout finish")                                                           \
    X(COSTS_JOB, "give the Job a podFailurePolicy that ignores DisruptionTarget")                  \
    X(FAILS_TO_CREATE, "mend what keeps %s %s from creating pods")                                 \
    X(PRIORITY_CLASS_GONE, "create PriorityClass %s again")                                        \
    X(POD_OUT_OF_RANGE, "bring its template within LimitRange %s")                                 \
    X(CONTAINER_OUT_OF_RANGE, "bring its template within LimitRange %s")                           \
    X(QUOTA_UNSTATED, "have its template state what ResourceQuota %s requires")                    \
    X(QUOTA_FULL, "raise ResourceQuota %s by one pod's worth")                                     \
    X(PINNED_BY_TEMPLATE, "take nodeName out of its template")                                     \
    X(BETTER_ARE_SETTLING, "wait for nodeSettleTime to pass")                                      \
    X(WINNER_IS_SETTLING, "wait for nodeSettleTime to pass")                                       \
    X(SEVERAL_BUDGETS, "let only one PodDisruptionBudget select it")                               \
    X(BUDGET_SPENT, "relax PodDisruptionBudget %s, or give it more healthy pods")                  \
    X(CAP, "raise maxNoOfPodsToEvict%s, or wait for the next cycle")                               \
    X(ONE_WAVE, "wait for the next cycle")                                                         \
    X(UNAVAILABLE, "mend the replicas that are down")                                              \
    X(PAUSED, "remove the annotation respread/paused from namespace %s")                           \
    X(OUTSIDE_WINDOW, "wait for a window to open")                                                 \
    X(OUTAGE, "mend or delete the nodes that are not Ready")                                       \
    X(BACKED_OFF, "wait until %t")                                                                 \
    X(QUIET_TIME, "wait until %t")                                                                 \
    X(SURGE_OFF, "add a replica, or let its namespace's policy surge")                             \
    X(SURGE_FORBIDDEN, "add a replica, or remove the annotation respread/surge")                   \
    X(NO_DEPLOYMENT, "add a replica, or delete the pod when it can be spared")                     \
    X(RECREATES, "delete the pod when it can be spared")                                           \
    X(DEPLOYMENT_PAUSED, "resume its Deployment")                                                  \
    X(CLAIM_ON_ONE_NODE, "delete the pod when it can be spared")                                   \
    X(HASH_SELECTED, "add a replica")                                                              \
    X(WOULD_BE_ADOPTED, "add a replica")                                                           \
    X(SCALES_ON_MEMORY, "add a replica")

/* Those that say better, where blocks.c has found out more. */
#define REMEDIES(X)                                                                                \
    X(SCRATCH_STORAGE, "set respread.scratchStorage: true")                                        \
    X(SURGE, "set respread.surge: whenNeeded")                                                     \
    X(STEERING, "set respread.steering: true")                                                     \
    X(CONSTRAINT, "add that constraint to its template")                                           \
    X(CAPACITY, "add capacity where it would be better placed")                                    \
    X(UNCORDON, "uncordon the better nodes")                                                       \
    X(UNTAINT, "lift the taint from the better nodes, or have it tolerated")                       \
    X(MOVE_DATA, "move its data first, since no eviction can take a pod away from its volume")
// clang-format on

#endif
