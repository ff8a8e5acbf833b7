/* Rule 5, that the move is affordable, and the brakes. */
#ifndef PLAN_CAUSES_LIMITS_H
#define PLAN_CAUSES_LIMITS_H

// clang-format off
#define LIMITS_CAUSES(X)                                                                           \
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
    X(FOREIGN_SURGE, ROLLOUT, "its workload is in the middle of a surge: pod %s is released")      \
    /* The brakes */                                                                               \
    X(PAUSED, PAUSED, "namespace %s is annotated respread/paused")                                 \
    X(OUTSIDE_WINDOW, OUTSIDE_WINDOW, "none of the policy's windows is open")                      \
    X(OUTAGE, OUTAGE, "%d of %d nodes are not Ready, more than maxNotReadyNodes %d%s")             \
    X(KEEPS_DRIFTING, KEEPS_DRIFTING,                                                              \
      "it keeps drifting: something undoes its moves, so it rests until %t")                       \
    X(BACKED_OFF, BACKED_OFF, "a replacement missed, so it is backed off until %t")                \
    X(MISSED_IN_CYCLE, BACKED_OFF, "a replacement missed in this cycle")                           \
    X(CREATION_FAILED_IN_CYCLE, BACKED_OFF,                                                        \
      "a replacement in its namespace was not created in this cycle")                              \
    X(CREATION_FAILED, BACKED_OFF,                                                                 \
      "a replacement in its namespace was not created, so it is backed off until a controller "    \
      "creates a pod there, or until %t")                                                          \
    X(REPLACEMENTS_STUCK, REPLACEMENTS_STUCK,                                                      \
      "%d replacements of earlier moves have failed or are overdue, such as %s%s%s")               \
    X(QUIET_TIME, QUIET_TIME,                                                                      \
      "a node was cordoned or uncordoned, perhaps for an upgrade, so it waits until %t")           \
    X(RESTING, JUST_MOVED, "an earlier move created it, so it rests until %t")                     \
    X(EVACUATING, JUST_MOVED, "its eviction is in progress in the background")                     \
    X(OVERDUE_REPLACEMENT, BACKED_OFF,                                                             \
      "%s may be the replacement of an earlier move, and is not Ready after replacementTimeout")   \
    /* What the executor was told, in the words that it was told */                                \
    X(REFUSED_BY_BUDGET, BUDGET, "%s")                                                             \
    X(REFUSED, REFUSED, "%s")                                                                      \
    X(SURGE_UNDONE, REFUSED, "a surge of its workload was undone in this cycle: %s")               \
    X(FOUND_PAUSED, PAUSED, "%s")                                                                  \
    /* No fault of the pod's */                                                                    \
    X(NOT_ITS_TURN, CYCLE_ENDED, "it waits for a move in flight")                                  \
    X(OWN_POD, CYCLE_ENDED, "respread runs in it, and so moves it after every other pod")          \
    X(CYCLE_ENDED, CYCLE_ENDED, "the cycle ended first")                                           \
    X(CYCLE_CUT_SHORT, CYCLE_ENDED, "the cycle ended first: %s")
// clang-format on

#endif
