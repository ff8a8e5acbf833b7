/* Reads bytes as every sort of answer from the API server. */
#ifndef TESTS_FUZZ_ANSWERS_H
#define TESTS_FUZZ_ANSWERS_H

#include "fuzz.h"
#include "respread/decode.h"

static inline bool read_list(struct store *store, enum kind kind, enum encoding encoding,
                             const char *bytes, size_t size, size_t step)
{
    struct list_reader *reader = list_reader_new(store_pool(store), kind, encoding);
    struct list_page page;
    struct error error;
    bool ok = true;
    for (size_t at = 0; ok && at < size; at += step)
        ok = list_reader_feed(reader, bytes + at, MIN(step, size - at), &error);
    ok = ok && list_reader_finish(reader, &page, &error);
    if (ok)
        store_replace(store, kind, page.objects);
    list_reader_free(reader);
    return ok;
}

static inline void read_as(struct store *store, enum kind kind, enum encoding encoding,
                           const char *bytes, size_t size)
{
    bool whole = read_list(store, kind, encoding, bytes, size, size);
    uint64_t version = store_version(store);
    bool in_pieces = read_list(store, kind, encoding, bytes, size, 1 + size % 61);
    require(whole == in_pieces && version == store_version(store), "pieces read as the whole");

    struct error error;
    const void *object;
    if (decode_object(store_pool(store), kind, encoding, bytes, size, &object, &error))
        store_put(store, object);

    struct watch_event event;
    for (size_t used = 1; used; bytes += used, size -= used) {
        if (!decode_watch_event(store_pool(store), kind, encoding, bytes, size, &used, &event,
                                &error))
            return;
        require(used <= size, "an event ends within the input");
    }
}

static inline bool mentions(const char *bytes, size_t size, const char *word)
{
    for (size_t at = 0, length = strlen(word); at + length <= size; at++)
        if (bytes[at] == *word && memcmp(bytes + at, word, length) == 0)
            return true;
    return false;
}

/* Tries the kinds that the input names near its start, and one more. */
static inline void read_answer(enum encoding encoding, const char *bytes, size_t size)
{
    struct store *store = store_new();
    struct api_status status;
    if (decode_status(bytes, size, &status))
        require(strlen(status.message) < sizeof status.message, "a message ends");
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (kind == size % KIND_COUNT || mentions(bytes, MIN(size, 80), kind_info(kind)->name))
            read_as(store, kind, encoding, bytes, size);
    store_collect(store);
    store_free(store);
}

#endif
