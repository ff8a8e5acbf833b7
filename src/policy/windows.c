/* The times of the week in which respread may evict. */
#include <ctype.h>
#include <strings.h>

#include "policy_file.h"
#include "time_zone.h"

#define MINUTES_A_DAY 1440
#define EVERY_DAY 0x7FU

static const char *const days[] = {"Sunday",   "Monday", "Tuesday",  "Wednesday",
                                   "Thursday", "Friday", "Saturday", NULL};

/* Its first three letters or more, in any case; -1 for no day. */
static int find_day(const char *text, size_t length)
{
    for (int day = 0; length >= 3 && days[day]; day++)
        if (!strncasecmp(days[day], text, length))
            return day;
    return -1;
}

static void read_days(struct value value, void *field)
{
    unsigned *bits = field;
    if (!value_is(value, DOC_LIST))
        return;
    if (!value_count(value))
        value_error(value, "days is empty; leave it out for every day");
    *bits = 0;
    for (size_t i = 0; i < value_count(value); i++) {
        const char *text = value_text(value_item(value, i));
        const char *dash = strchr(text, '-');
        int first = find_day(text, strcspn(text, "-"));
        int last = dash ? find_day(dash + 1, strlen(dash + 1)) : first;
        if (first < 0 || last < 0) {
            value_refuse(value_item(value, i), "a day such as Sat, or a range such as Mon-Fri");
            continue;
        }
        for (*bits |= 1U << last; first != last; first = (first + 1) % 7)
            *bits |= 1U << first;
    }
}

static void read_time_of_day(struct value value, void *field)
{
    const char *text = value_text(value);
    size_t digits = strspn(text, "0123456789");
    if (digits >= 1 && digits <= 2 && text[digits] == ':' && text[digits + 1] >= '0' &&
        text[digits + 1] <= '5' && isdigit((unsigned char)text[digits + 2]) && !text[digits + 3]) {
        int hour = digits == 2 ? (text[0] - '0') * 10 + (text[1] - '0') : text[0] - '0';
        int minute = hour * 60 + (text[digits + 1] - '0') * 10 + (text[digits + 2] - '0');
        if (minute <= value.key->most) {
            *(int *)field = minute;
            return;
        }
    }
    value_refuse(value, "a time of day in quotes, such as \"22:00\"");
}

static void read_zone(struct value value, void *field)
{
    struct window *window = field;
    struct error error = {0};
    read_text(value, &window->time_zone);
    if (value.doc->type == DOC_SCALAR && !time_zone_load(window->time_zone, &window->zone, &error))
        value_error(value, "%s", error.text);
}

void read_window(struct value value, void *field)
{
    static const struct key keys[] = {
        {"days", read_days, .field = offsetof(struct window, days)},
        {"from", read_time_of_day, offsetof(struct window, from_minute), .most = MINUTES_A_DAY - 1},
        {"to", read_time_of_day, offsetof(struct window, to_minute), .most = MINUTES_A_DAY},
        {"timeZone", .read = read_zone},
        {0},
    };
    struct window *window = field;
    *window = (struct window){.days = EVERY_DAY, .to_minute = MINUTES_A_DAY, .time_zone = "UTC"};
    read_keys(value, keys, window);
}

void window_describe(const struct window *window, struct buffer *out)
{
    const char *separator = "";
    for (unsigned i = 1; window->days != EVERY_DAY && i <= 7; i++)
        if (window->days & 1U << i % 7) {
            buffer_printf(out, "%s%.3s", separator, days[i % 7]);
            separator = ",";
        }
    buffer_printf(out, "%s %02d:%02d-%02d:%02d %s", *separator ? "" : "daily",
                  window->from_minute / 60, window->from_minute % 60, window->to_minute / 60,
                  window->to_minute % 60, window->time_zone);
}

/* By the clock on the wall: when it is put back, the repeated hour is inside twice or not at all.
 */
static bool is_open(const struct window *window, int64_t now_ms)
{
    struct time_of_week now;
    if (!time_zone_tell(window->zone, now_ms, &now))
        return false;
    bool opens_today = window->days & 1U << now.day;
    bool opened_yesterday = window->days & 1U << (now.day + 6) % 7;
    if (window->from_minute < window->to_minute)
        return opens_today && now.minute >= window->from_minute && now.minute < window->to_minute;
    return (opens_today && now.minute >= window->from_minute) ||
           (opened_yesterday && now.minute < window->to_minute);
}

static bool is_outside(const struct policy *policy, int64_t now_ms)
{
    EACH (window, policy->windows)
        if (is_open(window, now_ms))
            return false;
    return policy->windows.count > 0;
}

void policy_set_time(struct policy_set *set, int64_t now_ms)
{
    set->cluster.outside_window = is_outside(&set->cluster, now_ms);
    EACH (policy, set->namespaces)
        policy->outside_window = set->cluster.outside_window || is_outside(policy, now_ms) ||
                                 (policy->platform && is_outside(policy->platform, now_ms));
}
