/* Reads the input as a stored history, shows it, and stores it again. */
#include "fuzz.h"

#include "respread/logbook_report.h"

static void show(const struct logbook *book)
{
    struct installation_story story = {.book = *book};
    const struct logbook_report report = {
        .source = {.name = "input", .now_ms = logbook_latest_ms(book)}, .stories = {&story, 1, 1}};
    char *text = NULL;
    size_t length = 0;
    struct error error;
    FILE *out = open_memstream(&text, &length);
    require(out && logbook_report_text(&report, out, &error) &&
                logbook_report_json(&report, out, &error) && fclose(out) == 0,
            "what was read can be shown");
    require(!memchr(text, '\033', length), "no escape sequence reaches the terminal");
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct logbook book, again;
    struct error error;
    if (logbook_decode(arena_text_n(&arena, (const char *)data, size), &book, &arena, &error)) {
        show(&book);
        const char *stored = logbook_encode(&book, &arena);
        require(strlen(stored) <= LOGBOOK_MAX_BYTES, "it stays within its bound");
        require(logbook_decode(stored, &again, &arena, &error), "what was stored can be read");
        require(again.cycles.count == book.cycles.count, "no cycle is lost on the way");
        logbook_narrow(&again, logbook_latest_ms(&again) / 2, "shop");
        show(&again);
    }
    arena_free(&arena);
    return 0;
}
