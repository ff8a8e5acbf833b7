#include "respread/clock.h"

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

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Reads exactly `digits` digits, then one of `separators` unless that is empty. */
static bool take(const char **at, int digits, const char *separators, int64_t *number)
{
    for (*number = 0; digits > 0; digits--, (*at)++) {
        if (!is_digit(**at))
            return false;
        *number = *number * 10 + (**at - '0');
    }
    return !*separators || (**at && strchr(separators, *(*at)++));
}

static int64_t days_since_epoch(int64_t year, int64_t month, int64_t day)
{
    static const int before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    int64_t leap_base = month > 2 ? year : year - 1;
    int64_t leap_days = leap_base / 4 - leap_base / 100 + leap_base / 400;
    const int64_t leap_days_before_1970 = 477;
    return (year - 1970) * 365 + leap_days - leap_days_before_1970 + before_month[month - 1] + day -
           1;
}

bool clock_parse_time(const char *text, int64_t *wall_ms)
{
    int64_t year, month, day, hour, minute, second;
    if (!take(&text, 4, "-", &year) || !take(&text, 2, "-", &month) ||
        !take(&text, 2, "Tt ", &day) || !take(&text, 2, ":", &hour) ||
        !take(&text, 2, ":", &minute) || !take(&text, 2, "", &second) || month < 1 || month > 12 ||
        day < 1 || day > 31 || hour > 23 || minute > 59 || second > 60)
        return false;
    *wall_ms = days_since_epoch(year, month, day) * DAY_MS + hour * HOUR_MS + minute * MINUTE_MS +
               second * SECOND_MS;
    if (*text == '.')
        for (int64_t scale = 100; is_digit(*++text); scale /= 10)
            *wall_ms += (*text - '0') * scale;
    if (text_eq(text, "Z") || text_eq(text, "z"))
        return true;
    if (*text != '+' && *text != '-')
        return false;
    int64_t sign = *text++ == '+' ? 1 : -1;
    if (!take(&text, 2, ":", &hour) || !take(&text, 2, "", &minute) || *text)
        return false;
    *wall_ms -= sign * (hour * HOUR_MS + minute * MINUTE_MS);
    return true;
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
