/* The pod could go, but the command that it is a step of could not be finished. */
#ifndef PLAN_CAUSES_COMMAND_H
#define PLAN_CAUSES_COMMAND_H

// clang-format off
#define COMMAND_CAUSES(X)                                                                          \
    X(OUTSIDER_STAYS, NODE_NOT_EMPTIED,                                                            \
      "node %s cannot be emptied, since %s/%s would have to stay: its namespace has another "      \
      "policy or mode, or is left out of this run")                                                \
    X(NEIGHBOUR_STAYS, NODE_NOT_EMPTIED,                                                           \
      "node %s cannot be emptied, since %s would have to stay: %s")
// clang-format on

#endif
