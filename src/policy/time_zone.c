#include "time_zone.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "respread/document.h"

#define ZONE_FOLDER "/usr/share/zoneinfo"
#define MOST_BYTES ((size_t)1 << 18)
#define HEADER_BYTES 44
#define SECONDS_AN_HOUR INT64_C(3600)

struct transition {
    int64_t at;
    int64_t offset;
};

/* Mm.w.d/time: weekday d of week w (5 is the last) of month m, at that time on the wall. */
struct yearly_change {
    int64_t month;
    int64_t week;
    int64_t weekday;
    int64_t second;
};

struct time_zone {
    int64_t first_offset;
    struct LIST(struct transition) transitions;

    /* After the last transition, by the file's closing POSIX TZ string. */
    bool has_rule;
    bool has_summer;
    int64_t standard_offset;
    int64_t summer_offset;
    struct yearly_change summer_starts;
    struct yearly_change summer_ends;
};

static int64_t big_endian(const char *bytes, size_t size)
{
    uint64_t number = (unsigned char)bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return (int64_t)number;
}

static bool skip(const char **at, char wanted)
{
    bool found = **at == wanted;
    *at += found;
    return found;
}

static bool take_number(const char **at, int64_t most, int64_t *number)
{
    const char *start = *at;
    for (*number = 0; isdigit((unsigned char)**at) && *number <= most; ++*at)
        *number = *number * 10 + (**at - '0');
    return *at > start && *number <= most;
}

/* [+-]h[:mm[:ss]] */
static bool take_seconds(const char **at, int64_t *seconds)
{
    int64_t sign = skip(at, '-') ? -1 : 1;
    int64_t parts[3] = {0};
    (void)skip(at, '+');
    if (!take_number(at, 167, &parts[0]))
        return false;
    for (size_t i = 1; i < COUNT_OF(parts) && skip(at, ':'); i++)
        if (!take_number(at, 59, &parts[i]))
            return false;
    *seconds = sign * (parts[0] * SECONDS_AN_HOUR + parts[1] * 60 + parts[2]);
    return true;
}

static bool skip_abbreviation(const char **at)
{
    if (skip(at, '<')) {
        *at += strcspn(*at, ">");
        return skip(at, '>');
    }
    const char *start = *at;
    while (isalpha((unsigned char)**at))
        ++*at;
    return *at > start;
}

static bool take_change(const char **at, struct yearly_change *change)
{
    change->second = 2 * SECONDS_AN_HOUR;
    return skip(at, ',') && skip(at, 'M') && take_number(at, 12, &change->month) && change->month &&
           skip(at, '.') && take_number(at, 5, &change->week) && change->week && skip(at, '.') &&
           take_number(at, 6, &change->weekday) &&
           (!skip(at, '/') || take_seconds(at, &change->second));
}

/* CET-1CEST,M3.5.0,M10.5.0/3, whose offsets count westwards. */
static bool parse_rule(const char *at, struct time_zone *zone)
{
    int64_t west;
    if (!skip_abbreviation(&at) || !take_seconds(&at, &west))
        return false;
    zone->standard_offset = -west;
    zone->has_summer = skip_abbreviation(&at);
    if (!zone->has_summer)
        return true;
    west -= SECONDS_AN_HOUR;
    if (*at != ',' && !take_seconds(&at, &west))
        return false;
    zone->summer_offset = -west;
    return take_change(&at, &zone->summer_starts) && take_change(&at, &zone->summer_ends);
}

struct block {
    size_t transitions;
    size_t types;
    size_t bytes; /* with its header */
};

static bool read_header(const char *bytes, size_t length, size_t time_size, struct block *block)
{
    /* The bytes that each entry of the header's six counts takes. */
    const size_t sizes[] = {1, 1, time_size + 4, time_size + 1, 6, 1};
    size_t counts[COUNT_OF(sizes)];
    if (length < HEADER_BYTES || memcmp(bytes, "TZif", 4) != 0 || bytes[4] < '2')
        return false;
    block->bytes = HEADER_BYTES;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        counts[i] = (uint32_t)big_endian(bytes + 20 + 4 * i, 4);
        if (counts[i] > length)
            return false;
        block->bytes += counts[i] * sizes[i];
    }
    block->transitions = counts[3];
    block->types = counts[4];
    return block->types && block->bytes < length;
}

const struct time_zone *time_zone_parse(struct arena *arena, const char *bytes, size_t length)
{
    /* The first block has 32-bit times, for old readers. */
    struct block old;
    struct block block;
    if (!read_header(bytes, length, 4, &old) ||
        !read_header(bytes + old.bytes, length - old.bytes, 8, &block))
        return NULL;
    const char *times = bytes + old.bytes + HEADER_BYTES;
    const char *indexes = times + 8 * block.transitions;
    const char *types = indexes + block.transitions;

    struct time_zone *zone = ARENA_NEW(arena, struct time_zone);
    struct transition *transitions = ARENA_ARRAY(arena, struct transition, block.transitions);
    for (size_t i = 0; i < block.transitions; i++) {
        size_t type = (unsigned char)indexes[i];
        if (type >= block.types)
            return NULL;
        transitions[i] =
            (struct transition){big_endian(times + 8 * i, 8), big_endian(types + 6 * type, 4)};
    }
    zone->first_offset = big_endian(types, 4);
    zone->transitions.items = transitions;
    zone->transitions.count = block.transitions;

    size_t footer = old.bytes + block.bytes + 1;
    const char *rule = arena_text_n(arena, bytes + footer, length - footer);
    zone->has_rule = *rule != '\n';
    return !zone->has_rule || parse_rule(rule, zone) ? zone : NULL;
}

static bool is_zone_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == name || !strchr("/_+-", *at)))
            return false;
    return *name;
}

bool time_zone_load(struct arena *arena, const char *name, const struct time_zone **zone,
                    struct error *error)
{
    if (text_eq(name, "UTC")) {
        *zone = ARENA_NEW(arena, struct time_zone);
        return true;
    }
    const char *folder = getenv("TZDIR");
    folder = text_empty(folder) ? ZONE_FOLDER : folder;
    struct stat status;
    if (stat(folder, &status) != 0)
        return error_set(error, ERROR_INPUT,
                         "time zone \"%.80s\" needs %s, which is missing; install tzdata", name,
                         folder);

    struct buffer bytes = {0};
    *zone = NULL;
    if (is_zone_name(name) &&
        document_read_file(arena_printf(arena, "%s/%s", folder, name), MOST_BYTES, &bytes, error))
        *zone = time_zone_parse(arena, buffer_text(&bytes), bytes.length);
    buffer_free(&bytes);
    return *zone ||
           error_set(error, ERROR_INPUT,
                     "unknown time zone \"%.80s\"; write one such as Europe/Berlin or UTC", name);
}

/* Days from the epoch to the first of a month; month 13 is the next year's first. */
static int64_t first_of_month(int64_t year, int64_t month)
{
    /* In a year that starts in March, the leap day comes last. */
    year -= month <= 2;
    month += month <= 2 ? 9 : -3;
    return 365 * year + floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400) +
           (153 * month + 2) / 5 - 719468;
}

/* When a change happens in one year, given the offset in force before it. */
static int64_t change_time(const struct yearly_change *change, int64_t year, int64_t offset)
{
    int64_t first = first_of_month(year, change->month);
    int64_t day = first + (change->weekday - weekday_of(first) + 7) % 7 + 7 * (change->week - 1);
    if (day >= first_of_month(year, change->month + 1))
        day -= 7;
    return day * SECONDS_A_DAY + change->second - offset;
}

static int64_t rule_offset(const struct time_zone *zone, int64_t now)
{
    if (!zone->has_summer)
        return zone->standard_offset;
    /* The year may be out by one, so take the latest change of those around it. */
    const int64_t mean_year = 31556952;
    int64_t guess = 1970 + floor_divide(now, mean_year);
    struct transition latest = {INT64_MIN, zone->standard_offset};
    for (int64_t year = guess - 2; year <= guess + 1; year++) {
        const struct transition changes[] = {
            {change_time(&zone->summer_starts, year, zone->standard_offset), zone->summer_offset},
            {change_time(&zone->summer_ends, year, zone->summer_offset), zone->standard_offset},
        };
        for (size_t i = 0; i < COUNT_OF(changes); i++)
            if (changes[i].at <= now && changes[i].at > latest.at)
                latest = changes[i];
    }
    return latest.offset;
}

int64_t time_zone_offset(const struct time_zone *zone, int64_t now)
{
    int64_t offset = zone->first_offset;
    EACH (transition, zone->transitions) {
        if (transition->at > now)
            return offset;
        offset = transition->offset;
    }
    return zone->has_rule ? rule_offset(zone, now) : offset;
}
