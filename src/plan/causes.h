/* Every cause for which a pod is held: its name, the reason that reports file it under, and its
 * words. A hold carries the facts, and each placeholder takes the next of its kind:
 *
 *   %s a text      %d a number    %t a time    %u a duration    %q a quantity
 *   %p "s" unless the last number was 1        %v "is" or "are", by the next number */
#ifndef PLAN_CAUSES_H
#define PLAN_CAUSES_H

// clang-format off
#define HOLD_CAUSES(X)                                                                             \
    /* descheduler's DefaultEvictor */                                                             \
    X(PREFERS_TO_STAY, PROTECTED,                                                                  \
      "it is annotated prefer-no-eviction, and noEvictionPolicy is Mandatory")                     \
    X(STATIC, PROTECTED, "it is a static pod, which its kubelet runs")                             \
    X(NO_THRESHOLD_CLASS, PROTECTED,                                                               \
      "priorityThreshold names PriorityClass %s, which does not exist")                            \
    X(CRITICAL, PROTECTED, "its priority, %d, is not below the threshold of %d")                   \
    X(BARE, PROTECTED, "it has no owner to replace it")                                            \
    X(LOCAL_STORAGE, PROTECTED,                                                                    \
      "volume %s is local storage (%s), and PodsWithLocalStorage is in force")                     \
    X(DAEMON, PROTECTED, "it belongs to a DaemonSet")                                              \
    X(HAS_CLAIM, PROTECTED, "volume %s is a claim, and PodsWithPVC is in force")                   \
    X(NO_BUDGET, PROTECTED, "no PodDisruptionBudget selects it, and PodsWithoutPDB is in force")   \
    X(RESOURCE_CLAIMS, PROTECTED,                                                                  \
      "it has resource claims, and PodsWithResourceClaims is in force")                            \
    X(NOT_SELECTED, PROTECTED, "the DefaultEvictor's labelSelector does not select it")            \
    X(FEW_REPLICAS, PROTECTED, "its owner has %d pod%p, fewer than minReplicas %d")                \
    X(YOUNG, PROTECTED, "it is younger than minPodAge %u")                                         \
    X(OTHER_NAMESPACE, PROTECTED,                                                                  \
      "the DefaultEvictor's namespaceLabelSelector does not select its namespace")                 \
    /* Not allowed, by respread's own rules */                                                     \
    X(ANNOTATED, PROTECTED, "it is annotated %s")                                                  \
    X(NODE_UNAVAILABLE, NODE_UNAVAILABLE, "its node %s is %s")                                     \
    X(NODE_NOT_SELECTED, PROTECTED, "the policy's nodeSelector leaves out its node")               \
    X(UNKNOWN_OWNER, PROTECTED,                                                                    \
      "its owner is a %s of %s, which respread.trustedOwnerKinds does not list")                   \
    X(ROLLOUT, ROLLOUT, "%s is in the middle of a rollout")                                        \
    X(COSTS_JOB, PROTECTED, "an eviction would count against the Job's backoffLimit")              \
    X(SHARED_CLAIM, SHARED_CLAIM,                                                                  \
      "another pod uses ReadWriteOnce claim %s, so a replacement on another node could not "       \
      "attach it")                                                                                 \
    X(UNPREDICTABLE, UNPREDICTABLE, "%s")                                                          \
    X(MADE_IN_CYCLE, JUST_MOVED,                                                                   \
      "it is a replacement, and none is evicted in the cycle that made it")                        \
    X(BEING_SCHEDULED, JUST_MOVED, "it is only now being scheduled")                               \
    X(FEW_NODES, PROTECTED, "the policy sees fewer than two Ready nodes")                          \
    /* Not replaced */                                                                             \
    X(NO_CONTROLLER, NO_REPLACEMENT, "it has no controller to replace it")                         \
    X(NAMESPACE_DELETED, NO_REPLACEMENT, "its namespace is being deleted")                         \
    X(OWNER_GONE, NO_REPLACEMENT, "its %s %s no longer exists")                                    \
    X(WORKLOAD_DELETED, NO_REPLACEMENT, "%s is being deleted")                                     \
    X(WORKLOAD_GONE, NO_REPLACEMENT, "%s no longer exists")                                        \
    X(FAILS_TO_CREATE, NO_REPLACEMENT,                                                             \
      "its %s %s fails to create pods; kubectl describe says why")                                 \
    X(ORDINAL_UNWANTED, NO_REPLACEMENT, "its StatefulSet no longer wants a pod of this number")    \
    X(EARLIER_NOT_READY, NO_REPLACEMENT,                                                           \
      "its StatefulSet would wait for an earlier pod that is not Ready")                           \
    X(SURPLUS, NO_REPLACEMENT, "its %s has more pods than the %d that it wants")                   \
    X(WORK_QUEUE_DONE, NO_REPLACEMENT,                                                             \
      "its Job is a work queue that has had a success, and starts no more pods")                   \
    X(FATAL_TO_JOB, NO_REPLACEMENT,                                                                \
      "its Job's podFailurePolicy may take an eviction for a final failure")                       \
    X(BACKOFF_LIMIT, NO_REPLACEMENT, "one more failure would exhaust its Job's backoffLimit")      \
    X(BACKOFF_LIMIT_PER_INDEX, NO_REPLACEMENT,                                                     \
      "one more failure may exhaust its Job's backoffLimitPerIndex")                               \
    X(PRIORITY_CLASS_GONE, NO_REPLACEMENT,                                                         \
      "PriorityClass %s no longer exists, so a replacement would be refused")                      \
    X(NEW_RUNTIME_CLASS, UNPREDICTABLE,                                                            \
      "a replacement would have RuntimeClass %s, whose overhead and nodes are unknown")            \
    X(GATED, UNPREDICTABLE, "a replacement would wait behind scheduling gate %s")                  \
    X(POD_OUT_OF_RANGE, NO_REPLACEMENT,                                                            \
      "LimitRange %s would refuse a replacement: the pod does not keep to its %s of %q for %s")    \
    X(CONTAINER_OUT_OF_RANGE, NO_REPLACEMENT,                                                      \
      "LimitRange %s would refuse a replacement: container %s does not keep to its %s of %q "      \
      "for %s")                                                                                    \
    X(QUOTA_UNSTATED, QUOTA, "ResourceQuota %s requires %s, which a replacement would not state")  \
    X(QUOTA_FULL, QUOTA, "ResourceQuota %s would refuse a replacement: %q of %q %s is in use")     \
    /* Not placed, or not better. The first two stand for the rest until a report asks why. */     \
    X(NO_GOOD_NODE, NO_BETTER, "no better node is open to a replacement")                          \
    X(OUTSCORED, NO_BETTER, "the scheduler may pick a node that is no better")                     \
    X(PENDING_POD_FIRST, NO_ROOM, "a Pending pod may take the room on %s first")                   \
    X(PINNED_BY_TEMPLATE, NO_BETTER, "its owner's template puts every pod on %s")                  \
    X(NONE_WITHIN_TARGET, NO_BETTER, "no node could take it and stay within the target")           \
    X(NONE_BETTER, NO_BETTER, "no node would be better")                                           \
    X(NONE_BETTER_BY_ALL_RULES, NO_BETTER,                                                         \
      "no node would be better without breaking a rule that matters as much or more")              \
    X(BETTER_ARE_SETTLING, NODE_SETTLING, "%s")                                                    \
    X(BETTER_ARE_UNFIT, UNSCHEDULABLE, "%s")                                                       \
    X(FULL_SO_ELSEWHERE, NO_ROOM, "%s, so a replacement could only go to %s")                      \
    X(CLOSED_SO_ELSEWHERE, NO_BETTER, "%s, so a replacement could only go to %s")                  \
    X(FULL_SO_PENDING, NO_ROOM, "%s, so a replacement would stay Pending")                         \
    X(CLOSED_SO_PENDING, UNSCHEDULABLE, "%s, so a replacement would stay Pending")                 \
    X(PREEMPTS_ONE, WOULD_PREEMPT, "%s, so a replacement would preempt %s/%s")                     \
    X(PREEMPTS_SEVERAL, WOULD_PREEMPT, "%s, so a replacement would preempt %s/%s and %d more")     \
    X(WINNER_IS_SETTLING, NODE_SETTLING, "the scheduler may pick %s, which is %s")                 \
    X(WINNER_IS_UNFIT, UNSCHEDULABLE, "the scheduler may pick %s, which is %s")                    \
    X(SCORES_UNKNOWN, UNCERTAIN,                                                                   \
      "the scores of %s are unknown, and it could pick %s, which is no better")                    \
    X(SAMPLES_DIFFER, UNCERTAIN,                                                                   \
      "the scheduler scores only %d nodes at a time, and more than one sample in ten would give "  \
      "a node that is no better")                                                                  \
    X(TIE, NO_BETTER, "the scheduler scores %s, which is no better, as high as %s")                \
    X(BEHIND, NO_BETTER,                                                                           \
      "the scheduler may pick %s, which is no better: %s puts it ahead of %s")                     \
    X(OUTSIDER_STAYS, NODE_NOT_EMPTIED,                                                            \
      "node %s cannot be emptied, since %s/%s would have to stay: its namespace has another "      \
      "policy or mode, or is left out of this run")                                                \
    X(NEIGHBOUR_STAYS, NODE_NOT_EMPTIED,                                                           \
      "node %s cannot be emptied, since %s would have to stay: %s")                                \
    /* Not affordable */                                                                           \
    X(SEVERAL_BUDGETS, BUDGET,                                                                     \
      "PodDisruptionBudgets %s and %s both select it, and the API server evicts no such pod")      \
    X(BUDGET_STALE, BUDGET, "the status of PodDisruptionBudget %s is out of date")                 \
    X(BUDGET_SPENT, BUDGET,                                                                        \
      "PodDisruptionBudget %s allows no disruption: %d healthy, and it needs %d")                  \
    X(CAP, CAP, "maxNoOfPodsToEvict%s is %d")                                                      \
    X(RULE_CAP, CAP, "%s")                                                                         \
    X(ONE_WAVE, CAP, "measured utilization lags, so a node gives one wave a cycle")                \
    X(UNAVAILABLE, UNAVAILABLE,                                                                    \
      "%d of %d replicas %v down already, and maxUnavailablePerWorkload allows %d")                \
    /* The brakes */                                                                               \
    X(PAUSED, PAUSED, "namespace %s is annotated respread/paused")                                 \
    X(OUTSIDE_WINDOW, OUTSIDE_WINDOW, "none of the policy's windows is open")                      \
    X(OUTAGE, OUTAGE, "%d of %d nodes are not Ready, more than maxNotReadyNodes %d%s")             \
    X(KEEPS_DRIFTING, KEEPS_DRIFTING,                                                              \
      "it keeps drifting: something undoes its moves, so it rests until %t")                       \
    X(BACKED_OFF, BACKED_OFF, "a replacement missed, so it is backed off until %t")                \
    X(MISSED_IN_CYCLE, BACKED_OFF, "a replacement missed in this cycle")                           \
    X(OVERDUE_REPLACEMENT, BACKED_OFF,                                                             \
      "%s may be the replacement of an earlier move, and is not Ready after replacementTimeout")   \
    /* What the executor was told, in the words that it was told */                                \
    X(REFUSED_BY_BUDGET, BUDGET, "%s")                                                             \
    X(REFUSED, REFUSED, "%s")                                                                      \
    X(FOUND_PAUSED, PAUSED, "%s")                                                                  \
    /* No fault of the pod's */                                                                    \
    X(NOT_ITS_TURN, CYCLE_ENDED, "it waits for a move in flight")                                  \
    X(CYCLE_ENDED, CYCLE_ENDED, "the cycle ended first")                                           \
    X(CYCLE_CUT_SHORT, CYCLE_ENDED, "the cycle ended first: %s")

/* What the owner of the policy or of the workload could do about a hold. */
#define HOLD_ADVICE(X)                                                                             \
    X(AUTOSCALER_LIMITS,                                                                           \
      "evictForAutoscaler covers only required rules and hard constraints, one pod of a workload " \
      "and three of the cluster")                                                                  \
    X(AUTOSCALER,                                                                                  \
      "turning nodeFit off does not change that, but respread.evictForAutoscaler lets a pod wait " \
      "for a new node")                                                                            \
    X(DECLARE_CONSTRAINT,                                                                          \
      "the scheduler does not know this constraint, so add it to the pods: %s")
// clang-format on

#endif
