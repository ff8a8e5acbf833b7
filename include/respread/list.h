/* Counted arrays: LIST is a borrowed, read-only view, and VEC grows. Both start out zeroed. */
#ifndef RESPREAD_LIST_H
#define RESPREAD_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "respread/memory.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#ifndef MIN /* GLib has the same two */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

// clang-format off
/* As in `struct taints LIST(struct taint);` and `struct VEC(int) scratch = {0};`. */
#define LIST(type) { type const *items; size_t count; }
#define VEC(type) { type *items; size_t count; size_t capacity; }
// clang-format on

/* Visits each element of a LIST or VEC through a pointer to it. */
#define EACH(item, list)                                                                           \
    for (__typeof__(&*(list).items) item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)

/* Visits each element of a VEC of pointers. One that grows in an arena may be added to meanwhile;
 * the loop does not see the additions. */
#define EACH_POINTER(item, vec)                                                                    \
    for (__typeof__(*(vec).items) *item##_at = (vec).items,                                        \
                                  *item##_end = item##_at ? item##_at + (vec).count : NULL,        \
                                  item = NULL;                                                     \
         item##_at != item##_end && (item = *item##_at, true); item##_at++)

/* Appends to a VEC, which grows in `arena`, or on the heap if that is NULL (then free its items).
 */
#define VEC_PUSH(arena, vec, ...)                                                                  \
    ((vec)->items =                                                                                \
         vec_grow(arena, (vec)->items, (vec)->count, &(vec)->capacity, sizeof *(vec)->items),      \
     (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

/* Puts an element before the one at `at`, or takes that one out. */
#define VEC_INSERT(arena, vec, at, ...)                                                            \
    (VEC_PUSH(arena, vec, __VA_ARGS__),                                                            \
     memmove((vec)->items + (at) + 1, (vec)->items + (at),                                         \
             ((vec)->count - 1 - (at)) * sizeof *(vec)->items),                                    \
     (void)((vec)->items[at] = (__VA_ARGS__)))
#define VEC_REMOVE(vec, at)                                                                        \
    ((void)memmove((vec)->items + (at), (vec)->items + (at) + 1,                                   \
                   (--(vec)->count - (at)) * sizeof *(vec)->items))

/* Gives a VEC that is still empty room for `wanted` elements in `arena`, to spare it the growing.
 */
#define VEC_RESERVE(arena, vec, wanted)                                                            \
    ((vec)->capacity = (wanted),                                                                   \
     (void)((vec)->items = arena_alloc(arena, (vec)->capacity, sizeof *(vec)->items)))

#define VEC_SORT(vec, compare) vec_sort((vec)->items, (vec)->count, sizeof *(vec)->items, compare)

/* Makes room for one more element. */
NEVER_NULL void *vec_grow(struct arena *arena, void *items, size_t count, size_t *capacity,
                          size_t size);
/* qsort, for which an empty array may be NULL. */
void vec_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
