#include "respread/obstacles.h"

#include <stdlib.h>

#include "respread/map.h"

struct obstacles obstacles_find(struct sched *sched, const struct pod_info *pod, struct nodes nodes)
{
    struct obstacles obstacles = {.kinds = 0};
    enum filter *verdicts = memory_alloc((size_t)sched_node_count(sched) + 1, sizeof *verdicts);
    sched_filter(sched, pod, verdicts);
    EACH (node, nodes) {
        if (obstacles.counts[verdicts[*node]]++ == 0) {
            obstacles.examples[verdicts[*node]] = *node;
            obstacles.kinds++;
        }
    }
    free(verdicts);
    return obstacles;
}

static int by_size(const void *left, const void *right)
{
    const struct obstacle_cause *a = left, *b = right;
    if (a->nodes.count != b->nodes.count)
        return a->nodes.count > b->nodes.count ? -1 : 1;
    return a->nodes.items[0] - b->nodes.items[0];
}

struct obstacle_causes obstacles_by_cause(struct sched *sched, const struct pod_info *pod,
                                          const enum filter *verdicts, struct arena *arena)
{
    struct obstacle_causes causes = {0};
    struct map positions = {.arena = arena}; /* from 1 */
    struct buffer text = {0};
    for (int node = 0; node < sched_node_count(sched); node++) {
        if (verdicts[node] == FILTER_NONE)
            continue;
        buffer_clear(&text);
        sched_why(sched, pod, node, verdicts[node], &text);
        int64_t *position = map_counter(&positions, buffer_text(&text), text.length);
        if (!*position || !causes.items) {
            VEC_PUSH(arena, &causes,
                     (struct obstacle_cause){.text = arena_text(arena, buffer_text(&text))});
            *position = (int64_t)causes.count;
        }
        VEC_PUSH(arena, &causes.items[*position - 1].nodes, node);
    }
    buffer_free(&text);
    VEC_SORT(&causes, by_size);
    return causes;
}
