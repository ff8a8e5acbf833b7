/* Rule 1 of the promise: the pod may not go. */
#ifndef PLAN_CAUSES_ALLOWED_H
#define PLAN_CAUSES_ALLOWED_H

// clang-format off
#define ALLOWED_CAUSES(X)                                                                          \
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
    X(NOT_STARTED, PROTECTED, "it has not started, and minPodAge is set")                          \
    X(OTHER_NAMESPACE, PROTECTED,                                                                  \
      "the DefaultEvictor's namespaceLabelSelector does not select its namespace")                 \
    /* The policy of the namespace's own team */                                                   \
    X(TENANT_PROTECTS, PROTECTED, "%s protects it: %s")                                            \
    X(TENANT_LEAVES_OUT, PROTECTED, "%s does not enable %s for it")                                \
    /* An order lacks the word that the harm needs */                                              \
    X(UNFORCED_BARE, PROTECTED, "it has no owner, so nothing would replace it")                    \
    X(NOTHING_TO_PLACE, NO_REPLACEMENT, "no pod would replace it on the node that --to names")     \
    X(UNFORCED_JOB, PROTECTED, "it is a running Job's pod, whose work so far would be lost")       \
    X(UNFORCED_ANNOTATED, PROTECTED, "it is annotated %s")                                         \
    X(LOSES_EMPTY_DIR, PROTECTED, "the data in its emptyDir volume %s would be lost")              \
    /* Not allowed, by respread's own rules */                                                     \
    X(ANNOTATED, PROTECTED, "it is annotated %s: \"%s\"")                                          \
    X(ANNOTATED_FOR_A_TIME, PROTECTED, "it is annotated %s: \"%s\", which lasts until %t")         \
    X(NODE_UNAVAILABLE, NODE_UNAVAILABLE, "its node %s is %s")                                     \
    X(NODE_NOT_SELECTED, PROTECTED, "the policy's nodeSelector leaves out its node")               \
    X(UNKNOWN_OWNER, PROTECTED,                                                                    \
      "its owner is a %s of %s, which respread.trustedOwnerKinds does not list")                   \
    X(RESTARTS_GROUP, UNPREDICTABLE, "%s would restart its whole group")                           \
    X(ROLLOUT, ROLLOUT, "%s is in the middle of a rollout")                                        \
    X(COSTS_JOB, PROTECTED, "an eviction would count against the Job's backoffLimit")              \
    X(SHARED_CLAIM, SHARED_CLAIM,                                                                  \
      "another pod uses ReadWriteOnce claim %s, so a replacement on another node could not "       \
      "attach it")                                                                                 \
    X(UNPREDICTABLE, UNPREDICTABLE, "%s")                                                          \
    X(NOT_WORTH_OUTAGE, PROTECTED,                                                                 \
      "it is the only Ready replica, and %s would stay over its target with all such pods gone")   \
    X(MADE_IN_CYCLE, JUST_MOVED,                                                                   \
      "it is a replacement, and none is evicted in the cycle that made it")                        \
    X(BEING_SCHEDULED, JUST_MOVED, "it is only now being scheduled")                               \
    X(FEW_NODES, PROTECTED, "the policy sees fewer than two Ready nodes")
// clang-format on

#endif
