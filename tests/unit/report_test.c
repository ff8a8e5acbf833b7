/* The two writers, and the reports of a live cycle, whose outcomes no dry run has. */
#include "support/harness.h"

#include <stdlib.h>

#include "respread/json_writer.h"
#include "respread/policy.h"
#include "respread/report.h"
#include "respread/terminal.h"
#include "support/cluster.h"

#define TEN "0123456789"
#define NINETY TEN TEN TEN TEN TEN TEN TEN TEN TEN

struct capture {
    FILE *stream;
    char *text;
    size_t length;
};

static FILE *capture_begin(struct capture *capture)
{
    capture->stream = open_memstream(&capture->text, &capture->length);
    ck_assert_ptr_nonnull(capture->stream);
    return capture->stream;
}

static void capture_end(struct capture *capture)
{
    ck_assert_int_eq(fclose(capture->stream), 0);
    free(capture->text);
}

static const struct {
    const char *name;
    const char *text;
    const char *written;
} paragraphs[] = {
    {"just fits", NINETY " 1234567", "  " NINETY " 1234567\n"},
    {"one column over", NINETY " 12345678", "  " NINETY "\n    12345678\n"},
    {"a word longer than a line", NINETY TEN "x", "  " NINETY "01234567\n    89x\n"},
    {"columns are not bytes", NINETY " ééééééé", "  " NINETY " ééééééé\n"},
    {"wide characters", NINETY " 日本語x", "  " NINETY " 日本語x\n"},
    {"a wide character over", NINETY " 日本語⌚", "  " NINETY "\n    日本語⌚\n"},
    {"an accent has no width", NINETY " 123456e\u0301", "  " NINETY " 123456e\u0301\n"},
    {"control characters", "a\033[2J\nb\xff", "  a\\x1b[2J\\x0ab\\xff\n"},
    {"no space at the end", "a  b  ", "  a  b\n"},
};

START_TEST(wraps_paragraphs)
{
    struct capture capture;
    struct error error;
    struct terminal terminal = terminal_open(capture_begin(&capture));
    terminal_line(&terminal, 2, STYLE_BAD, "%s", paragraphs[_i].text);
    ck_assert(terminal_finish(&terminal, &error));
    ck_assert_msg(text_eq(capture.text, paragraphs[_i].written), "%s: wrote \"%s\"",
                  paragraphs[_i].name, capture.text);
    capture_end(&capture);
}

START_TEST(aligns_tables)
{
    struct capture capture;
    struct error error;
    struct terminal terminal = terminal_open(capture_begin(&capture));
    struct table table = {.columns = 3, .right_aligned = 1 << 1};
    table_head(&table, (const char *[]){"zone", "pods", "why"});
    table_add(&table, STYLE_PLAIN, "eu-west");
    table_add(&table, STYLE_PLAIN, "%d", 3);
    table_add(&table, STYLE_PLAIN, "%s", TEN TEN TEN TEN TEN TEN TEN TEN " wraps");
    terminal_table(&terminal, 2, &table);
    ck_assert(terminal_finish(&terminal, &error));
    ck_assert_str_eq(capture.text, "  zone     pods  why\n"
                                   "  eu-west     3  " TEN TEN TEN TEN TEN TEN TEN TEN "\n"
                                   "                 wraps\n");
    capture_end(&capture);
}

START_TEST(writes_json_that_cannot_end_a_script)
{
    struct capture capture;
    struct error error;
    struct json_writer json = {.out = capture_begin(&capture), .compact = true, .in_script = true};
    json_open_object(&json, NULL);
    json_put_text(&json, "absent", NULL);
    json_put_texts(&json, "<", (struct texts){(const char *[]){"<</script>\"", NULL}, 2});
    json_open_object(&json, "empty");
    json_close(&json);
    json_put_int(&json, "least", INT64_MIN);
    json_close(&json);
    ck_assert(json_finish(&json, &error));
    ck_assert_str_eq(capture.text,
                     "{\"\\u003c\":[\"\\u003c\\u003c/script>\\\"\",null],\"empty\":{},"
                     "\"least\":-9223372036854775808}\n");
    capture_end(&capture);
}

static const struct {
    enum report_format format;
    const char *parts[5];
} cycles[] = {
    {REPORT_TEXT,
     {"Evicted 2 pods: 1 landed as predicted, 1 missed. 1 eviction was refused.",
      "wave 1  landed     web-0  a1 -> c1 as web-4\n",
      "wave 2  no-better  web-1  a1 -> a1 as web-5: it came back\n",
      "wave 3  refused    web-2  a1 -> c1\n", "Ended early: out of time\n"}},
    {REPORT_JSON,
     {"\"evictions\": 2,", "\"misses\": 1,", "\"outcome\": \"no-better\"", "\"landedOn\": \"c1\"",
      "\"ended\": \"out of time\""}},
    /* Of the four pods in the store, two are replacements and so ends of moves. */
    {REPORT_HTML,
     {"\"ends\":[{\"to\":2,\"ready\":true},{\"to\":0,\"ready\":true",
      "[\"default\",\"Cluster/web\",[0,1],[]]"}},
};

START_TEST(reports_a_live_cycle)
{
    struct store *store = cluster_new("nodes a1 b1 c1; pods web-2 web-5 on=a1 owner=Cluster/web; "
                                      "pod web-3 on=b1 owner=Cluster/web; "
                                      "pod web-4 on=c1 owner=Cluster/web");
    struct problems problems = {0};
    struct policy_set *policies = policy_set_load((struct policy_paths){0}, &problems);
    struct violation violation = {
        .namespace = "default", .workload = "Cluster/web", .rule = "spread"};
    const struct pod pods[] = {
        {.meta.name = "web-0"}, {.meta.name = "web-1"}, {.meta.name = "web-2"}};
    struct move moves[] = {
        {.outcome = OUTCOME_LANDED, .replacement = "web-4", .landed_on = "c1"},
        {.outcome = OUTCOME_NO_BETTER,
         .replacement = "web-5",
         .landed_on = "a1",
         .note = "it came back"},
        {.outcome = OUTCOME_REFUSED},
    };
    struct arena arena = {0};
    struct plan plan = {.ended = "out of time"};
    VEC_PUSH(&arena, &plan.violations, &violation);
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        moves[i].pod = &pods[i];
        moves[i].namespace = violation.namespace;
        moves[i].workload = violation.workload;
        moves[i].violation = &violation;
        moves[i].from = "a1";
        moves[i].to = (struct texts){&moves[0].landed_on, 1};
        moves[i].wave = ++plan.wave_count;
        VEC_PUSH(&arena, &plan.moves, &moves[i]);
    }

    struct capture capture;
    struct error error;
    struct plan_report report = {
        .source.store = store, .plan = &plan, .policies = policies, .detailed = true};
    ck_assert(report_plan(&report, cycles[_i].format, capture_begin(&capture), &error));
    for (size_t i = 0; i < COUNT_OF(cycles[_i].parts) && cycles[_i].parts[i]; i++)
        ck_assert_msg(strstr(capture.text, cycles[_i].parts[i]), "no %s in %.1500s",
                      cycles[_i].parts[i], capture.text);
    capture_end(&capture);
    arena_free(&arena);
    policy_set_free(policies);
    problems_free(&problems);
    store_free(store);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, wraps_paragraphs, paragraphs);
    tcase_add_test(tests, aligns_tables);
    tcase_add_test(tests, writes_json_that_cannot_end_a_script);
    ADD_ROWS(tests, reports_a_live_cycle, cycles);
}
