/* A hash map from byte strings to pointers that lives in an arena and only grows. Keys are copied.
 * A struct used as a key must have no padding. It cannot be walked, so that no result can depend
 * on the order of a hash. */
#ifndef RESPREAD_MAP_H
#define RESPREAD_MAP_H

#include <stdint.h>

#include "respread/memory.h"

/* Ready as `{.arena = arena}`. */
struct map {
    struct arena *arena;
    struct map_entry **buckets;
    size_t count;
    size_t capacity;
};

/* The key's value, or NULL. */
void *map_get(const struct map *map, const void *key, size_t size);
/* Where the key's value is kept, NULL at first. The place never moves. */
NEVER_NULL void **map_slot(struct map *map, const void *key, size_t size);
void *map_get_text(const struct map *map, const char *key);
NEVER_NULL void **map_slot_text(struct map *map, const char *key);
/* For a map whose values are counters, which start at zero. */
NEVER_NULL int64_t *map_counter(struct map *map, const void *key, size_t size);

/* The key and size arguments for a key made of several pointers, compared by address. */
#define MAP_KEY(...) (const void *[]){__VA_ARGS__}, sizeof((const void *[]){__VA_ARGS__})

uint64_t map_hash(const void *bytes, size_t size);

#endif
