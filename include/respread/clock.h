/* Times and durations, all in milliseconds. Only the first two functions read a clock. */
#ifndef RESPREAD_CLOCK_H
#define RESPREAD_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "respread/memory.h"

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* Since the Unix epoch. */
int64_t clock_wall_ms(void);
/* Since some moment; never steps. */
int64_t clock_steady_ms(void);

/* Returned by value, so `clock_duration(ms).text` can be an argument to printf. */
struct clock_text {
    char text[48];
};

/* 2025-01-31T12:00:00Z */
struct clock_text clock_time(int64_t wall_ms);
/* 1h30m, 45s, 1.5s, 250ms */
struct clock_text clock_duration(int64_t duration_ms);

/* RFC 3339 or another form of ISO 8601, with any offset but not without one. */
MUST_CHECK bool clock_parse_time(const char *text, int64_t *wall_ms);
/* As Kubernetes writes durations: 1h30m, 1.5s, 0. Negative ones are refused. */
MUST_CHECK bool clock_parse_duration(const char *text, int64_t *duration_ms);

#endif
