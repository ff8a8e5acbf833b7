/* Time zones from the system's TZif files (RFC 8536). The C library can only tell the time in the
 * zone that TZ names, and that variable cannot be changed while other threads run. */
#ifndef RESPREAD_POLICY_TIME_ZONE_H
#define RESPREAD_POLICY_TIME_ZONE_H

#include <stdint.h>

#include "respread/error.h"

#define SECONDS_A_DAY INT64_C(86400)

struct time_zone;

/* Looks in $TZDIR, else /usr/share/zoneinfo. UTC needs no file. The zone is in `arena`. */
MUST_CHECK bool time_zone_load(struct arena *arena, const char *name, const struct time_zone **zone,
                               struct error *error);
/* NULL unless `bytes` are a TZif file of version 2 or later. */
const struct time_zone *time_zone_parse(struct arena *arena, const char *bytes, size_t length);
/* Seconds ahead of UTC, at `now` seconds after the epoch. */
int64_t time_zone_offset(const struct time_zone *zone, int64_t now);

static inline int64_t floor_divide(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

/* 0 is Sunday; `day` counts from the epoch, a Thursday. */
static inline int weekday_of(int64_t day)
{
    return (int)((day % 7 + 11) % 7);
}

#endif
