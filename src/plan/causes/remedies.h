/* The next step for a held pod: what would lift a hold, as a clause in the imperative, or else why
 * nothing would. Its placeholders take the hold's facts, as in causes.h. */
#ifndef PLAN_CAUSES_REMEDIES_H
#define PLAN_CAUSES_REMEDIES_H

#define NOTHING "nothing to do, because "
/* A step with one of these edits the workload. If an operator owns that, the step says so. */
#define ITS_TEMPLATE "its template"
#define ITS_DEPLOYMENT "its Deployment"
#define A_REPLICA "add a replica"

#define IF_WORTHLESS ", if its local volumes, such as %s, hold nothing worth keeping"

// clang-format off
/* By the cause alone. */
#define CAUSE_REMEDIES(X)                                                                          \
    X(PREFERS_TO_STAY, "remove its prefer-no-eviction annotation")                                 \
    X(STATIC, NOTHING "only its kubelet's files decide where a static pod runs")                   \
    X(NO_THRESHOLD_CLASS, "create PriorityClass %s, or name another in priorityThreshold")         \
    X(CRITICAL, "lower the priority in " ITS_TEMPLATE ", if it is not as critical as that")        \
    X(BARE, "run it under a controller, such as a Deployment")                                     \
    X(LOCAL_STORAGE,                                                                               \
      "annotate " ITS_TEMPLATE " with " ANNOTATION_EVICT ": \"true\"" IF_WORTHLESS)                \
    X(DAEMON, NOTHING "a DaemonSet would put its pod back on the same node")                       \
    X(HAS_CLAIM, "take PodsWithPVC out of the DefaultEvictor's protections")                       \
    X(NO_BUDGET, "give it a PodDisruptionBudget")                                                  \
    X(RESOURCE_CLAIMS, "take PodsWithResourceClaims out of the DefaultEvictor's protections")      \
    X(NOT_SELECTED, "widen the DefaultEvictor's labelSelector")                                    \
    X(FEW_REPLICAS, A_REPLICA ", or lower minReplicas")                                            \
    X(YOUNG, "wait until it is %u old")                                                            \
    X(NOT_STARTED, "wait until it has started and is older than minPodAge")                        \
    X(OTHER_NAMESPACE, "widen the DefaultEvictor's namespaceLabelSelector")                        \
    X(TENANT_PROTECTS, "ask the namespace's team to change %s")                                    \
    X(TENANT_LEAVES_OUT, "ask the namespace's team to change %s")                                  \
    X(UNFORCED_BARE, "pass --force, if it can be spared")                                          \
    X(NOTHING_TO_PLACE, "leave out --to, if it is only to be evicted")                             \
    X(UNFORCED_JOB, "pass --force, or let the Job finish")                                         \
    X(UNFORCED_ANNOTATED, "pass --force")                                                          \
    X(LOSES_EMPTY_DIR, "pass --delete-emptydir-data")                                              \
    X(ANNOTATED, "remove the annotation %s")                                                       \
    X(ANNOTATED_FOR_A_TIME, "remove the annotation %s, or wait until %t")                          \
    X(NODE_NOT_SELECTED, "widen the policy's nodeSelector")                                        \
    X(UNKNOWN_OWNER, "list %s in respread.trustedOwnerKinds, if it replaces its pods")             \
    X(RESTARTS_GROUP, "delete the pod when its whole group can be spared")                         \
    X(COSTS_JOB, "give the Job a podFailurePolicy that ignores DisruptionTarget")                  \
    X(NOT_WORTH_OUTAGE, A_REPLICA)                                                                 \
    X(FEW_NODES, "add a node, or widen the policy's nodeSelector")                                 \
    X(NO_CONTROLLER, "run it under a controller, such as a Deployment")                            \
    X(FAILS_TO_CREATE, "mend what keeps %s %s from creating pods")                                 \
    X(EARLIER_NOT_READY, "mend the earlier pod")                                                   \
    X(PRIORITY_CLASS_GONE, "create PriorityClass %s again")                                        \
    X(POD_OUT_OF_RANGE, "bring " ITS_TEMPLATE " within LimitRange %s")                             \
    X(CONTAINER_OUT_OF_RANGE, "bring " ITS_TEMPLATE " within LimitRange %s")                       \
    X(QUOTA_UNSTATED, "have " ITS_TEMPLATE " state what ResourceQuota %s requires")                \
    X(QUOTA_FULL, "raise ResourceQuota %s by one pod's worth")                                     \
    X(PINNED_BY_TEMPLATE, "take nodeName out of " ITS_TEMPLATE)                                    \
    X(PENDING_POD_FIRST, "wait until the Pending pod has a node")                                  \
    X(BETTER_ARE_SETTLING, "wait for nodeSettleTime to pass")                                      \
    X(BETTER_ARE_LEFT_OUT, "widen the nodeSelector that leaves out the better nodes")              \
    X(WINNER_IS_SETTLING, "wait for nodeSettleTime to pass")                                       \
    X(STEERING_ENDS_FIRST, "raise replacementTimeout above its grace period")                      \
    X(NOMINATION_LACKS, "install what nomination needs, as the chart's rbac.nomination does")      \
    X(GATES_ITSELF, "move it from outside the cluster, with respread move")                        \
    X(SCORES_UNKNOWN, "give respread that scheduler's configuration, with --scheduler-config, or " \
                      "set respread.steering: nomination")                                         \
    X(SAMPLES_DIFFER, "give it a hard rule, have the scheduler score all nodes, or set "           \
                      "respread.steering: nomination")                                             \
    X(TAKES_PODS, NOTHING "the pods of other nodes need its room")                                 \
    X(PENDING_POD_TAKES_IT, "wait until the Pending pod has a node")                               \
    X(LOSS_WOULD_STRAND, NOTHING "keepRoomForLossOf asks for that room")                           \
    X(LOSS_NOT_TRIED, NOTHING "keepRoomForLossOf asks for that room")                              \
    X(FEW_DOMAINS, "correct respread.keepRoomForLossOf, or leave it out")                          \
    X(EVICTION_LOST, "run respread again")                                                         \
    X(STAYS_RELEASED, "run respread again, which first settles that surge")                        \
    X(OUTRANKS, NOTHING "no pod gives way to one of lower priority")                               \
    X(NOT_IN_QUEUE, "see what it waits for, with kubectl describe")                                \
    X(NO_NODE_SUITS, "add a node that suits it")                                                   \
    X(PLACED_BY_PREEMPTION, NOTHING "the scheduler makes room for it")                             \
    X(ROOM_IS_COMING, "wait until those pods have gone")                                           \
    X(LARGER_THAN_NODES, "add a node with more %s")                                                \
    X(SEVERAL_BUDGETS, "let only one PodDisruptionBudget select it")                               \
    X(BUDGET_SPENT, "relax PodDisruptionBudget %s, or give it more healthy pods")                  \
    X(CAP, "raise maxNoOfPodsToEvict%s, or wait for the next cycle")                               \
    X(UNAVAILABLE, "mend the replicas that are down")                                              \
    X(FOREIGN_SURGE, "let that surge finish")                                                      \
    X(PAUSED, "remove the annotation respread/paused from namespace %s")                           \
    X(OUTSIDE_WINDOW, "wait for a window to open")                                                 \
    X(OUTAGE, "mend or delete the nodes that are not Ready")                                       \
    X(KEEPS_DRIFTING, "find what undoes its moves")                                                \
    X(BACKED_OFF, "wait until %t")                                                                 \
    X(QUIET_TIME, "wait until %t")                                                                 \
    X(RESTING, "wait until %t")                                                                    \
    X(OVERDUE_REPLACEMENT, "find out why %s is not Ready")                                         \
    X(REPLACEMENTS_STUCK, "mend or delete the replacements that are not Ready")                    \
    X(OWN_POD, NOTHING "it moves once the other pods have")                                        \
    X(SURGE_OFF, A_REPLICA ", or let its namespace's policy surge")                                \
    X(SURGE_FORBIDDEN, A_REPLICA ", or remove the annotation respread/surge")                      \
    X(NO_DEPLOYMENT, A_REPLICA ", or delete the pod when it can be spared")                        \
    X(RECREATES, "delete the pod when it can be spared")                                           \
    X(DEPLOYMENT_PAUSED, "resume " ITS_DEPLOYMENT)                                                 \
    X(CLAIM_ON_ONE_NODE, "delete the pod when it can be spared")                                   \
    X(NO_READINESS_PROBE, "give " ITS_TEMPLATE " a readiness probe")

/* For a cause that has no row, by the reason that reports file it under. What has none here either
 * passes by itself. */
#define REASON_REMEDIES(X)                                                                         \
    X(PROTECTED, NOTHING "the policy means it to stay")                                            \
    X(NODE_UNAVAILABLE, NOTHING "its pods go when the node is drained or deleted")                 \
    X(ROLLOUT, "let the rollout finish")                                                           \
    X(SHARED_CLAIM, "restart the pods that share the claim together")                              \
    X(UNPREDICTABLE, NOTHING "respread cannot tell where a replacement would land")                \
    X(NO_REPLACEMENT, NOTHING "an evicted pod might not be replaced")                              \
    X(NO_ROOM, "add capacity")                                                                     \
    X(UNSCHEDULABLE, "add a node that a replacement could use")                                    \
    X(WOULD_PREEMPT, "add capacity")                                                               \
    X(NO_BETTER, NOTHING "a move would not be sure to help")                                       \
    X(UNCERTAIN, NOTHING "a move would not be sure to help")                                       \
    X(NODE_NOT_EMPTIED, "move the pod that keeps the node")                                        \
    X(SEARCH_BOUND, "add capacity")                                                                \
    X(LAST_REPLICA, A_REPLICA)                                                                     \
    X(STEP_SKIPPED, "make a new plan")                                                             \
    X(REFUSED, "lift what refused it")

/* Those that say better, where next_step.c has found out more. */
#define REMEDIES(X)                                                                                \
    X(SCRATCH_STORAGE, "set respread.scratchStorage: true")                                        \
    X(SAFE_VOLUMES,                                                                                \
      "annotate " ITS_TEMPLATE " with " ANNOTATION_SAFE_TO_EVICT ": \"true\"" IF_WORTHLESS)        \
    X(SCRATCH_AND_SAFE_VOLUMES,                                                                    \
      "set respread.scratchStorage: true and annotate " ITS_TEMPLATE " with "                      \
      ANNOTATION_SAFE_TO_EVICT ": \"true\"" IF_WORTHLESS)                                          \
    X(SYSTEM_POD, NOTHING "the cluster depends on its system pods")                                \
    X(OPERATORS_BUDGET, "leave the move to the operator that owns PodDisruptionBudget %s")         \
    X(SURGE, "set respread.surge: whenNeeded")                                                     \
    X(STEERING, "set respread.steering: true")                                                     \
    X(STEERING_LIMIT, "raise respread.maxSteeredNodes, or set respread.steering: nomination")      \
    X(CONSTRAINT, "add that constraint to " ITS_TEMPLATE)                                          \
    X(CAPACITY, "add capacity where it would be better placed")                                    \
    X(UNCORDON, "uncordon the better nodes")                                                       \
    X(UNTAINT, "lift the taint from the better nodes, or have it tolerated")                       \
    X(MOVE_DATA, "move its data first, since no eviction can take a pod away from its volume")     \
    X(MEND_NODE, "mend that node, or cordon it")                                                   \
    X(NAME_OS, "name the operating systems that it runs on in " ITS_TEMPLATE "'s node affinity")   \
    X(NAME_ARCHITECTURE,                                                                           \
      "name the architectures that it runs on in " ITS_TEMPLATE "'s node affinity")                \
    X(NAME_SPOT, "name the capacity types that it may use in " ITS_TEMPLATE "'s node affinity")    \
    X(DRIVER, "run that CSI driver on the other nodes")                                            \
    X(IMAGE, "load that image onto the other nodes")                                               \
    X(AVOIDED, "wait until that taint is lifted, or have it tolerated")
// clang-format on

#endif
