#include <stdlib.h>

#include "base64.h"
#include "client.h"
#include "json_path.h"
#include "url.h"
#include "usage_source.h"

#define TOKEN_KEY "prometheusAuthToken"

static const char *secret_token(struct kube *kube, const struct policy *policy, struct arena *arena,
                                struct error *error)
{
    struct call call = {.verb = VERB_GET,
                        .api_version = "v1",
                        .resource = "secrets",
                        .namespace = policy->prometheus_secret_namespace,
                        .name = policy->prometheus_secret_name};
    json_t *secret = client_call_json(kube, &call, error);
    if (!secret)
        return NULL;
    const char *token = base64_decode(arena, json_path_text(secret, "data", TOKEN_KEY));
    json_decref(secret);
    if (!text_empty(token))
        return token;
    error_format(error, ERROR_INPUT, "the Secret %s/%s has no " TOKEN_KEY, call.namespace,
                 call.name);
    return NULL;
}

/* The policy's Secret, or else the service account's token. That one opens the API server too, so
 * it goes only to a server that the cluster's authority vouches for. A kubeconfig's never goes. */
static bool authenticate(struct kube *kube, const struct policy *policy, const struct url *url,
                         struct arena *arena, struct http_request *request, struct error *error)
{
    const char **header = &request->headers[1];
    if (!text_empty(policy->prometheus_secret_name)) {
        const char *token = secret_token(kube, policy, arena, error);
        *header = token ? credentials_bearer(arena, token, error) : NULL;
        if (!*header)
            return false;
    }
    if (!kube->config->in_cluster || !text_eq(url->scheme, "https"))
        return true;
    if (!credentials_refresh(&kube->credentials, kube->options.cancel, error))
        return false;
    request->tls.authority = kube->credentials.authority;
    if (!*header)
        *header = kube->credentials.authorization;
    return true;
}

static struct http_exchange *ask(struct kube *kube, const struct http_request *request)
{
    struct http_exchange *exchange = http_start(kube->http, request);
    http_await(kube->http, exchange, kube->options.cancel);
    return exchange;
}

static bool add_sample(const json_t *series, struct map *nodes, struct error *error)
{
    const char *node = json_path_text(series, "metric", "instance");
    const char *text = json_path_string(json_array_get(json_path(series, "value"), 1));
    char *end;
    double share = strtod(text, &end);
    if (!*node)
        return error_set(error, ERROR_SERVER, "a sample has no instance label to name its node");
    if (!*text || *end || !(share >= 0 && share <= 1))
        return error_set(error, ERROR_SERVER, "the value for %s is %s, and must be from 0 to 1",
                         node, *text ? text : "missing");
    void **slot = map_slot_text(nodes, node);
    if (*slot)
        return error_set(error, ERROR_SERVER, "%s has several samples; aggregate by (instance)",
                         node);
    struct usage_sample *sample = ARENA_NEW(nodes->arena, struct usage_sample);
    /* Whole percent, rounded down; in binary, 0.29 x 100 falls just short of 29. */
    sample->percent = (int64_t)(share * 100 + 1e-9);
    *slot = sample;
    return true;
}

static bool read_answer(const struct http_exchange *exchange, const json_t *answer,
                        struct map *nodes, struct error *error)
{
    if (!http_succeeded(exchange)) {
        http_explain(exchange, json_path_text(answer, "error"), error);
        return false;
    }
    const char *type = json_path_text(answer, "data", "resultType");
    const json_t *result = json_path(answer, "data", "result");
    if (!*type)
        return error_set(error, ERROR_SERVER, "the answer is not the result of a query");
    if (!text_eq(type, "vector"))
        return error_set(error, ERROR_SERVER, "the query gives a %s, not an instant vector", type);
    if (!json_array_size(result))
        return error_set(error, ERROR_SERVER, "the query gives no samples");
    for (size_t i = 0; i < json_array_size(result); i++)
        if (!add_sample(json_array_get(result, i), nodes, error))
            return false;
    return true;
}

static bool query(struct kube *kube, const struct policy *policy, struct usage *usage,
                  struct arena *arena, struct error *error)
{
    struct url url;
    if (text_empty(policy->prometheus_url) ||
        !url_parse(arena, policy->prometheus_url, "http", &url))
        return error_set(error, ERROR_INPUT, "metricsProviders gives no URL for it");
    const char *form = arena_printf(arena, "query=%s", url_escape(arena, usage->query));
    struct http_request request = {.url = url_extend(arena, &url, "/api/v1/query"),
                                   .headers = {"Accept: application/json"},
                                   .body = form,
                                   .timeout_ms = kube->options.timeout_ms};
    if (!authenticate(kube, policy, &url, arena, &request, error))
        return false;

    struct http_exchange *exchange = ask(kube, &request);
    if (exchange->status == 405 || exchange->status == 501) {
        http_end(exchange);
        request.url = arena_printf(arena, "%s%c%s", request.url, *url.query ? '&' : '?', form);
        request.body = NULL;
        exchange = ask(kube, &request);
    }
    json_t *answer = json_loads(buffer_text(&exchange->body), 0, NULL);
    bool ok = read_answer(exchange, answer, &usage->nodes, error);
    json_decref(answer);
    http_end(exchange);
    return ok;
}

bool usage_from_prometheus(struct kube *kube, const struct policy *policy, struct usage *usage,
                           struct error *error)
{
    struct arena arena = {0};
    bool ok = query(kube, policy, usage, &arena, error);
    arena_free(&arena);
    return ok;
}
