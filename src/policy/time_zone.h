/* The time on the wall in a named zone, from the system's tzdata. */
#ifndef RESPREAD_POLICY_TIME_ZONE_H
#define RESPREAD_POLICY_TIME_ZONE_H

#include <stdint.h>

#include "respread/error.h"

/* Nobody frees one: there is one copy of each zone, which lasts as long as the process. */
struct time_zone;

struct time_of_week {
    int day;    /* 0 is Sunday */
    int minute; /* since midnight */
};

/* Looks in $TZDIR, else /usr/share/zoneinfo. UTC needs no file, and is NULL. */
MUST_CHECK bool time_zone_load(const char *name, const struct time_zone **zone,
                               struct error *error);
/* False outside the years 1 to 9999. */
MUST_CHECK bool time_zone_tell(const struct time_zone *zone, int64_t wall_ms,
                               struct time_of_week *time);

#endif
