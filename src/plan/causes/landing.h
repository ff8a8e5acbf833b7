/* Rules 3 and 4: the replacement would not be placed, or no better. The first two stand for the
 * rest until a report asks why. */
#ifndef PLAN_CAUSES_LANDING_H
#define PLAN_CAUSES_LANDING_H

// clang-format off
#define LANDING_CAUSES(X)                                                                          \
    X(NO_GOOD_NODE, NO_BETTER, "no better node is open to a replacement")                          \
    X(OUTSCORED, NO_BETTER, "the scheduler may pick a node that is no better")                     \
    X(PENDING_POD_FIRST, NO_ROOM, "a Pending pod may take the room on %s first")                   \
    X(PINNED_BY_TEMPLATE, NO_BETTER, "its owner's template puts every pod on %s")                  \
    X(NONE_WITHIN_TARGET, NO_BETTER, "no node could take it and stay within the target")           \
    X(NONE_BETTER, NO_BETTER, "no node would be better")                                           \
    X(RULE_IN_THE_WAY, NO_BETTER,                                                                  \
      "no node would be better without breaking a rule that matters as much or more: on %s, for "  \
      "one, %s would be worse off")                                                                \
    X(OWN_CONSTRAINTS_DISAGREE, NO_BETTER,                                                         \
      "no node would be better without breaking a rule that matters as much or more: another of "  \
      "its topology spread constraints")                                                           \
    X(NO_OTHER_NODE, UNSCHEDULABLE, "the cluster has no other node that it may be sent to")        \
    X(BETTER_ARE_SETTLING, NODE_SETTLING, "%s")                                                    \
    X(BETTER_ARE_UNFIT, UNFIT_NODE, "%s")                                                          \
    X(BETTER_ARE_LEFT_OUT, UNSCHEDULABLE, "%s")                                                    \
    X(FULL_SO_ELSEWHERE, NO_ROOM, "%s, so a replacement could only go to %s")                      \
    X(CLOSED_SO_ELSEWHERE, NO_BETTER, "%s, so a replacement could only go to %s")                  \
    X(FULL_SO_PENDING, NO_ROOM, "%s, so a replacement would stay Pending")                         \
    X(CLOSED_SO_PENDING, UNSCHEDULABLE, "%s, so a replacement would stay Pending")                 \
    X(PREEMPTS_ONE, WOULD_PREEMPT, "%s, so a replacement would preempt %s/%s")                     \
    X(PREEMPTS_SEVERAL, WOULD_PREEMPT, "%s, so a replacement would preempt %s/%s and %d more")     \
    X(WINNER_IS_SETTLING, NODE_SETTLING, "the scheduler may pick %s, which is %s")                 \
    X(WINNER_IS_UNFIT, UNFIT_NODE, "the scheduler may pick %s, which is %s")                       \
    X(STEERING_ENDS_FIRST, UNCERTAIN,                                                              \
      "it needs steering, but may take %u to stop, and steering ends after replacementTimeout, %u")\
    X(NOMINATION_LACKS, UNCERTAIN, "it needs steering by nomination, but %s")                      \
    X(GATES_ITSELF, UNCERTAIN,                                                                     \
      "it needs steering by nomination, but respread runs in it, and could not lift its gate")     \
    X(SCORES_UNKNOWN, UNCERTAIN, "the scores of %s are unknown, and it could pick %s, which is %s")\
    X(SAMPLES_DIFFER, UNCERTAIN,                                                                   \
      "the scheduler scores only %d nodes at a time, and more than one sample in ten would give "  \
      "a node that is no better; percentageOfNodesToScore: 100 in its configuration, or a hard "   \
      "rule such as DoNotSchedule, would let it find the better ones")                             \
    X(TIE, NO_BETTER, "the scheduler scores %s, which is %s, as high as %s")                       \
    X(BEHIND, NO_BETTER, "the scheduler may pick %s, which is %s: %s puts it ahead of %s")
// clang-format on

#endif
