#include "command_queue.h"

#include <stdlib.h>

void command_queue_free(struct command_queue *queue)
{
    EACH_POINTER (progress, queue->under_way)
        arena_free(&progress->arena);
    free(queue->under_way.items);
}

struct progress *command_queue_progress(struct command_queue *queue,
                                        const struct violation *violation, const struct goal *goal)
{
    void **slot = map_slot(&queue->by_goal, MAP_KEY(violation, goal->origin));
    return *slot = *slot ? *slot : ARENA_NEW(queue->by_goal.arena, struct progress);
}

bool command_queue_drop(struct command_queue *queue, struct progress *progress)
{
    if (!progress->under_way)
        return false;
    size_t at = 0;
    while (queue->under_way.items[at] != progress)
        at++;
    VEC_REMOVE(&queue->under_way, at);
    arena_free(&progress->arena);
    progress->rest = (struct command){0};
    progress->under_way = false;
    return true;
}

void command_queue_advance(struct command_queue *queue, struct progress *progress,
                           const struct view *view, const struct goal *goal,
                           struct attempts attempts)
{
    bool aside = attempts.items[0].aside;
    if (!command_queue_drop(queue, progress))
        progress->number = ++queue->commands;
    progress->moves_aside = aside ? progress->moves_aside + 1 : 0;
    if (!aside && attempts.count == 1)
        return;
    progress->under_way = true;
    progress->emptied = goal->aim == AIM_EMPTY_NODE ? view_node_name(view, goal->node) : NULL;
    for (size_t i = 1; i < attempts.count; i++)
        VEC_PUSH(&progress->arena, &progress->rest.steps,
                 attempt_step(&attempts.items[i], &progress->arena));
    VEC_PUSH(NULL, &queue->under_way, progress);
}
