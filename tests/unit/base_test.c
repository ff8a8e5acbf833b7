#include "support/harness.h"

#include "respread/buffer.h"
#include "respread/clock.h"
#include "respread/error.h"
#include "respread/json_value.h"
#include "respread/map.h"
#include "respread/pool.h"

static const struct {
    const char *text;
    int64_t ms; /* -1: refused */
} durations[] = {{"0", 0},       {"1h30m", 5400000}, {"1.5s", 1500}, {".5m", 30000},
                 {"250ms", 250}, {"", -1},           {"5", -1},      {"-1s", -1},
                 {"1d", -1},     {"s", -1},          {"1 s", -1},    {"99999999999h", -1}},
  times[] = {{"1970-01-01T00:00:00Z", 0},
             {"2024-02-29T12:00:00.25Z", 1709208000250},
             {"2024-03-01T02:00:00+02:00", 1709251200000},
             {"2024-02-29T12:00:00.123456789Z", 1709208000123},
             {"2024-02-29 12:00:00.029-00:00", 1709208000029},
             {"0001-01-01T00:00:00Z", -62135596800000},
             {"2024-13-01T00:00:00Z", -1},
             {"2023-02-29T00:00:00Z", -1},
             {"2024-01-01", -1},
             {"2024-01-01T00:00:00", -1}};

START_TEST(parses_durations)
{
    int64_t ms;
    ck_assert_int_eq(clock_parse_duration(durations[_i].text, &ms) ? ms : -1, durations[_i].ms);
}

START_TEST(parses_times)
{
    int64_t ms;
    ck_assert_int_eq(clock_parse_time(times[_i].text, &ms) ? ms : -1, times[_i].ms);
}

START_TEST(writes_times_and_durations)
{
    struct buffer out = {0};
    buffer_printf(&out, "%s %s %s %s", clock_time(1709208000250).text, clock_duration(5400000).text,
                  clock_duration(1500).text, clock_duration(0).text);
    ck_assert_str_eq(buffer_text(&out), "2024-02-29T12:00:00Z 1h30m 1.5s 0s");
    buffer_free(&out);
}

START_TEST(escapes_keep_text_as_text)
{
    struct buffer out = {0};
    buffer_add_printable(&out, "a\033[2J\xc2\x9b\xff é");
    json_value_quote("\"\\\n\xff", &out);
    ck_assert_str_eq(buffer_text(&out), "a\\x1b[2J\\xc2\\x9b\\xff é\"\\\"\\\\\\n\\uFFFD\"");
    buffer_free(&out);
}

START_TEST(errors_gain_context)
{
    struct error error;
    ck_assert(!error_set(&error, ERROR_SERVER, "%d", 403));
    ck_assert(!error_wrap(&error, "list %s", "pods"));
    ck_assert_str_eq(error.text, "list pods: 403");
    ck_assert_int_eq(error.kind, ERROR_SERVER);
}

START_TEST(map_slots_survive_growth)
{
    struct arena arena = {0};
    struct map map = {.arena = &arena};
    int64_t *first = map_counter(&map, "first", 5);
    for (int i = 0; i < 3000; i++)
        *map_counter(&map, &(int){i % 1000}, sizeof(int)) += i;
    ck_assert_ptr_eq(map_counter(&map, "first", 5), first);
    ck_assert_int_eq(*map_counter(&map, &(int){7}, sizeof(int)), 3021);
    ck_assert_ptr_null(map_get_text(&map, "absent"));
    arena_free(&arena);
}

START_TEST(a_sweep_keeps_only_what_is_marked)
{
    struct pool *pool = pool_new();
    const char *kept = pool_text(pool, "kept");
    size_t before = pool_bytes(pool);
    for (int i = 0; i < 5000; i++)
        pool_intern(pool, &i, sizeof i);
    pool_mark(kept);
    pool_sweep(pool);
    ck_assert_uint_eq(pool_bytes(pool), before);
    ck_assert_ptr_eq(pool_text(pool, "kept"), kept);
    ck_assert_str_eq(pool_intern(pool, "xyz", 1), "x"); /* in the room of a swept value */
    pool_free(pool);
}

START_TEST(a_value_of_any_length_reads_as_text)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    struct pool *pool = pool_new();
    const char *values[sizeof letters + 1];
    for (size_t size = 0; size < COUNT_OF(values); size++)
        values[size] = pool_intern(pool, letters, size);
    for (size_t size = 0; size < COUNT_OF(values); size++)
        ck_assert_uint_eq(strlen(values[size]), MIN(size, strlen(letters)));
    pool_sweep(pool);
    ck_assert_uint_eq(pool_bytes(pool), 0);
    pool_free(pool);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, parses_durations, durations);
    ADD_ROWS(tests, parses_times, times);
    tcase_add_test(tests, writes_times_and_durations);
    tcase_add_test(tests, escapes_keep_text_as_text);
    tcase_add_test(tests, errors_gain_context);
    tcase_add_test(tests, map_slots_survive_growth);
    tcase_add_test(tests, a_sweep_keeps_only_what_is_marked);
    tcase_add_test(tests, a_value_of_any_length_reads_as_text);
}
