#include "respread/node_results.h"

#include <stdlib.h>

#include "core.h"

enum {
    KEPT_KEYS = 24,
    KEPT_CHANGES = 2048
};

struct kept_results {
    struct node_results results;
    struct buffer key;
    size_t bytes;   /* of results.of */
    uint64_t seen;  /* how many changes there had been when it was last asked for */
    uint64_t asked; /* when that was, in questions */
};

struct results_cache {
    struct kept_results kept[KEPT_KEYS];
    uint64_t questions;
    struct node_change latest[KEPT_CHANGES]; /* a ring */
    uint64_t changes;
    int *unknown; /* scratch */
    bool forgets;
};

static struct results_cache *cache_of(struct sched *sched)
{
    if (!sched->results) {
        sched->results = ARENA_NEW(&sched->arena, struct results_cache);
        sched->results->unknown = ARENA_ARRAY(&sched->arena, int, (size_t)sched->node_count);
        for (size_t i = 0; i < KEPT_KEYS; i++)
            sched->results->kept[i].results.known =
                bitset_new(&sched->arena, (size_t)sched->node_count);
    }
    return sched->results;
}

void results_free(struct sched *sched)
{
    for (size_t i = 0; sched->results && i < KEPT_KEYS; i++) {
        struct kept_results *kept = &sched->results->kept[i];
        buffer_free(&kept->key);
        free(kept->results.of);
        free(kept->results.changes.items);
    }
}

void results_note_change(struct sched *sched, const struct pod_info *info, int live)
{
    struct results_cache *cache = sched->results;
    if (cache && info->node != NO_NODE)
        cache->latest[cache->changes++ % KEPT_CHANGES] =
            (struct node_change){info->node, live, info->workload->ready <= 2, info};
}

void sched_mark(struct sched *sched, struct pod_info *info, unsigned marker)
{
    info->marker = marker;
    results_note_change(sched, info, 0);
}

void sched_keep_no_results(struct sched *sched)
{
    cache_of(sched)->forgets = true;
}

/* NULL if the key is not kept. `oldest` is then the one that has gone unasked for longest. */
static struct kept_results *find(struct results_cache *cache, const void *key, size_t key_size,
                                 struct kept_results **oldest)
{
    *oldest = cache->kept;
    for (struct kept_results *kept = cache->kept; kept < cache->kept + KEPT_KEYS; kept++) {
        if (kept->key.length == key_size && memcmp(kept->key.bytes, key, key_size) == 0)
            return kept;
        *oldest = kept->asked < (*oldest)->asked ? kept : *oldest;
    }
    return NULL;
}

static void reuse(struct kept_results *kept, const void *key, size_t key_size, size_t bytes)
{
    buffer_clear(&kept->key);
    buffer_add(&kept->key, key, key_size);
    if (bytes > kept->bytes || !kept->results.of) {
        free(kept->results.of);
        kept->results.of = memory_alloc(bytes, 1);
        kept->bytes = bytes;
    }
}

/* A pod that is tried somewhere and taken back changes one node several times in a row. */
static void take_in(struct node_results *results, struct node_change change)
{
    struct node_change *last =
        results->changes.count ? &results->changes.items[results->changes.count - 1] : NULL;
    bitset_remove(results->known, change.node);
    if (!last || last->pod != change.pod || last->node != change.node) {
        VEC_PUSH(NULL, &results->changes, change);
        return;
    }
    last->live += change.live;
    last->few_ready |= change.few_ready;
}

struct node_results *sched_results(struct sched *sched, const void *key, size_t key_size,
                                   size_t bytes)
{
    struct results_cache *cache = cache_of(sched);
    struct kept_results *oldest, *kept = find(cache, key, key_size, &oldest);
    bool follows = kept && !cache->forgets && cache->changes - kept->seen <= KEPT_CHANGES;
    if (!kept)
        reuse(kept = oldest, key, key_size, bytes);
    kept->results.changes.count = 0;
    if (!follows)
        bitset_clear(kept->results.known, (size_t)sched->node_count);
    for (uint64_t at = kept->seen; follows && at < cache->changes; at++)
        take_in(&kept->results, cache->latest[at % KEPT_CHANGES]);
    kept->seen = cache->changes;
    kept->asked = ++cache->questions;
    return &kept->results;
}

struct nodes sched_take_unknown(struct sched *sched, struct node_results *results)
{
    size_t count = (size_t)sched->node_count;
    struct nodes unknown = {sched->results->unknown, 0};
    for (size_t word = 0; word < bitset_words(count); word++)
        results->known[word] ^= sched->all_nodes[word];
    unknown.count = bitset_list(results->known, count, unknown.items);
    bitset_unite(results->known, sched->all_nodes, count);
    return unknown;
}
