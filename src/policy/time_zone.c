#include "time_zone.h"

#include <glib.h>
#include <stdlib.h>

#include "respread/clock.h"
#include "respread/text.h"

#define ZONE_FOLDER "/usr/share/zoneinfo"

/* A policy must not name a file outside the folder, nor one of the tables that lie in it. */
static bool is_zone_name(const char *name)
{
    return g_ascii_isalnum(*name) && !strchr(name, '.') && !text_eq(name, "leapseconds");
}

/* GLib 2.74 is two hours out in the winter of Ireland, whose rule has a negative saving, wherever a
 * zone's file leaves the year to that rule. London has kept the same time since 1971. */
static const char *file_of(const char *name)
{
    return text_eq(name, "Europe/Dublin") || text_eq(name, "Eire") ? "Europe/London" : name;
}

bool time_zone_load(const char *name, const struct time_zone **zone, struct error *error)
{
    *zone = NULL;
    if (text_eq(name, "UTC"))
        return true;
    const char *folder = getenv("TZDIR");
    folder = text_empty(folder) ? ZONE_FOLDER : folder;
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return error_set(error, ERROR_INPUT,
                         "time zone \"%.80s\" needs %s, which is missing; install tzdata", name,
                         folder);

    /* Given less than a whole path, GLib would take "UTC+2" for a POSIX rule: two hours behind. */
    g_autofree char *root = g_canonicalize_filename(folder, NULL);
    g_autofree char *path = g_canonicalize_filename(file_of(name), root);
    if (is_zone_name(name))
        *zone = (const struct time_zone *)g_time_zone_new_identifier(path);
    return *zone ||
           error_set(error, ERROR_INPUT,
                     "unknown time zone \"%.80s\"; write one such as Europe/Berlin or UTC", name);
}

bool time_zone_tell(const struct time_zone *zone, int64_t wall_ms, struct time_of_week *time)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(wall_ms / SECOND_MS);
    if (!utc)
        return false;
    g_autoptr(GDateTime) local =
        zone ? g_date_time_to_timezone(utc, (GTimeZone *)zone) : g_date_time_ref(utc);
    if (!local)
        return false;
    time->day = g_date_time_get_day_of_week(local) % 7;
    time->minute = g_date_time_get_hour(local) * 60 + g_date_time_get_minute(local);
    return true;
}
