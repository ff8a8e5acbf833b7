#include "respread/clock.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "respread/text.h"

static int64_t read_clock(clockid_t which)
{
    struct timespec now = {0};
    (void)clock_gettime(which, &now);
    return (int64_t)now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

int64_t clock_wall_ms(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_steady_ms(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

struct clock_text clock_time(int64_t wall_ms)
{
    struct clock_text out = {""};
    time_t seconds = (time_t)(wall_ms / SECOND_MS);
    struct tm parts;
    if (gmtime_r(&seconds, &parts))
        (void)strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return out;
}

struct clock_text clock_duration(int64_t duration_ms)
{
    static const struct {
        int64_t ms;
        char name;
    } units[] = {{HOUR_MS, 'h'}, {MINUTE_MS, 'm'}, {SECOND_MS, 's'}};

    struct clock_text out = {"0s"};
    if (duration_ms > 0 && duration_ms < SECOND_MS) {
        (void)snprintf(out.text, sizeof out.text, "%dms", (int)duration_ms);
    } else if (duration_ms > 0 && duration_ms < 10 * SECOND_MS && duration_ms % SECOND_MS >= 100) {
        (void)snprintf(out.text, sizeof out.text, "%d.%ds", (int)(duration_ms / SECOND_MS),
                       (int)(duration_ms % SECOND_MS / 100));
    } else {
        size_t used = 0;
        for (size_t i = 0; i < COUNT_OF(units); duration_ms %= units[i++].ms)
            if (duration_ms >= units[i].ms)
                used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%" PRId64 "%c",
                                         duration_ms / units[i].ms, units[i].name);
    }
    return out;
}

bool clock_parse_time(const char *text, int64_t *wall_ms)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    if (time)
        *wall_ms = g_date_time_to_unix(time) * SECOND_MS + g_date_time_get_microsecond(time) / 1000;
    return time != NULL;
}

/* Reads one number and its unit, and adds it to the total. */
static bool take_span(const char **at, int64_t *total_ns)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"ns", 1},         {"us", 1000},       {"\xc2\xb5s", 1000}, {"ms", 1000000},
                 {"s", 1000000000}, {"m", 60000000000}, {"h", 3600000000000}};

    const char *whole = *at, *point = whole + strspn(whole, "0123456789");
    const char *fraction = point + (*point == '.'),
               *unit = fraction + strspn(fraction, "0123456789");
    if (point == whole && unit == fraction)
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (!text_starts(unit, units[i].name))
            continue;
        int64_t span = 0;
        for (; whole < point; whole++)
            if (__builtin_mul_overflow(span, 10, &span) ||
                __builtin_add_overflow(span, (*whole - '0') * units[i].ns, &span))
                return false;
        for (int64_t scale = units[i].ns / 10; fraction < unit; scale /= 10)
            if (__builtin_add_overflow(span, (*fraction++ - '0') * scale, &span))
                return false;
        *at = unit + strlen(units[i].name);
        return !__builtin_add_overflow(*total_ns, span, total_ns);
    }
    return false;
}

bool clock_parse_duration(const char *text, int64_t *duration_ms)
{
    int64_t total_ns = 0;
    text += *text == '+';
    if (!text_eq(text, "0")) {
        do {
            if (!take_span(&text, &total_ns))
                return false;
        } while (*text);
    }
    *duration_ms = total_ns / 1000000;
    return true;
}
