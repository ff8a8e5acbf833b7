#include "respread/map.h"

#include <string.h>

struct map_entry {
    struct map_entry *next;
    union {
        void *pointer;
        int64_t counter;
    } value;
    uint32_t hash;
    uint32_t size;
    char key[];
};

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return state ^ state >> 32;
}

uint64_t map_hash(const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t state = mix(0, size + 1), word;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        state = mix(state, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *at++;
    return mix(mix(state, word), 0);
}

static struct map_entry *find(const struct map *map, const void *key, size_t size, uint32_t hash)
{
    struct map_entry *entry = map->capacity ? map->buckets[hash & (map->capacity - 1)] : NULL;
    while (entry &&
           (entry->hash != hash || entry->size != size || memcmp(entry->key, key, size) != 0))
        entry = entry->next;
    return entry;
}

static void link_entry(struct map *map, struct map_entry *entry)
{
    struct map_entry **bucket = &map->buckets[entry->hash & (map->capacity - 1)];
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 4 : 8;
    map->buckets = ARENA_ARRAY(map->arena, struct map_entry *, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        for (struct map_entry *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(map, entry);
        }
    }
}

static struct map_entry *find_or_add(struct map *map, const void *key, size_t size)
{
    uint32_t hash = (uint32_t)map_hash(key, size);
    struct map_entry *entry = find(map, key, size, hash);
    if (entry)
        return entry;
    if (map->count++ >= map->capacity)
        grow(map);
    entry = arena_alloc(map->arena, 1, sizeof *entry + size);
    entry->hash = hash;
    entry->size = (uint32_t)size;
    memcpy(entry->key, key, size);
    link_entry(map, entry);
    return entry;
}

void *map_get(const struct map *map, const void *key, size_t size)
{
    struct map_entry *entry =
        map->count ? find(map, key, size, (uint32_t)map_hash(key, size)) : NULL;
    return entry ? entry->value.pointer : NULL;
}

void **map_slot(struct map *map, const void *key, size_t size)
{
    return &find_or_add(map, key, size)->value.pointer;
}

void *map_get_text(const struct map *map, const char *key)
{
    return map_get(map, key, strlen(key));
}

void **map_slot_text(struct map *map, const char *key)
{
    return map_slot(map, key, strlen(key));
}

int64_t *map_counter(struct map *map, const void *key, size_t size)
{
    return &find_or_add(map, key, size)->value.counter;
}
