#include <stdlib.h>
#include <time.h>

#include "../../src/policy/time_zone.h"
#include "respread/clock.h"
#include "support/harness.h"

/* Between them: southern summers, half hours, a negative saving, and changes at odd hours. */
static const char *const zones[] = {
    "Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata", "Europe/Dublin",
    "America/Nuuk",  "America/Santiago", "Asia/Jerusalem",      "Etc/GMT+5",    "UTC"};

/* The first year comes from a file's table, if it has one; the second only from its closing rule.
 */
START_TEST(tells_the_time_as_the_c_library_does)
{
    static const time_t years[] = {1735689600, 2366841600};
    struct error error = {0};
    const struct time_zone *zone = NULL;
    ck_assert_msg(time_zone_load(zones[_i], &zone, &error), "%s", error.text);
    ck_assert_int_eq(setenv("TZ", zones[_i], 1), 0);
    tzset();
    time_t wrong_at = 0;
    for (size_t i = 0; i < COUNT_OF(years); i++)
        for (time_t now = years[i]; now < years[i] + 366 * DAY_MS / SECOND_MS; now += 1800) {
            struct tm expected;
            struct time_of_week found;
            if (!localtime_r(&now, &expected) || !time_zone_tell(zone, now * SECOND_MS, &found) ||
                found.day != expected.tm_wday ||
                found.minute != expected.tm_hour * 60 + expected.tm_min)
                wrong_at = now;
        }
    ck_assert_int_eq(wrong_at, 0);
}

static const char *const no_zones[] = {"",         "Europe",      "Europe/Atlantis",
                                       "UTC+2",    "+02:00",      "../zoneinfo/Europe/Berlin",
                                       "zone.tab", "leapseconds", "/usr/share/zoneinfo/Etc/UTC"};

START_TEST(refuses_what_is_no_zone)
{
    struct error error = {0};
    const struct time_zone *zone;
    ck_assert(!time_zone_load(no_zones[_i], &zone, &error));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, tells_the_time_as_the_c_library_does, zones);
    ADD_ROWS(tests, refuses_what_is_no_zone, no_zones);
}
