/* The commands of which some steps have been made, and more are to follow. Each lasts until it is
 * done, or until its goal is gone or can no longer be reached. */
#ifndef PLAN_RUN_COMMAND_QUEUE_H
#define PLAN_RUN_COMMAND_QUEUE_H

#include "../attempt.h"
#include "respread/map.h"

/* What has been done for one goal. It lasts for the cycle. */
struct progress {
    bool under_way;
    int number;          /* of the command, which its moves bear in the plan */
    struct command rest; /* it may be empty, if a step aside has yet to bear fruit */
    struct arena arena;  /* of the steps */
    const char *emptied; /* the node on which nothing may land meanwhile, or NULL */
    int64_t moves_aside; /* made since the last move that gained */
    unsigned idle_round; /* the agenda's last round in which it had nothing to offer */
    unsigned seen;       /* the view's findings in which its goal was last among the agenda's */
};

/* Ready as `{.by_goal.arena = arena}`. */
struct command_queue {
    struct map by_goal;
    struct VEC(struct progress *) under_way; /* on the heap */
    int commands;                            /* that have been begun */
};

void command_queue_free(struct command_queue *queue);
/* A goal is known by its violation and its origin, which are the same in every view. */
NEVER_NULL struct progress *command_queue_progress(struct command_queue *queue,
                                                   const struct violation *violation,
                                                   const struct goal *goal);
/* The first of the attempts has been made. The others become the steps that are left. */
void command_queue_advance(struct command_queue *queue, struct progress *progress,
                           const struct view *view, const struct goal *goal,
                           struct attempts attempts);
/* Returns whether it was under way. */
bool command_queue_drop(struct command_queue *queue, struct progress *progress);

#endif
