#include "respread/logbook.h"

const char *logbook_name(const char *state_name, struct arena *arena)
{
    if (text_empty(state_name))
        return NULL;
    size_t stem = strlen(state_name) - (text_ends(state_name, "-state") ? strlen("-state") : 0);
    return arena_printf(arena, "%.*s-history", (int)stem, state_name);
}

void logbook_put(struct logbook *book, const struct logged_cycle *cycle, struct arena *arena)
{
    EACH (known, book->cycles)
        if (text_eq(known->id, cycle->id)) {
            *known = *cycle;
            return;
        }
    size_t at = book->cycles.count;
    while (at && book->cycles.items[at - 1].started_ms > cycle->started_ms)
        at--;
    VEC_INSERT(arena, &book->cycles, at, *cycle);
}

static void narrow_cycle(struct logged_cycle *cycle, int64_t since_ms, const char *namespace)
{
    size_t kept = 0;
    EACH (move, cycle->moves)
        if (move->at_ms >= since_ms && (!namespace || text_eq(move->namespace, namespace)))
            cycle->moves.items[kept++] = *move;
    cycle->moves.count = kept;
    kept = 0;
    EACH (count, cycle->violations)
        if (!namespace || text_eq(count->namespace, namespace))
            cycle->violations.items[kept++] = *count;
    cycle->violations.count = kept;
}

void logbook_narrow(struct logbook *book, int64_t since_ms, const char *namespace)
{
    size_t kept = 0;
    EACH (cycle, book->cycles) {
        narrow_cycle(cycle, since_ms, namespace);
        if (cycle->moves.count)
            book->cycles.items[kept++] = *cycle;
    }
    book->cycles.count = kept;
    if (book->dropped_until_ms < since_ms)
        book->dropped_until_ms = 0;
}

int64_t logbook_latest_ms(const struct logbook *book)
{
    int64_t latest_ms = book->last_run.at_ms;
    EACH (cycle, book->cycles) {
        latest_ms = MAX(latest_ms, cycle->finished_ms);
        EACH (move, cycle->moves)
            latest_ms = MAX(latest_ms, move->at_ms);
    }
    return latest_ms;
}
