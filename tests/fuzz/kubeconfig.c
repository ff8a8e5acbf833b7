/* Parsing alone opens no file, runs no plugin and connects to nothing. */
#include "fuzz.h"

#include "respread/kubeconfig.h"
#include "respread/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct kubeconfig config;
    struct error error;
    log_configure(LOG_FORMAT_PLAIN, LOG_LEVEL_ERROR);
    if (kubeconfig_parse(&arena, "input", (const char *)data, size, NULL, &config, &error)) {
        require(text_starts(config.server, "http"), "the server is a URL");
        EACH (header, config.impersonation)
            require(!strpbrk(*header, "\r\n"), "a header is one line");
    } else {
        require(error.kind == ERROR_INPUT && *error.text, "a refusal says why");
    }
    arena_free(&arena);
    return 0;
}
