/* Rule 2: no replacement would come, or none that can be predicted. */
#ifndef PLAN_CAUSES_REPLACED_H
#define PLAN_CAUSES_REPLACED_H

// clang-format off
#define REPLACED_CAUSES(X)                                                                         \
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
    X(QUOTA_FULL, QUOTA, "ResourceQuota %s would refuse a replacement: %q of %q %s is in use")
// clang-format on

#endif
