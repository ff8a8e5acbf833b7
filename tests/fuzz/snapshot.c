#include "fuzz.h"

#include "respread/log.h"
#include "respread/objects.h"
#include "respread/snapshot.h"

/* A pod's status.message is read, and deliberately never written. */
static bool has_private_text(const struct store *store)
{
    struct objects pods = store_list(store, KIND_POD);
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (!text_empty(pod->message))
            return true;
    }
    return false;
}

static void write_and_read_back(struct store *store)
{
    char *text = NULL;
    size_t length = 0;
    struct error error;
    FILE *out = open_memstream(&text, &length);
    require(out && snapshot_write(store, 0, out, &error) && fclose(out) == 0, "it is written");
    require(snapshot_parse(store, "output", text, length, &error), error.text);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct store *store = store_new();
    struct error error;
    log_configure(LOG_FORMAT_PLAIN, LOG_LEVEL_ERROR);
    if (snapshot_parse(store, "input", (const char *)data, size, &error)) {
        if (has_private_text(store))
            write_and_read_back(store);
        require(!has_private_text(store), "a snapshot keeps no private text");
        uint64_t version = store_version(store);
        write_and_read_back(store);
        require(store_version(store) == version, "it reads back as the same objects");

        struct arena arena = {0};
        (void)snapshot_assumptions(store, &arena);
        arena_free(&arena);
    } else {
        require(error.kind == ERROR_INPUT && text_starts(error.text, "input:"), error.text);
    }
    store_free(store);
    return 0;
}
