#include "respread/list.h"

#include <stdlib.h>
#include <string.h>

void *vec_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;
    *capacity = count ? count * 2 : arena ? 2 : 16;
    if (!arena)
        return memory_resize(items, *capacity, size);
    void *grown = arena_alloc(arena, *capacity, size);
    return items ? memcpy(grown, items, count * size) : grown;
}

void vec_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
