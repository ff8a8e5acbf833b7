#include "http.h"
#include "respread/clock.h"
#include "url.h"

#define PUSH_TIMEOUT_MS (10 * SECOND_MS)

bool pushgateway_push(const char *url, const char *text, struct cancel cancel, struct error *error)
{
    struct arena arena = {0};
    struct url parts;
    if (!url_parse(&arena, url, "http", &parts)) {
        arena_free(&arena);
        return error_set(error, ERROR_INPUT, "--pushgateway is not a URL");
    }
    const char *group = strstr(parts.path, "/metrics/job")  ? ""
                        : text_ends(parts.path, "/metrics") ? "/job/respread"
                                                            : "/metrics/job/respread";
    struct http_request request = {.method = "PUT",
                                   .url = url_extend(&arena, &parts, group),
                                   .headers = {"Content-Type: text/plain; version=0.0.4"},
                                   .body = text,
                                   .timeout_ms = PUSH_TIMEOUT_MS};
    struct http *http = http_new();
    struct http_exchange *exchange = http_start(http, &request);
    http_await(http, exchange, cancel);
    bool pushed = http_succeeded(exchange);
    if (!pushed)
        http_explain(exchange, NULL, error);
    http_end(exchange);
    http_free(http);
    arena_free(&arena);
    return pushed || error_wrap(error, "push the metrics");
}
