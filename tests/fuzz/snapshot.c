#include "fuzz.h"

#include "respread/log.h"
#include "respread/snapshot.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct store *store = store_new();
    struct error error;
    log_configure(LOG_FORMAT_PLAIN, LOG_LEVEL_ERROR);
    if (snapshot_parse(store, "input", (const char *)data, size, &error)) {
        char *text = NULL;
        size_t length = 0;
        uint64_t version = store_version(store);
        FILE *out = open_memstream(&text, &length);
        require(out && snapshot_write(store, 0, out, &error) && fclose(out) == 0, "it is written");
        require(snapshot_parse(store, "output", text, length, &error), error.text);
        require(store_version(store) == version, "it reads back as the same objects");
        free(text);

        struct arena arena = {0};
        (void)snapshot_assumptions(store, &arena);
        arena_free(&arena);
    } else {
        require(error.kind == ERROR_INPUT && text_starts(error.text, "input:"), error.text);
    }
    store_free(store);
    return 0;
}
