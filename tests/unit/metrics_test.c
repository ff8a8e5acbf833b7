#include "support/harness.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "../../src/controller/exposure.h"
#include "../../src/controller/server.h"

static bool has_line(struct metrics *metrics, const char *line)
{
    struct buffer text = {0}, wanted = {0};
    metrics_write(metrics, &text);
    buffer_printf(&wanted, "\n%s\n", line);
    bool found = strstr(buffer_text(&text), buffer_text(&wanted)) != NULL;
    buffer_free(&text);
    buffer_free(&wanted);
    return found;
}

START_TEST(histogram_buckets_are_cumulative)
{
    struct metrics *metrics = metrics_new();
    metrics_add(metrics, METRIC_LOOP_DURATION, NULL, 0.25);
    metrics_add(metrics, METRIC_LOOP_DURATION, NULL, 600);
    ck_assert(has_line(metrics, "descheduler_loop_duration_seconds_bucket{le=\"0.1\"} 0"));
    ck_assert(has_line(metrics, "descheduler_loop_duration_seconds_bucket{le=\"0.25\"} 1"));
    ck_assert(has_line(metrics, "descheduler_loop_duration_seconds_bucket{le=\"500\"} 1"));
    ck_assert(has_line(metrics, "descheduler_loop_duration_seconds_bucket{le=\"+Inf\"} 2"));
    ck_assert(has_line(metrics, "descheduler_loop_duration_seconds_sum 600.25"));
    metrics_free(metrics);
}

START_TEST(label_values_stay_text)
{
    struct metrics *metrics = metrics_new();
    metrics_set(metrics, METRIC_BUILD_INFO, LABELS("a\"} 1\nb\\\xff"), 0);
    ck_assert(
        has_line(metrics, "descheduler_build_info{app_version=\"a\\\"} 1\\\\x0ab\\\\\\\\xff\"} 0"));
    metrics_free(metrics);
}

START_TEST(nodes_that_come_and_go_add_only_so_many_series)
{
    struct metrics *metrics = metrics_new();
    for (int i = 0; i < METRIC_MAX_SERIES + 7; i++) {
        char node[16];
        (void)snprintf(node, sizeof node, "n%d", i);
        metrics_add(metrics, METRIC_PODS_EVICTED, LABELS("success", "S", "p", "shop", node), 1);
    }
    ck_assert(has_line(
        metrics,
        "descheduler_pods_evicted_total{result=\"success\",strategy=\"S\",profile=\"p\"} 7"));
    metrics_free(metrics);
}

START_TEST(only_a_real_move_cures_a_violation)
{
    struct violation cured = {.namespace = "shop", .cured = true}, *violations[] = {&cured};
    struct held held = {.reason = HOLD_NO_ROOM, .pods.count = 2};
    const struct plan plan = {.violations = {violations, 1, 1}, .held = {&held, 1, 1}};
    struct metrics *metrics = metrics_new();
    ck_assert_uint_eq(metrics_set_findings(metrics, &plan, NULL), 0);
    ck_assert_uint_eq(metrics_set_findings(metrics, NULL, &plan), 1);
    ck_assert(has_line(metrics, "respread_held_pods{reason=\"no-room\"} 2"));
    ck_assert_uint_eq(metrics_set_findings(metrics, NULL, NULL), 0);
    ck_assert(has_line(metrics, "respread_held_pods{reason=\"no-room\"} 0"));
    metrics_free(metrics);
}

static int unused_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(probe, (struct sockaddr *)&address, size) == 0 &&
              getsockname(probe, (struct sockaddr *)&address, &size) == 0 && close(probe) == 0);
    return ntohs(address.sin_port);
}

static long status_of(int port, const char *path)
{
    char url[64];
    (void)snprintf(url, sizeof url, "https://127.0.0.1:%d%s", port, path);
    CURL *request = curl_easy_init();
    curl_easy_setopt(request, CURLOPT_URL, url);
    curl_easy_setopt(request, CURLOPT_PROXY, "");
    curl_easy_setopt(request, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(request, CURLOPT_SSL_VERIFYPEER, 0L);
    long status = 0;
    ck_assert_int_eq(curl_easy_perform(request), CURLE_OK);
    curl_easy_getinfo(request, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(request);
    return status;
}

START_TEST(probes_follow_the_main_loop)
{
    const struct serving serving = {.address = "127.0.0.1", .port = unused_port()};
    struct health health = {.beat_ms = clock_steady_ms()};
    struct metrics *metrics = metrics_new();
    struct server *server;
    struct error error;
    (void)signal(SIGPIPE, SIG_IGN);
    ck_assert_msg(server_start(&serving, &health, metrics, &server, &error), "%s", error.text);
    ck_assert_int_eq(status_of(serving.port, "/healthz"), 200);
    ck_assert_int_eq(status_of(serving.port, "/readyz"), 503);
    health.ready = true;
    health.beat_ms -= HEALTH_STUCK_MS + 1;
    ck_assert_int_eq(status_of(serving.port, "/healthz"), 500);
    ck_assert_int_eq(status_of(serving.port, "/readyz"), 200);
    server_stop(server);
    metrics_free(metrics);
}

START_TEST(exposure_is_renewed_after_a_change_and_a_rest)
{
    const struct exposure_mark last = {7, SECOND_MS};
    ck_assert(exposure_is_due((struct exposure_mark){0}, last));
    ck_assert(!exposure_is_due(last, (struct exposure_mark){8, MINUTE_MS}));
    ck_assert(!exposure_is_due(last, (struct exposure_mark){7, 60 * MINUTE_MS}));
    ck_assert(exposure_is_due(last, (struct exposure_mark){8, 4 * MINUTE_MS}));
}

START_TEST(a_standby_has_no_exposure)
{
    const char *line = "respread_outage_pending_pods{zone=\"a\"} 2";
    struct metrics *metrics = metrics_new();
    struct exposures exposures = {.items = &(struct exposure){"a", 1, 2, 3}, .count = 1};
    metrics_set_exposure(metrics, exposures, (struct exposure_mark){7, SECOND_MS});
    ck_assert(has_line(metrics, line));
    metrics_set_findings(metrics, NULL, NULL);
    ck_assert(!has_line(metrics, line));
    ck_assert_int_eq(metrics_exposure_mark(metrics).steady_ms, 0);
    metrics_free(metrics);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, histogram_buckets_are_cumulative);
    tcase_add_test(tests, label_values_stay_text);
    tcase_add_test(tests, nodes_that_come_and_go_add_only_so_many_series);
    tcase_add_test(tests, only_a_real_move_cures_a_violation);
    tcase_add_test(tests, exposure_is_renewed_after_a_change_and_a_rest);
    tcase_add_test(tests, a_standby_has_no_exposure);
    tcase_add_test(tests, probes_follow_the_main_loop);
}
