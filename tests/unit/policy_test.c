#include "support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "respread/clock.h"
#include "respread/document.h"
#include "respread/policy.h"

#define HEAD "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n"
#define WINDOWS(list) HEAD "respread: {curePodAffinity: true, windows: [" list "]}"

static struct policy_set *parse(const char *text)
{
    struct problems problems = {.strict = true};
    struct policy_set *set = policy_set_parse("policy.yaml", text, strlen(text), &problems);
    ck_assert_msg(set, "%s", problems.list.count ? problems.list.items[0].message : "");
    problems_free(&problems);
    return set;
}

static void set_time(struct policy_set *set, const char *time)
{
    int64_t now_ms = 0;
    ck_assert(clock_parse_time(time, &now_ms));
    policy_set_time(set, now_ms);
}

static const struct label node_labels[] = {
    {"cores", "8"}, {"example.com/pool", "spot"}, {"gpu", ""}};

static const struct {
    const char *text;
    bool matches;
    const char *refusal;
} selectors[] = {
    {"", .matches = true},
    {"example.com/pool=spot", .matches = true},
    {" example.com/pool == spot , cores = 8 ", .matches = true},
    {"example.com/pool=spot,cores=4", .matches = false},
    {"example.com/pool!=spot", .matches = false},
    {"zone!=a", .matches = true},
    {"gpu", .matches = true},
    {"gpu=", .matches = true},
    {"!gpu", .matches = false},
    {"!zone,cores", .matches = true},
    {"cores in (4, 8),gpu", .matches = true},
    {"cores notin(4,8)", .matches = false},
    {"cores>7,cores<9", .matches = true},
    {"cores>8", .matches = false},
    {"cores>many", .refusal = "\"many\" is not a whole number"},
    {"cores in 4", .refusal = "expected ( at \"4\""},
    {"cores in (4", .refusal = "expected , or ) at the end"},
    {"a=b,", .refusal = "expected a label's key at the end"},
    {"a=b c=d", .refusal = "expected an operator or a comma at \"c=d\""},
    {"!a=b", .refusal = "expected an operator or a comma at \"=b\""},
    {"pool: spot", .refusal = "\"pool:\" is not a label's key"},
    {"pool=sp*t", .refusal = "\"sp*t\" is not a label's value"},
};

START_TEST(parses_selectors)
{
    struct arena arena = {0};
    struct error error = {0};
    const struct selector *selector = NULL;
    if (selector_parse(&arena, selectors[_i].text, &selector, &error))
        ck_assert_int_eq(
            selector_matches(selector, (struct labels){node_labels, COUNT_OF(node_labels)}),
            selectors[_i].matches);
    ck_assert_str_eq(error.text, selectors[_i].refusal ? selectors[_i].refusal : "");
    arena_free(&arena);
}

#define NIGHTS WINDOWS("{days: [Sat, Sun], from: '22:00', to: '06:00', timeZone: Europe/Berlin}")
#define SMALL_HOURS WINDOWS("{from: 2:00, to: 3:00, timeZone: Europe/Berlin}")

/* 4 January 2025 is a Saturday. Berlin's clocks go forward on 30 March and back on 26 October. */
static const struct {
    const char *name;
    const char *policy;
    const char *time;
    bool open;
} windows[] = {
    {"no windows", WINDOWS(""), "2025-01-04T12:00:00Z", true},
    {"just before it opens", NIGHTS, "2025-01-04T21:59:59+01:00", false},
    {"as it opens", NIGHTS, "2025-01-04T22:00:00+01:00", true},
    {"Saturday morning is Friday's night", NIGHTS, "2025-01-04T03:00:00+01:00", false},
    {"Monday morning is Sunday's night", NIGHTS, "2025-01-06T05:59:59+01:00", true},
    {"as it closes", NIGHTS, "2025-01-06T06:00:00+01:00", false},
    {"open in summer time", NIGHTS, "2025-07-05T20:30:00Z", true},
    {"closed at that hour in winter", NIGHTS, "2025-01-04T20:30:00Z", false},
    {"the short night ends early", NIGHTS, "2025-03-30T04:00:00Z", false},
    {"the long night ends late", NIGHTS, "2025-10-26T04:59:00Z", true},
    {"the skipped hour", SMALL_HOURS, "2025-03-30T01:00:00Z", false},
    {"the repeated hour, first", SMALL_HOURS, "2025-10-26T00:30:00Z", true},
    {"the repeated hour, again", SMALL_HOURS, "2025-10-26T01:30:00Z", true},
    {"a whole day", WINDOWS("{days: [saturday]}"), "2025-01-04T23:59:59Z", true},
    {"not the next", WINDOWS("{days: [saturday]}"), "2025-01-05T00:00:00Z", false},
    {"a range over the weekend", WINDOWS("{days: [Fri-Mon]}"), "2025-01-05T12:00:00Z", true},
    {"outside that range", WINDOWS("{days: [Fri-Mon]}"), "2025-01-07T12:00:00Z", false},
    {"equal ends are 24 hours", WINDOWS("{days: [Sat], from: '09:00', to: '09:00'}"),
     "2025-01-05T08:59:00Z", true},
    {"any of several", WINDOWS("{days: [Mon]}, {days: [Sat]}"), "2025-01-04T12:00:00Z", true},
    {"the zone's own day", WINDOWS("{days: [Sun], timeZone: Pacific/Auckland}"),
     "2025-01-04T12:00:00Z", true},
};

START_TEST(opens_and_closes_windows)
{
    struct policy_set *set = parse(windows[_i].policy);
    set_time(set, windows[_i].time);
    ck_assert_msg(set->cluster.outside_window != windows[_i].open, "%s", windows[_i].name);
    policy_set_free(set);
}

START_TEST(needs_both_windows_open_in_a_namespace)
{
    static const char own[] = WINDOWS("{days: [Sun, Mon]}");
    struct policy_set *set = parse(WINDOWS("{days: [Sat, Sun]}"));
    struct problems problems = {0};
    policy_set_parse_namespace(set, "shop", "shop.yaml", own, strlen(own), &problems);
    set_time(set, "2025-01-04T12:00:00Z");
    ck_assert(policy_for(set, "shop")->outside_window && !policy_for(set, "blog")->outside_window);
    set_time(set, "2025-01-05T12:00:00Z");
    ck_assert(!policy_for(set, "shop")->outside_window);
    set_time(set, "2025-01-06T12:00:00Z");
    ck_assert(policy_for(set, "shop")->outside_window);
    problems_free(&problems);
    policy_set_free(set);
}

#define BOLD                                                                                       \
    HEAD "respread: {curePodAffinity: true, surge: always, steering: true, maxSteeredNodes: 20, "  \
         "makeRoomFor: [PendingPods, Cures], minPendingTime: 1s, maxMovesForRoom: 8, "             \
         "scratchStorage: true, minReadyTime: 1s, quietTime: 1s, preflight: false}"
#define TIMID                                                                                      \
    HEAD "respread: {curePodAffinity: true, surge: never, steering: false, maxSteeredNodes: 2, "   \
         "makeRoomFor: [Cures], minPendingTime: 9m, maxMovesForRoom: 1, "                          \
         "scratchStorage: false, minReadyTime: 7m, quietTime: 8m}"

static const struct {
    const char *cluster;
    const char *own;
    size_t warnings;
    bool cluster_surges;
} tightenings[] = {{BOLD, TIMID, 0, true}, {TIMID, BOLD, 10, false}};

START_TEST(gives_a_namespace_the_more_careful_way_to_move)
{
    struct policy_set *set = parse(tightenings[_i].cluster);
    struct problems problems = {0};
    const char *own = tightenings[_i].own;
    policy_set_parse_namespace(set, "shop", "shop.yaml", own, strlen(own), &problems);
    ck_assert_uint_eq(problems.warnings, tightenings[_i].warnings);

    const struct policy *shop = policy_for(set, "shop");
    ck_assert(shop->surge == SURGE_NEVER && !shop->steering && !shop->scratch_storage);
    ck_assert(shop->room_for_cures && !shop->room_for_pending);
    ck_assert(shop->max_steered_nodes == 2 && shop->max_moves_for_room == 1);
    ck_assert(shop->min_ready_ms == 7 * MINUTE_MS && shop->quiet_ms == 8 * MINUTE_MS &&
              shop->min_pending_ms == 9 * MINUTE_MS);
    ck_assert(shop->preflight == set->cluster.preflight);
    ck_assert(shop->keeps_last_replica == tightenings[_i].cluster_surges);
    ck_assert(policy_set_surges(set) == tightenings[_i].cluster_surges);

    policy_set_evict_in_background(set);
    ck_assert(shop->evictions_in_background && set->cluster.evictions_in_background);
    problems_free(&problems);
    policy_set_free(set);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

START_TEST(notices_when_files_change)
{
    struct arena arena = {0};
    const char *scratch = getenv("TMPDIR");
    char *folder = arena_printf(&arena, "%s/respread-XXXXXX", scratch ? scratch : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    const char *shop = arena_printf(&arena, "%s/shop.yaml", folder);
    const char *blog = arena_printf(&arena, "%s/blog.yaml", folder);
    struct policy_paths paths = {.namespace_dir = folder};

    uint64_t empty = policy_fingerprint(paths);
    write_file(shop, "a: 1");
    uint64_t first = policy_fingerprint(paths);
    write_file(shop, "a: 1");
    ck_assert(first != empty && policy_fingerprint(paths) == first);
    write_file(shop, "a: 2");
    uint64_t second = policy_fingerprint(paths);
    ck_assert(second != first);
    ck_assert(rename(shop, blog) == 0 && policy_fingerprint(paths) != second);
    ck_assert(remove(blog) == 0 && policy_fingerprint(paths) == empty);
    ck_assert(remove(folder) == 0 && policy_fingerprint(paths) != empty);
    arena_free(&arena);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, parses_selectors, selectors);
    ADD_ROWS(tests, opens_and_closes_windows, windows);
    ADD_ROWS(tests, gives_a_namespace_the_more_careful_way_to_move, tightenings);
    tcase_add_test(tests, needs_both_windows_open_in_a_namespace);
    tcase_add_test(tests, notices_when_files_change);
}
