#include "respread/store.h"

#include <stdlib.h>

#include "respread/fields.h"

enum {
    /* A pass is worth it once the pool has grown by this share, and by this many bytes. */
    GARBAGE_DIVISOR = 16,
    GARBAGE_BYTES = 32 * 1024
};

struct shelf {
    struct VEC(const void *) objects; /* in order of namespace and name */
    bool known;
    uint64_t version;
};

struct store {
    struct pool *pool;
    struct shelf shelves[KIND_COUNT];
    char *release;
    bool release_overridden;
    uint64_t version;
    size_t live_bytes; /* the pool's size when it last held no garbage to speak of */
};

struct store *store_new(void)
{
    struct store *store = memory_alloc(1, sizeof *store);
    store->pool = pool_new();
    return store;
}

void store_free(struct store *store)
{
    if (!store)
        return;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        free(store->shelves[kind].objects.items);
    free(store->release);
    pool_free(store->pool);
    free(store);
}

struct pool *store_pool(struct store *store)
{
    return store->pool;
}

/* A NULL name sorts after every name of the namespace. */
static int compare_to(const struct meta *meta, const char *namespace, const char *name)
{
    int order = text_compare(meta->namespace, namespace);
    return order ? order : name ? text_compare(meta->name, name) : -1;
}

/* The index of the first object that does not sort before the name. */
static size_t lower_bound(const struct shelf *shelf, const char *namespace, const char *name)
{
    size_t low = 0, high = shelf->objects.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_to(shelf->objects.items[middle], namespace, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool locate(const struct shelf *shelf, const char *namespace, const char *name, size_t *at)
{
    *at = lower_bound(shelf, namespace, name);
    return *at < shelf->objects.count &&
           compare_to(shelf->objects.items[*at], namespace, name) == 0;
}

static void note_change(struct store *store, struct shelf *shelf)
{
    shelf->known = true;
    shelf->version = ++store->version;
}

void store_put(struct store *store, const void *object)
{
    const struct meta *meta = object;
    struct shelf *shelf = &store->shelves[meta->kind];
    size_t at;
    if (!locate(shelf, meta->namespace, meta->name, &at)) {
        VEC_PUSH(NULL, &shelf->objects, object);
        memmove(&shelf->objects.items[at + 1], &shelf->objects.items[at],
                (shelf->objects.count - 1 - at) * sizeof object);
    } else if (shelf->objects.items[at] == object) {
        return;
    }
    shelf->objects.items[at] = object;
    note_change(store, shelf);
}

void store_delete(struct store *store, enum kind kind, const char *namespace, const char *name)
{
    struct shelf *shelf = &store->shelves[kind];
    size_t at;
    if (!locate(shelf, namespace, name, &at))
        return;
    memmove(&shelf->objects.items[at], &shelf->objects.items[at + 1],
            (--shelf->objects.count - at) * sizeof *shelf->objects.items);
    note_change(store, shelf);
}

/* Sorts places in the caller's array, so that of two equal names the later stays later. */
static int compare_places(const void *a, const void *b)
{
    const void *const *left = *(const void *const *const *)a;
    const void *const *right = *(const void *const *const *)b;
    const struct meta *meta = *right;
    int order = compare_to(*left, meta->namespace, meta->name);
    return order ? order : (left > right) - (left < right);
}

/* Returns a new array in the store's order, with the last object of each name. */
static const void **sort_objects(struct objects objects, size_t *count)
{
    const void **sorted = memory_alloc(objects.count, sizeof *sorted);
    for (size_t i = 0; i < objects.count; i++)
        sorted[i] = &objects.items[i];
    vec_sort(sorted, objects.count, sizeof *sorted, compare_places);
    *count = 0;
    for (size_t i = 0; i < objects.count; i++) {
        const struct meta *meta = *(const void *const *)sorted[i];
        if (*count && compare_to(sorted[*count - 1], meta->namespace, meta->name) == 0)
            --*count;
        sorted[(*count)++] = meta;
    }
    return sorted;
}

void store_replace(struct store *store, enum kind kind, struct objects objects)
{
    struct shelf *shelf = &store->shelves[kind];
    size_t count;
    const void **sorted = sort_objects(objects, &count);
    if (!shelf->known)
        store->live_bytes = pool_bytes(store->pool);
    if (shelf->known && count == shelf->objects.count &&
        (!count || memcmp(sorted, shelf->objects.items, count * sizeof *sorted) == 0)) {
        free(sorted);
        return;
    }
    free(shelf->objects.items);
    shelf->objects.items = sorted;
    shelf->objects.count = shelf->objects.capacity = count;
    note_change(store, shelf);
}

void store_forget(struct store *store, enum kind kind)
{
    struct shelf *shelf = &store->shelves[kind];
    if (!shelf->known)
        return;
    free(shelf->objects.items);
    *shelf = (struct shelf){.version = ++store->version};
}

const void *store_find(const struct store *store, enum kind kind, const char *namespace,
                       const char *name)
{
    const struct shelf *shelf = &store->shelves[kind];
    size_t at;
    return locate(shelf, namespace, name, &at) ? shelf->objects.items[at] : NULL;
}

struct objects store_list(const struct store *store, enum kind kind)
{
    return (struct objects){store->shelves[kind].objects.items, store->shelves[kind].objects.count};
}

struct objects store_list_in(const struct store *store, enum kind kind, const char *namespace)
{
    const struct shelf *shelf = &store->shelves[kind];
    size_t first = lower_bound(shelf, namespace, ""), end = lower_bound(shelf, namespace, NULL);
    return (struct objects){first < end ? shelf->objects.items + first : NULL, end - first};
}

const char *store_release(const struct store *store)
{
    return store->release;
}

void store_set_release(struct store *store, const char *release)
{
    if (store->release_overridden || text_eq(store->release, release))
        return;
    free(store->release);
    store->release = memory_text(release);
    store->version++;
}

void store_override_release(struct store *store, const char *release)
{
    if (!release)
        return;
    store_set_release(store, release);
    store->release_overridden = true;
}

bool store_knows(const struct store *store, enum kind kind)
{
    return store->shelves[kind].known;
}

uint64_t store_version(const struct store *store)
{
    return store->version;
}

uint64_t store_kind_version(const struct store *store, enum kind kind)
{
    return store->shelves[kind].version;
}

bool store_has_garbage(const struct store *store)
{
    size_t allowed = MAX(store->live_bytes / GARBAGE_DIVISOR, GARBAGE_BYTES);
    return pool_bytes(store->pool) >= store->live_bytes + allowed;
}

void store_collect(struct store *store)
{
    if (store_has_garbage(store))
        store_collect_sparing(store, (struct spans){0});
}

void store_collect_sparing(struct store *store, struct spans borrowers)
{
    store->version += borrowers.count > 0;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        EACH (object, store->shelves[kind].objects)
            fields_mark(fields_of(kind), *object);
    pool_mark_borrowed(store->pool, borrowers);
    pool_sweep(store->pool);
    store->live_bytes = pool_bytes(store->pool);
}
