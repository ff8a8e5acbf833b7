#include "respread/store.h"

#include <stdlib.h>

#include "respread/fields.h"

enum {
    /* A pass is worth it once the pool has grown by this share, and by this many bytes. */
    GARBAGE_DIVISOR = 16,
    GARBAGE_BYTES = 32 * 1024,
    REMEMBERED_CHANGES = 4096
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
    struct VEC(struct store_change) changes; /* the last ones, each of which raised the version by 1 */
    size_t live_bytes;                /* the pool's size when it last held no garbage to speak of */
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
    free(store->changes.items);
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

/* For a change that cannot be told object by object. */
static uint64_t break_with_past(struct store *store)
{
    store->changes.count = 0;
    return ++store->version;
}

static void make_known(struct store *store, struct shelf *shelf)
{
    shelf->known = true;
    shelf->version = break_with_past(store);
}

static void note_change(struct store *store, struct store_change change)
{
    struct shelf *shelf = &store->shelves[change.kind];
    if (!shelf->known) {
        make_known(store, shelf);
        return;
    }
    if (store->changes.count == REMEMBERED_CHANGES) {
        size_t half = store->changes.count /= 2;
        memcpy(store->changes.items, store->changes.items + half, half * sizeof change);
    }
    VEC_PUSH(NULL, &store->changes, change);
    shelf->version = ++store->version;
}

void store_put(struct store *store, const void *object)
{
    const struct meta *meta = object;
    struct shelf *shelf = &store->shelves[meta->kind];
    size_t at;
    const void *before =
        locate(shelf, meta->namespace, meta->name, &at) ? shelf->objects.items[at] : NULL;
    if (before == object)
        return;
    if (before)
        shelf->objects.items[at] = object;
    else
        VEC_INSERT(NULL, &shelf->objects, at, object);
    note_change(store, (struct store_change){meta->kind, before, object});
}

void store_delete(struct store *store, enum kind kind, const char *namespace, const char *name)
{
    struct shelf *shelf = &store->shelves[kind];
    size_t at;
    if (!locate(shelf, namespace, name, &at))
        return;
    note_change(store, (struct store_change){kind, shelf->objects.items[at], NULL});
    VEC_REMOVE(&shelf->objects, at);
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

/* Both lists are in the store's order. */
static void note_differences(struct store *store, enum kind kind, struct objects old,
                             struct objects new)
{
    for (size_t i = 0, j = 0; i < old.count || j < new.count;) {
        const struct meta *before = i < old.count ? old.items[i] : NULL,
                          *after = j < new.count ? new.items[j] : NULL;
        int order = before == after ? 0
                    : !after        ? -1
                    : !before       ? 1
                                    : compare_to(before, after->namespace, after->name);
        if (before != after)
            note_change(store, (struct store_change){kind, order <= 0 ? before : NULL,
                                                     order >= 0 ? after : NULL});
        i += order <= 0;
        j += order >= 0;
    }
}

void store_replace(struct store *store, enum kind kind, struct objects objects)
{
    struct shelf *shelf = &store->shelves[kind];
    size_t count;
    const void **sorted = sort_objects(objects, &count);
    if (shelf->known) {
        note_differences(store, kind, store_list(store, kind), (struct objects){sorted, count});
    } else {
        store->live_bytes = pool_bytes(store->pool);
        make_known(store, shelf);
    }
    free(shelf->objects.items);
    shelf->objects.items = sorted;
    shelf->objects.count = shelf->objects.capacity = count;
}

void store_forget(struct store *store, enum kind kind)
{
    struct shelf *shelf = &store->shelves[kind];
    if (!shelf->known)
        return;
    free(shelf->objects.items);
    *shelf = (struct shelf){.version = break_with_past(store)};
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
    break_with_past(store);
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

bool store_changes_since(const struct store *store, uint64_t version, struct store_changes *changes)
{
    size_t count = (size_t)(store->version - version);
    if (count > store->changes.count)
        return false;
    *changes = (struct store_changes){
        count ? store->changes.items + (store->changes.count - count) : NULL, count};
    return true;
}

void store_collect(struct store *store)
{
    size_t allowed = MAX(store->live_bytes / GARBAGE_DIVISOR, GARBAGE_BYTES);
    if (pool_bytes(store->pool) < store->live_bytes + allowed)
        return;
    store->changes.count = 0;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        EACH (object, store->shelves[kind].objects)
            fields_mark(fields_of(kind), *object);
    pool_sweep(store->pool);
    store->live_bytes = pool_bytes(store->pool);
}
