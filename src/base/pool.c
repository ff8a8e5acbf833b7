#include "respread/pool.h"

#include <stdlib.h>
#include <string.h>

#include "respread/list.h"
#include "respread/map.h"

/* A large cluster is a million small values, so they are cut from an arena, without malloc's
 * header and rounding. One that is swept waits on a list for the next of its size. An arena gives
 * nothing back, so from the first sweep on it grows no more, lest every burst of changes stay. */
enum {
    GRAIN = 8,
    SMALL_GRAINS = SEPARATE_BLOCKS ? 0 : 64
};

struct value {
    struct value *next;
    uint32_t hash;
    unsigned size : 30;
    unsigned in_arena : 1;
    unsigned marked : 1;
    int64_t bytes[];
};

struct pool {
    struct value **buckets;
    size_t capacity;
    size_t count;
    size_t bytes;
    bool swept;
    struct arena small;
    struct value *spare[SMALL_GRAINS + 1]; /* by size in grains */
};

/* Most structs end in a zero byte of their own, and one more would cost each a whole grain. */
static size_t grains_for(const void *bytes, size_t size)
{
    bool terminated = size && ((const char *)bytes)[size - 1] == '\0';
    return (sizeof(struct value) + size + !terminated + GRAIN - 1) / GRAIN;
}

static struct value *allocate(struct pool *pool, size_t grains)
{
    pool->bytes += grains * GRAIN;
    if (grains > SMALL_GRAINS || (pool->swept && !pool->spare[grains]))
        return memory_alloc(grains, GRAIN);
    struct value *value = pool->spare[grains];
    if (value) {
        pool->spare[grains] = value->next;
    } else {
        value = arena_alloc(&pool->small, grains, GRAIN);
    }
    value->in_arena = 1;
    return value;
}

static void release(struct pool *pool, struct value *value)
{
    size_t grains = grains_for(value->bytes, value->size);
    pool->bytes -= grains * GRAIN;
    if (value->in_arena) {
        memset(value, 0, grains * GRAIN);
        value->next = pool->spare[grains];
        pool->spare[grains] = value;
    } else {
        free(value);
    }
}

struct pool *pool_new(void)
{
    struct pool *pool = memory_alloc(1, sizeof *pool);
    pool->capacity = 1024;
    pool->buckets = memory_alloc(pool->capacity, sizeof *pool->buckets);
    return pool;
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; i < pool->capacity; i++) {
        for (struct value *value = pool->buckets[i], *next; value; value = next) {
            next = value->next;
            if (!value->in_arena)
                free(value);
        }
    }
    arena_free(&pool->small);
    free(pool->buckets);
    free(pool);
}

static void link_value(struct pool *pool, struct value *value)
{
    struct value **bucket = &pool->buckets[value->hash & (pool->capacity - 1)];
    value->next = *bucket;
    *bucket = value;
}

static void grow(struct pool *pool)
{
    struct pool old = *pool;
    pool->capacity *= 2;
    pool->buckets = memory_alloc(pool->capacity, sizeof *pool->buckets);
    for (size_t i = 0; i < old.capacity; i++) {
        for (struct value *value = old.buckets[i], *next; value; value = next) {
            next = value->next;
            link_value(pool, value);
        }
    }
    free(old.buckets);
}

const void *pool_intern(struct pool *pool, const void *bytes, size_t size)
{
    if (size == 0)
        bytes = "";
    uint32_t hash = (uint32_t)map_hash(bytes, size);
    struct value *value = pool->buckets[hash & (pool->capacity - 1)];
    for (; value; value = value->next)
        if (value->hash == hash && value->size == size && memcmp(value->bytes, bytes, size) == 0)
            return value->bytes;

    if (pool->count++ >= pool->capacity + pool->capacity / 2)
        grow(pool);
    value = allocate(pool, grains_for(bytes, size));
    value->hash = hash;
    value->size = size & (INT32_MAX >> 1); /* every reader caps its input far below this */
    memcpy(value->bytes, bytes, size);
    link_value(pool, value);
    return value->bytes;
}

const char *pool_text(struct pool *pool, const char *text)
{
    return pool_intern(pool, text, strlen(text));
}

const void *pool_array(struct pool *pool, const void *items, size_t count, size_t size)
{
    return count ? pool_intern(pool, items, count * size) : NULL;
}

void pool_mark(const void *value)
{
    ((struct value *)((uintptr_t)value - offsetof(struct value, bytes)))->marked = 1;
}

void pool_sweep(struct pool *pool)
{
    pool->swept = true;
    for (size_t i = 0; i < pool->capacity; i++) {
        for (struct value **link = &pool->buckets[i]; *link;) {
            struct value *value = *link;
            if (value->marked) {
                value->marked = 0;
                link = &value->next;
                continue;
            }
            *link = value->next;
            pool->count--;
            release(pool, value);
        }
    }
}

size_t pool_bytes(const struct pool *pool)
{
    return pool->bytes;
}
