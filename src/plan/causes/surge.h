/* What keeps a pod from surging. These show only for a workload's last Ready replica, since any
 * other is then judged as an eviction. */
#ifndef PLAN_CAUSES_SURGE_H
#define PLAN_CAUSES_SURGE_H

#define NO_SURGE "it is the last Ready replica, and cannot surge: "
#define EARLY_REQUESTS                                                                             \
    "it has no readiness probe, so Service %s would send requests to a new pod before it listens"

// clang-format off
#define SURGE_CAUSES(X)                                                                            \
    X(SURGE_OFF, LAST_REPLICA, NO_SURGE "its namespace's policy turns surge off")                  \
    X(SURGE_NO_RIGHT, LAST_REPLICA, \
      NO_SURGE "that takes the rights to patch pods and to watch HorizontalPodAutoscalers") \
    X(SURGE_FORBIDDEN, LAST_REPLICA, NO_SURGE "%s is annotated respread/surge: never")             \
    X(NO_DEPLOYMENT, LAST_REPLICA, NO_SURGE "only a Deployment's pods can")                        \
    X(RECREATES, LAST_REPLICA, NO_SURGE "its Deployment's %s says that two must not run at once")  \
    X(DEPLOYMENT_PAUSED, LAST_REPLICA, NO_SURGE "its Deployment is paused")                        \
    X(CLAIM_ON_ONE_NODE, LAST_REPLICA, NO_SURGE "claim %s attaches to one node at a time")         \
    X(HASH_SELECTED, LAST_REPLICA, NO_SURGE "%s %s selects it by pod-template-hash")               \
    X(WOULD_BE_ADOPTED, LAST_REPLICA, NO_SURGE "%s %s would adopt it once it was released")        \
    X(SCALES_ON_MEMORY, LAST_REPLICA,                                                              \
      NO_SURGE "HorizontalPodAutoscaler %s would take the second pod's memory for load")           \
    X(SCALES_ON_VALUE, LAST_REPLICA,                                                               \
      NO_SURGE "HorizontalPodAutoscaler %s has a Value target, which a second pod scales up")      \
    X(NO_READINESS_PROBE, LAST_REPLICA, NO_SURGE EARLY_REQUESTS)
// clang-format on

#endif
