#include "support/harness.h"

#include "../../src/controller/state_format.h"
#include "respread/clock.h"
#include "respread/text.h"
#include "support/cluster.h"

#define NOW CLUSTER_NOW_MS

static struct history_entry *web(struct history *history)
{
    return history_entry(history, "shop", "Deployment/web");
}

/* The minutes for which two replicas of web are held for `reason`; 0 if they are not held. */
static int64_t held_minutes(const struct history *history, enum hold_reason reason, int64_t now_ms)
{
    int64_t until_ms = now_ms;
    enum hold_reason found = history_holds(history, "shop", "Deployment/web", 2, now_ms, &until_ms);
    ck_assert(found == reason || found == HOLD_NONE);
    return (until_ms - now_ms) / MINUTE_MS;
}

START_TEST(back_off_doubles_from_ten_minutes_to_a_day)
{
    static const int64_t minutes[] = {10, 20, 40, 80, 160, 320, 640, 1280, 1440, 1440};
    struct history history = {0};
    int64_t now_ms = NOW;
    for (size_t i = 0; i < COUNT_OF(minutes); i++) {
        history_add_miss(web(&history), now_ms);
        ck_assert_int_eq(held_minutes(&history, HOLD_BACKED_OFF, now_ms), minutes[i]);
        now_ms += minutes[i] * MINUTE_MS;
        history_expire(&history, now_ms);
        ck_assert_int_eq(history_holds(&history, "shop", "Deployment/web", 2, now_ms, NULL),
                         HOLD_NONE);
    }
    history_free(&history);
}

static const struct {
    const char *name;
    int64_t success_minute; /* after a first miss; 0 for none */
    int64_t miss_minute;
    int64_t held_minutes; /* from that second miss */
} second_misses[] = {
    {"in the same wave", 0, 1, 9},
    {"after the back-off", 0, 11, 20},
    {"a success in the same wave lifts nothing", 1, 11, 20},
    {"a later success starts afresh", 11, 12, 10},
    {"a day after the back-off all is forgotten", 0, 1450, 10},
};

START_TEST(a_second_miss)
{
    struct history history = {0};
    history_add_miss(web(&history), NOW);
    if (second_misses[_i].success_minute)
        history_add_success(web(&history), NOW + second_misses[_i].success_minute * MINUTE_MS);
    int64_t now_ms = NOW + second_misses[_i].miss_minute * MINUTE_MS;
    history_expire(&history, now_ms);
    history_add_miss(web(&history), now_ms);
    ck_assert_msg(held_minutes(&history, HOLD_BACKED_OFF, now_ms) == second_misses[_i].held_minutes,
                  "%s", second_misses[_i].name);
    history_free(&history);
}

START_TEST(more_than_twice_the_replicas_in_a_day_keeps_drifting)
{
    struct history history = {0};
    history_add_moves(web(&history), 1, NOW);
    history_add_moves(web(&history), 3, NOW + 2 * HOUR_MS);
    ck_assert_int_eq(held_minutes(&history, HOLD_KEEPS_DRIFTING, NOW + 2 * HOUR_MS), 0);
    history_add_moves(web(&history), 1, NOW + 3 * HOUR_MS);
    /* Until the first of the five is a day old. */
    ck_assert_int_eq(held_minutes(&history, HOLD_KEEPS_DRIFTING, NOW + 3 * HOUR_MS), 1260);
    ck_assert_int_eq(held_minutes(&history, HOLD_KEEPS_DRIFTING, NOW + DAY_MS), 0);
    history_expire(&history, NOW + DAY_MS + 3 * HOUR_MS);
    ck_assert_uint_eq(history.entries.count, 0);
    history_free(&history);
}

START_TEST(a_hold_is_for_one_workload)
{
    struct history history = {0};
    history_entry(&history, "zoo", "Deployment/web");
    history_add_miss(web(&history), NOW);
    history_entry(&history, "shop", "Deployment/api");
    ck_assert_int_eq(held_minutes(&history, HOLD_BACKED_OFF, NOW), 10);
    ck_assert_int_eq(history_holds(&history, "zoo", "Deployment/web", 2, NOW, NULL), HOLD_NONE);
    ck_assert_int_eq(history_holds(&history, "shop", "StatefulSet/web", 2, NOW, NULL), HOLD_NONE);
    ck_assert_int_eq(history_holds(NULL, "shop", "Deployment/web", 2, NOW, NULL), HOLD_NONE);
    history_free(&history);
}

START_TEST(merging_keeps_the_stricter_of_each)
{
    struct history ours = {0}, theirs = {0};
    history_add_moves(web(&ours), 3, NOW);
    history_add_moves(web(&theirs), 2, NOW);
    history_add_miss(web(&theirs), NOW);
    history_add_moves(history_entry(&theirs, "zoo", "Job/feed"), 7, NOW);
    history_merge(&ours, &theirs);
    ck_assert_int_eq(history_moves(web(&ours)), 3);
    ck_assert_int_eq(held_minutes(&ours, HOLD_BACKED_OFF, NOW), 10);
    ck_assert_int_eq(history_moves(history_entry(&ours, "zoo", "Job/feed")), 7);
    history_free(&ours);
    history_free(&theirs);
}

#define WEB                                                                                        \
    "{\"namespace\":\"shop\",\"workload\":\"Deployment/web\",\"misses\":1,"                        \
    "\"backedOffUntil\":\"2025-01-01T00:10:00Z\","                                                 \
    "\"moves\":[{\"at\":\"2025-01-01T00:00:00Z\",\"count\":2}]}"

START_TEST(the_stored_form_reads_back)
{
    static const char text[] = "{\"version\":1,\"workloads\":[" WEB "]}",
                      from_0_1_0[] = "{\"version\":1,\"workloads\":[\n" WEB "\n]}\n";
    struct history written = {0}, read = {0};
    struct arena arena = {0};
    struct error error;
    history_add_moves(web(&written), 2, NOW);
    history_add_miss(web(&written), NOW);
    ck_assert_str_eq(state_encode(&written, &arena), text);
    ck_assert(state_decode(from_0_1_0, &read, &error));
    ck_assert_str_eq(state_encode(&read, &arena), text);
    history_free(&written);
    history_free(&read);
    arena_free(&arena);
}

static const char everything[] =
    "{\"version\":1,\"workloads\":[{\"namespace\":\"shop\",\"workload\":\"Deployment/web\","
    "\"moves\":[],"
    "\"created\":[{\"at\":\"2025-01-01T00:00:00Z\",\"uid\":\"new\"},"
    "{\"at\":\"2025-01-01T00:00:00Z\",\"uid\":\"\"}],"
    "\"evacuating\":[{\"at\":\"2025-01-01T00:01:00Z\",\"uid\":\"vm\"}]}],"
    "\"namespaces\":[{\"name\":\"shop\",\"awaited\":\"Deployment/web\","
    "\"since\":\"2025-01-01T00:00:00Z\",\"youngestPod\":\"2024-12-31T23:00:00Z\"},"
    "{\"name\":\"zoo\",\"since\":\"2025-01-01T00:02:00Z\"}],"
    "\"cordons\":{\"digest\":4294967295,\"changed\":\"2025-01-01T00:03:00Z\","
    "\"since\":\"2025-01-01T00:00:00Z\"}}";

static void fill(struct history *history)
{
    history_note_pod(web(history), NOTE_CREATED, NOW, "");
    history_note_pod(web(history), NOTE_CREATED, NOW, "new");
    history_note_pod(web(history), NOTE_CREATED, NOW, "");
    history_note_pod(web(history), NOTE_EVACUATING, NOW + MINUTE_MS, "vm");
    history_set_namespace(history, "shop", "Deployment/web", NOW, NOW - HOUR_MS);
    history_set_namespace(history, "zoo", "", NOW + 2 * MINUTE_MS, 0);
    history_see_cordons(history, 1, 5 * MINUTE_MS, NOW - HOUR_MS);
    history_see_cordons(history, 2, 5 * MINUTE_MS, NOW);
    history_see_cordons(history, UINT32_MAX, 5 * MINUTE_MS, NOW + 3 * MINUTE_MS);
}

START_TEST(notes_namespaces_and_cordons_read_back_and_outlast_a_merge)
{
    struct history written = {0}, read = {0}, merged = {0};
    struct arena arena = {0};
    struct error error;
    fill(&written);
    ck_assert_str_eq(state_encode(&written, &arena), everything);
    ck_assert(state_decode(everything, &read, &error));
    ck_assert_str_eq(state_encode(&read, &arena), everything);
    history_merge(&merged, &read);
    ck_assert_str_eq(state_encode(&merged, &arena), everything);
    ck_assert_int_eq(history_quiet_until(&read, 5 * MINUTE_MS), NOW + 8 * MINUTE_MS);
    history_free(&written);
    history_free(&read);
    history_free(&merged);
    arena_free(&arena);
}

START_TEST(a_tenants_longer_quiet_time_outlasts_the_clusters)
{
    struct history history = {0};
    const int64_t quiet_ms = 5 * MINUTE_MS, later_ms = NOW + 2 * HOUR_MS;
    history_see_cordons(&history, 1, quiet_ms, NOW - HOUR_MS);
    history_see_cordons(&history, 2, quiet_ms, NOW);
    history_see_cordons(&history, 2, quiet_ms, NOW + quiet_ms);
    ck_assert_int_eq(history_quiet_until(&history, 30 * MINUTE_MS), NOW + 30 * MINUTE_MS);
    ck_assert_int_eq(history_quiet_until(&history, DAY_MS), NOW + HOUR_MS);
    history_see_cordons(&history, 3, quiet_ms, later_ms);
    ck_assert_int_eq(history_quiet_until(&history, quiet_ms), later_ms + quiet_ms);
}

START_TEST(notes_and_namespaces_expire)
{
    const struct meta vm = {.namespace = "shop", .uid = "vm"},
                      unseen = {.namespace = "shop", .uid = "other", .created_ms = NOW};
    struct history history = {0};
    fill(&history);
    history_expire(&history, NOW + 15 * MINUTE_MS);
    ck_assert_int_eq(history_noted_until(&history, "Deployment/web", &vm, NOTE_EVACUATING, false),
                     NOW + 16 * MINUTE_MS);
    ck_assert_int_eq(history_noted_until(&history, "Deployment/web", &unseen, NOTE_CREATED, true),
                     NOW + 30 * MINUTE_MS);
    struct store *no_pods = store_new();
    ck_assert(!history_see_replacements(&history, no_pods, NOW + 15 * MINUTE_MS));
    ck_assert(history_see_replacements(&history, no_pods, NOW + DAY_MS));
    store_free(no_pods);
    history_expire(&history, NOW + DAY_MS);
    ck_assert_uint_eq(history.entries.count, 0);
    ck_assert(!history_find_namespace(&history, "shop") && history_find_namespace(&history, "zoo"));
    history_free(&history);
}

START_TEST(a_full_state_keeps_back_offs_and_the_most_moved)
{
    struct history written = {0}, read = {0};
    struct arena arena = {0};
    struct error error;
    for (int i = 0; i < 7500; i++)
        history_add_moves(history_entry(&written, "a", arena_printf(&arena, "Job/%d", i)), 1, NOW);
    history_add_miss(web(&written), NOW);
    history_add_moves(history_entry(&written, "zoo", "Job/feed"), 2, NOW);
    const char *text = state_encode(&written, &arena);
    ck_assert_uint_le(strlen(text), STATE_MAX_BYTES);
    ck_assert(state_decode(text, &read, &error));
    ck_assert_uint_lt(read.entries.count, 7500);
    ck_assert_int_eq(held_minutes(&read, HOLD_BACKED_OFF, NOW), 10);
    ck_assert_int_eq(history_moves(history_entry(&read, "zoo", "Job/feed")), 2);
    history_free(&written);
    history_free(&read);
    arena_free(&arena);
}

#define WITH(fields)                                                                               \
    "{\"version\":1,\"workloads\":[{\"namespace\":\"a\",\"workload\":\"b\"," fields "}]}"

static const struct {
    const char *text;
    const char *complaint;
} unreadable[] = {
    {"{\"version\":1,", "line 1"},
    {"[]", "lacks a version"},
    {"{\"version\":1}", "lacks a version or a list"},
    {"{\"version\":2,\"workloads\":[]}", "version 2 is from a newer respread"},
    {WITH("\"misses\":-1"), "workload 1 is malformed"},
    {WITH("\"backedOffUntil\":\"soon\""), "workload 1 is malformed"},
    {WITH("\"created\":[{\"at\":\"2025-01-01T00:00:00Z\"}]"), "workload 1 is malformed"},
    {"{\"version\":1,\"workloads\":[],\"namespaces\":[{}]}", "namespaces or cordons are malformed"},
    {"{\"version\":1,\"workloads\":[],\"cordons\":{\"since\":3}}", "cordons are malformed"},
    {WITH("\"moves\":3"), "workload 1 is malformed"},
    {WITH("\"moves\":[{\"at\":\"2025-01-01T00:00:00Z\",\"count\":9000000000000000000}]"),
     "workload 1 is malformed"},
};

START_TEST(refuses_a_state_it_cannot_read)
{
    struct history history = {0};
    struct error error;
    ck_assert(!state_decode(unreadable[_i].text, &history, &error));
    ck_assert_msg(strstr(error.text, unreadable[_i].complaint), "%s", error.text);
    ck_assert_uint_eq(history.entries.count, 0);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, back_off_doubles_from_ten_minutes_to_a_day);
    ADD_ROWS(tests, a_second_miss, second_misses);
    tcase_add_test(tests, more_than_twice_the_replicas_in_a_day_keeps_drifting);
    tcase_add_test(tests, a_hold_is_for_one_workload);
    tcase_add_test(tests, merging_keeps_the_stricter_of_each);
    tcase_add_test(tests, the_stored_form_reads_back);
    tcase_add_test(tests, notes_namespaces_and_cordons_read_back_and_outlast_a_merge);
    tcase_add_test(tests, a_tenants_longer_quiet_time_outlasts_the_clusters);
    tcase_add_test(tests, notes_and_namespaces_expire);
    tcase_add_test(tests, a_full_state_keeps_back_offs_and_the_most_moved);
    ADD_ROWS(tests, refuses_a_state_it_cannot_read, unreadable);
}
