/* What the owner of the policy or of the workload could do about a hold. */
#ifndef PLAN_CAUSES_ADVICE_H
#define PLAN_CAUSES_ADVICE_H

// clang-format off
#define HOLD_ADVICE(X)                                                                             \
    X(AUTOSCALER_LIMITS,                                                                           \
      "evictForAutoscaler covers only required rules and hard constraints, one pod of a workload " \
      "and three of the cluster")                                                                  \
    X(AUTOSCALER,                                                                                  \
      "turning nodeFit off does not change that, but respread.evictForAutoscaler lets a pod wait " \
      "for a new node")                                                                            \
    X(DECLARE_CONSTRAINT,                                                                          \
      "the scheduler does not know this constraint, so add it to the pods: %s")                    \
    X(STEERING, "with respread.steering: true it could be sent to a better one")                   \
    X(STEERING_OR_CONSTRAINT,                                                                      \
      "the scheduler does not know this constraint, so set respread.steering: true, or add it to " \
      "the pods: %s")                                                                              \
    X(STEERING_LIMIT, "steering would have to taint more nodes than maxSteeredNodes allows")       \
    X(ROOM_FIRST, "other pods can be moved first, to make room")                                   \
    X(NO_ROOM_MADE, "%s")                                                                          \
    X(SURGE, "with respread.surge: whenNeeded its replacement would start first")                  \
    X(RIGHT_TO_SURGE, "with the right to patch pods, its replacement would start first")          \
    X(RIGHT_TO_STEER, "with the right to patch nodes, it could be sent there")                     \
    X(BESIDE, "as the last Ready replica, it stays until its replacement has started")
// clang-format on

#endif
