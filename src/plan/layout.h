/* Packing's choice for the whole cluster: which nodes are to be emptied, in what order, and where
 * each of their pods is to go.
 *
 * The runner keeps it while it empties one node after another. It goes by interned names and UIDs,
 * so it outlives a view. It promises nothing: each node's command is judged in its turn. */
#ifndef PLAN_LAYOUT_H
#define PLAN_LAYOUT_H

#include <stdlib.h>

#include "respread/command.h"
#include "respread/map.h"

struct typical_need {
    const char *resource;
    int64_t amount;
};

struct layout {
    struct arena arena;
    /* Node to its turn, from 1. The chosen nodes come first, and then those that may yet be emptied
     * by themselves. */
    struct map turns;
    int64_t chosen;          /* how many */
    struct node_set shunned; /* the chosen nodes that replacements can be steered away from */
    struct map places;       /* a pod's UID to the node for its replacement */
    /* What a typical one of those pods asks for. Empty unless taints steer, and room is short. */
    struct VEC(struct typical_need) typical;
};

static inline struct layout *layout_new(void)
{
    struct layout *layout = memory_alloc(1, sizeof *layout);
    layout->turns.arena = layout->places.arena = &layout->arena;
    return layout;
}

static inline void layout_free(struct layout *layout)
{
    arena_free(&layout->arena);
    free(layout);
}

/* A node that cannot be emptied comes after all others. */
static inline int64_t layout_turn(const struct layout *layout, const char *node)
{
    const int64_t *turn = map_get(&layout->turns, MAP_KEY(node));
    return turn ? *turn : INT32_MAX;
}

/* `layout` may be NULL. */
static inline bool layout_has_chosen(const struct layout *layout, const char *node)
{
    return layout && layout_turn(layout, node) <= layout->chosen;
}

#endif
