/* The pod could go, but the command that it is a step of could not be finished. */
#ifndef PLAN_CAUSES_COMMAND_H
#define PLAN_CAUSES_COMMAND_H

// clang-format off
#define COMMAND_CAUSES(X)                                                                          \
    X(OUTSIDER_STAYS, NODE_NOT_EMPTIED,                                                            \
      "node %s cannot be emptied, since %s/%s would have to stay: its namespace has another "      \
      "policy or mode, or is left out of the strategy or of this run")                             \
    X(NEIGHBOUR_STAYS, NODE_NOT_EMPTIED,                                                           \
      "node %s cannot be emptied, since %s would have to stay: %s")                                \
    X(TAKES_PODS, NODE_NOT_EMPTIED, "node %s stays, since it has taken pods in this cycle")        \
    X(PENDING_POD_TAKES_IT, NODE_NOT_EMPTIED,                                                      \
      "node %s stays, since the Pending pod %s/%s would take it once it was empty")                \
    X(LOSS_WOULD_STRAND, NODE_NOT_EMPTIED,                                                         \
      "node %s stays, since without it the loss of %s would leave no room for a pod of %s/%s")     \
    X(LOSS_NOT_TRIED, NODE_NOT_EMPTIED,                                                            \
      "node %s was not tried, since others have had to stay as room for the loss of one %s")       \
    X(FEW_DOMAINS, NODE_NOT_EMPTIED,                                                               \
      "node %s stays, since keepRoomForLossOf is %s, and the nodes have fewer than two values "    \
      "for that label")                                                                            \
    /* A command that was found earlier */                                                         \
    X(LAST_SINCE_PLANNED, LAST_REPLICA,                                                            \
      "it has become its workload's last Ready replica since its eviction was planned")            \
    X(OTHER_STEP_FAILS, STEP_SKIPPED, "it was to move together with %s/%s, which no longer can")   \
    X(STEPS_FALL_SHORT, STEP_SKIPPED,                                                              \
      "the moves that it belongs to would no longer succeed wherever their replacements land")     \
    X(EVICTION_LOST, REFUSED, "the eviction of %s went unanswered, and may yet be carried out")    \
    X(STAYS_RELEASED, REFUSED, "its surge could be neither finished nor undone")                   \
    /* A drain waits */                                                                            \
    X(SHUTTING_DOWN, AWAITED, "it is shutting down")                                               \
    X(SURGED_BY_ANOTHER, AWAITED, "another run of respread is moving it")                          \
    X(AWAITS_OPERATOR, AWAITED, "it waits for %s %s, which owns PodDisruptionBudget %s")           \
    X(AWAITS_SIBLING, AWAITED, "it waits for the replacement of another replica")                  \
    X(AWAITS_RETRY, AWAITED, "its eviction is asked for again shortly: %s")                        \
    X(AWAITS_EVACUATION, AWAITED, "its eviction is in progress in the background")                 \
    /* Making room */                                                                              \
    X(OUTRANKS, PROTECTED, "its priority is higher")                                               \
    X(GIVES_NO_ROOM, PROTECTED, "the policy for its namespace does not let it give way")           \
    X(SEARCH_BOUND, SEARCH_BOUND,                                                                  \
      "the search for moves that make room reached its bound, and there may be some that it did "  \
      "not try")                                                                                   \
    X(BOUND_AFTER_HOLD, SEARCH_BOUND, "%s; %s")                                                    \
    X(NO_MOVES_MAKE_ROOM, NO_ROOM, "no room can be made for it in %d move%p")                      \
    X(ONE_IN_THE_WAY_STAYS, NO_ROOM,                                                               \
      "no room can be made for it in %d move%p (%s/%s is in the way on %s, but %s)")               \
    /* A Pending pod that is left alone */                                                         \
    X(OTHER_IS_AHEAD, NO_ROOM, "any room would go to %s/%s, which is ahead of it in the queue")    \
    X(NOT_IN_QUEUE, UNSCHEDULABLE, "it waits for something other than room, such as a claim")      \
    X(NO_NODE_SUITS, UNSCHEDULABLE, "no node would take it even if empty (%s: %s)")                \
    X(PLACED_BY_PREEMPTION, WOULD_PREEMPT, "the scheduler can place it on %s by preemption")       \
    X(NODE_IS_STARTING, NODE_SETTLING, "it would fit on %s, which is still starting")              \
    X(ROOM_IS_COMING, NO_ROOM, "it will fit on %s once the pods that are shutting down have gone") \
    X(LARGER_THAN_NODES, NO_ROOM, "it asks for more %s than any node has")                         \
    X(CLUSTER_IS_FULL, NO_ROOM, "it asks for more %s than all nodes together have free")
// clang-format on

#endif
