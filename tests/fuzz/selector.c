#include "fuzz.h"

#include "respread/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct label pairs[] = {{"a", "b"}, {"e", ""}, {"n", "4"}};
    const struct labels labels = {pairs, COUNT_OF(pairs)};
    struct arena arena = {0};
    struct error error;
    const struct selector *selector, *again;
    if (selector_parse(&arena, arena_text_n(&arena, (const char *)data, size), &selector, &error) &&
        !selector_is_empty(selector)) {
        struct buffer text = {0};
        selector_describe(selector, &text);
        require(selector_parse(&arena, buffer_text(&text), &again, &error), error.text);
        require(selector_matches(selector, labels) == selector_matches(again, labels),
                "its description selects the same");
        buffer_free(&text);
    }
    arena_free(&arena);
    return 0;
}
