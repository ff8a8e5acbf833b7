#include "display.h"

#include "respread/log.h"

/* It must fit on the screen, or it could not be erased. */
#define MOST_WAITS 10

/* A cycle finds its moves as it goes, so only an order knows how many there will be. */
static const char *headline(const struct cycle *cycle, size_t waiting, struct arena *arena)
{
    size_t done = runner_done_count(cycle->planner);
    size_t all = MAX(cycle->pods_to_move, done + runner_in_flight(cycle->planner).count);
    int64_t seconds = (clock_steady_ms() - cycle->started_ms) / SECOND_MS;
    return arena_printf(arena, "%zu of %zu pod%s done%s, %zu under way, after %s", done, all,
                        text_plural(all), cycle->pods_to_move ? "" : " so far", waiting,
                        clock_duration(seconds * SECOND_MS).text);
}

void display_show(const struct cycle *cycle)
{
    if (!cycle->controller->options->displays)
        return;
    struct arena arena = {0};
    struct waits waits = runner_waits(cycle->planner, &arena);
    struct VEC(const char *) lines = {0};
    VEC_PUSH(&arena, &lines, headline(cycle, waits.count, &arena));
    for (size_t i = 0; i < MIN(waits.count, MOST_WAITS); i++)
        VEC_PUSH(&arena, &lines,
                 arena_printf(&arena, "  %s/%s: %s", waits.items[i].namespace, waits.items[i].name,
                              waits.items[i].what));
    if (waits.count > MOST_WAITS)
        VEC_PUSH(&arena, &lines, arena_printf(&arena, "  and %zu more", waits.count - MOST_WAITS));
    log_set_footer((struct texts){lines.items, lines.count});
    arena_free(&arena);
}

void display_clear(const struct cycle *cycle)
{
    if (cycle->controller->options->displays)
        log_set_footer((struct texts){0});
}
