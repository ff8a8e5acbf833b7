#include "client.h"

#include <math.h>
#include <stdlib.h>

#include "respread/log.h"
#include "url.h"
#include "wait.h"

#define DEFAULT_QPS 50
#define DEFAULT_BURST 100
#define DEFAULT_TIMEOUT_MS (30 * SECOND_MS)
#define MOST_TRIES 4

static const struct {
    const char *name;
    const char *method;
    const char *content_type; /* a whole header line */
} verbs[] = {
    [VERB_GET] = {"get", NULL, NULL},
    [VERB_LIST] = {"list", NULL, NULL},
    [VERB_WATCH] = {"watch", NULL, NULL},
    [VERB_CREATE] = {"create", "POST", "Content-Type: application/json"},
    [VERB_UPDATE] = {"update", "PUT", "Content-Type: application/json"},
    [VERB_PATCH] = {"patch", "PATCH", "Content-Type: application/merge-patch+json"},
    [VERB_STRATEGIC_PATCH] = {"patch", "PATCH",
                              "Content-Type: application/strategic-merge-patch+json"},
};

struct kube *kube_new(const struct kubeconfig *config, struct kube_options options)
{
    if (options.qps == 0)
        options.qps = DEFAULT_QPS;
    if (options.burst <= 0)
        options.burst = DEFAULT_BURST;
    if (options.timeout_ms <= 0)
        options.timeout_ms = DEFAULT_TIMEOUT_MS;

    struct kube *kube = memory_alloc(1, sizeof *kube);
    kube->config = config;
    kube->options = options;
    kube->credentials.config = config;
    kube->credentials.plugin_timeout_ms = 2 * options.timeout_ms;
    kube->http = http_new();
    kube->tokens = (double)options.burst;
    kube->counted_ms = clock_steady_ms();

    /* Compressing a list costs the server more than sending it, unless the way is long. */
    struct url server;
    kube->compress = !config->disable_compression && !config->in_cluster &&
                     url_parse(&kube->arena, config->server, "https", &server) &&
                     !url_is_loopback(&server);
    return kube;
}

struct kube *kube_open(struct kubeconfig_choice choice, struct kube_options options,
                       struct error *error)
{
    struct arena arena = {0};
    struct kubeconfig *config = ARENA_NEW(&arena, struct kubeconfig);
    if (!kubeconfig_load(&arena, choice, config, error)) {
        arena_free(&arena);
        return NULL;
    }
    if (config->insecure)
        log_warning("%s sets insecure-skip-tls-verify, so the server's identity is not checked",
                    config->origin);
    struct kube *kube = kube_new(config, options);
    kube->config_arena = arena;
    return kube;
}

void kube_free(struct kube *kube)
{
    if (!kube)
        return;
    http_free(kube->http);
    credentials_free(&kube->credentials);
    arena_free(&kube->arena);
    arena_free(&kube->config_arena);
    free(kube);
}

const struct kubeconfig *kube_config(const struct kube *kube)
{
    return kube->config;
}

void kube_set_cancel(struct kube *kube, struct cancel cancel)
{
    kube->options.cancel = cancel;
}

int64_t client_next_turn_ms(struct kube *kube, enum verb verb)
{
    /* As in Kubernetes' own clients, watches are outside the QPS. */
    double qps = kube->options.qps;
    if (qps < 0 || verb == VERB_WATCH)
        return kube->not_before_ms;
    int64_t now_ms = clock_steady_ms();
    kube->tokens = fmin(kube->tokens + qps * (double)(now_ms - kube->counted_ms) / SECOND_MS,
                        (double)kube->options.burst);
    kube->counted_ms = now_ms;
    double wait_ms = fmin(ceil((1 - kube->tokens) / qps * SECOND_MS), HOUR_MS);
    return MAX(kube->tokens >= 1 ? 0 : now_ms + (int64_t)wait_ms, kube->not_before_ms);
}

int64_t client_server_ms(const struct kube *kube)
{
    return kube->server_ahead_ms ? clock_steady_ms() + kube->server_ahead_ms : clock_wall_ms();
}

bool kube_await_turn(struct kube *kube, struct error *error)
{
    return wait_until(client_next_turn_ms(kube, VERB_CREATE), kube->options.cancel, error) &&
           credentials_refresh(&kube->credentials, kube->options.cancel, error);
}

/* RBAC takes a field selector on the name for a request about that name. */
static bool selects_by_name(const struct call *call)
{
    return call->name && (call->verb == VERB_LIST || call->verb == VERB_WATCH);
}

static const char *address(const struct kube *kube, const struct call *call, struct arena *arena)
{
    struct buffer url = {0};
    buffer_printf(&url, "%s/%s/%s", kube->config->server,
                  strchr(call->api_version, '/') ? "apis" : "api", call->api_version);
    if (!text_empty(call->namespace))
        buffer_printf(&url, "/namespaces/%s", url_escape(arena, call->namespace));
    buffer_printf(&url, "/%s", call->resource);
    if (call->name && !selects_by_name(call) && (call->verb != VERB_CREATE || call->subresource))
        buffer_printf(&url, "/%s", url_escape(arena, call->name));
    if (call->subresource)
        buffer_printf(&url, "/%s", call->subresource);
    if (call->query)
        buffer_printf(&url, "?%s", call->query);
    if (selects_by_name(call))
        buffer_printf(&url, "%sfieldSelector=metadata.name%%3D%s", call->query ? "&" : "?",
                      url_escape(arena, call->name));
    return buffer_finish(&url, arena);
}

struct http_exchange *client_start(struct kube *kube, struct http *http, const struct call *call,
                                   struct error *error)
{
    struct credentials *credentials = &kube->credentials;
    if (!credentials_refresh(credentials, kube->options.cancel, error))
        return NULL;
    if (call->verb != VERB_WATCH)
        kube->tokens--;

    struct arena arena = {0};
    struct http_request request = {
        .method = verbs[call->verb].method,
        .url = address(kube, call, &arena),
        .headers = {call->protobuf ? "Accept: application/vnd.kubernetes.protobuf,application/json"
                                   : "Accept: application/json",
                    verbs[call->verb].content_type, credentials->authorization},
        .more_headers = kube->config->impersonation,
        .body = call->body,
        .tls = {credentials->authority, credentials->certificate, credentials->key,
                kube->config->tls_server_name, kube->config->insecure},
        .proxy_url = kube->config->proxy_url,
        .compress = kube->compress && call->verb == VERB_LIST,
        .at_most_once = call->at_most_once,
        .timeout_ms = call->timeout_ms ? call->timeout_ms : kube->options.timeout_ms,
        .limit_bytes = call->limit_bytes,
        .sink = call->sink,
        .context = call->context,
    };
    struct http_exchange *exchange = http_start(http, &request);
    arena_free(&arena);
    return exchange;
}

/* As RBAC names it: pods, or pods/eviction. */
static void add_resource(struct buffer *text, const struct call *call)
{
    buffer_add_text(text, call->resource);
    if (call->subresource)
        buffer_printf(text, "/%s", call->subresource);
}

bool client_blame(const struct call *call, struct error *error)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s ", verbs[call->verb].name);
    add_resource(&text, call);
    if (call->name && !text_empty(call->namespace))
        buffer_printf(&text, " %s/%s", call->namespace, call->name);
    else if (call->name)
        buffer_printf(&text, " %s", call->name);
    error_prefix(error, "%s", buffer_text(&text));
    buffer_free(&text);
    return false;
}

/* Admission also answers 403 to a write, and only the words tell the two apart. */
bool client_lacks_rule(const struct call *call, const struct api_status *status)
{
    if (strstr(status->message, "cannot impersonate") || strstr(status->message, GKE_WARDEN))
        return false;
    return !call->body || !*status->message ||
           (strstr(status->message, " cannot ") && strstr(status->message, " in API group "));
}

static void add_advice(const struct kube *kube, const struct call *call, int code,
                       const struct api_status *status, struct buffer *message)
{
    const struct credentials *credentials = &kube->credentials;
    const char *separator = message->length ? "; " : "";
    if (code == 401 && !credentials->authorization && !credentials->certificate) {
        buffer_printf(message, "%sno credentials were sent: the context has %s", separator,
                      text_starts(kube->config->server, "https:") ? "none" : "a plain http server");
    } else if (code == 401) {
        buffer_printf(message, "%s%s does not accept the %s, which may have expired", separator,
                      kube->config->server,
                      credentials->token           ? "token"
                      : credentials->authorization ? "password"
                                                   : "client certificate");
    } else if (code == 403 && client_lacks_rule(call, status)) {
        const char *slash = strchr(call->api_version, '/');
        buffer_printf(message, "%sadd the RBAC rule {apiGroups: [\"%.*s\"], resources: [\"",
                      separator, slash ? (int)(slash - call->api_version) : 0, call->api_version);
        add_resource(message, call);
        if (selects_by_name(call))
            buffer_printf(message, "\"], resourceNames: [\"%s", call->name);
        buffer_printf(message, "\"], verbs: [\"%s\"]}", verbs[call->verb].name);
    }
}

struct api_status client_status(const struct http_exchange *exchange)
{
    struct api_status status = {0};
    if (!decode_status(buffer_text(&exchange->body), exchange->body.length, &status))
        status = (struct api_status){0};
    return status;
}

enum prospect client_diagnose(struct kube *kube, const struct call *call,
                              const struct http_exchange *exchange, struct error *error)
{
    int code = exchange->status;
    struct api_status status = client_status(exchange);
    struct buffer message = {0};
    buffer_add_text(&message, status.message);
    add_advice(kube, call, code, &status, &message);
    http_explain(exchange, buffer_text(&message), error);
    buffer_free(&message);
    (void)client_blame(call, error);

    /* A budget's Retry-After is about that budget, not about the server's load. */
    if (exchange->retry_after_ms && !text_eq(status.cause, "DisruptionBudget"))
        kube->not_before_ms =
            MAX(kube->not_before_ms, clock_steady_ms() + exchange->retry_after_ms);
    if (code == 401)
        return credentials_rejected(&kube->credentials, exchange->started_ms) ? PROSPECT_RENEWED
                                                                              : PROSPECT_REFUSED;
    if (code == 429)
        return PROSPECT_THROTTLED;
    if (exchange->permanent || (code >= 300 && code < 500 && code != 408))
        return PROSPECT_REFUSED;
    return PROSPECT_FAULT;
}

struct http_exchange *client_call(struct kube *kube, const struct call *call, struct error *error)
{
    int64_t timeout_ms = call->timeout_ms ? call->timeout_ms : kube->options.timeout_ms;
    int64_t last_try_ms = clock_steady_ms() + 2 * timeout_ms, retry_ms = 0;
    for (int tries = 1;; tries++) {
        int64_t turn_ms = client_next_turn_ms(kube, call->verb);
        if (!wait_until(MAX(turn_ms, retry_ms), kube->options.cancel, error)) {
            (void)client_blame(call, error);
            return NULL;
        }
        struct http_exchange *exchange = client_start(kube, kube->http, call, error);
        if (!exchange)
            return NULL;
        http_await(kube->http, exchange, kube->options.cancel);
        if (exchange->date_ms)
            kube->server_ahead_ms = exchange->date_ms - clock_steady_ms();
        if (http_succeeded(exchange))
            return exchange;

        enum prospect prospect = client_diagnose(kube, call, exchange, error);
        bool harmless = !call->body || !exchange->sent;
        bool again = prospect == PROSPECT_THROTTLED || (prospect == PROSPECT_FAULT && harmless) ||
                     (prospect == PROSPECT_RENEWED && tries == 1);
        retry_ms = clock_steady_ms() + wait_backoff_ms(tries);
        if (!again || tries == (call->most_tries ? call->most_tries : MOST_TRIES) ||
            MAX(retry_ms, kube->not_before_ms) > last_try_ms)
            return exchange;
        log_debug("%s; trying again", error->text);
        http_end(exchange);
    }
}

json_t *client_call_json(struct kube *kube, const struct call *call, struct error *error)
{
    struct http_exchange *exchange = client_call(kube, call, error);
    json_t *answer = NULL;
    if (exchange && http_succeeded(exchange)) {
        answer = json_loadb(buffer_text(&exchange->body), exchange->body.length, 0, NULL);
        if (!json_is_object(json_object_get(answer, "metadata"))) {
            json_decref(answer);
            answer = NULL;
            error_format(error, ERROR_SERVER, "the answer is not a Kubernetes object");
            (void)client_blame(call, error);
        }
    }
    http_end(exchange);
    return answer;
}

bool kube_get(struct kube *kube, struct pool *pool, enum kind kind, const char *namespace,
              const char *name, const void **object, struct error *error)
{
    const struct kind_info *info = kind_info(kind);
    struct call call = {.verb = VERB_GET,
                        .api_version = info->api_version,
                        .resource = info->resource,
                        .namespace = info->namespaced ? namespace : NULL,
                        .name = name,
                        .protobuf = true};
    *object = NULL;
    struct http_exchange *exchange = client_call(kube, &call, error);
    bool ok = false;
    if (exchange && http_succeeded(exchange)) {
        ok = decode_object(pool, kind, exchange->protobuf ? ENCODING_PROTOBUF : ENCODING_JSON,
                           buffer_text(&exchange->body), exchange->body.length, object, error) ||
             client_blame(&call, error);
        if (!ok)
            error->kind = ERROR_SERVER;
    } else if (exchange) {
        /* A gateway's 404 says nothing about the object. */
        ok = client_status(exchange).code == 404;
    }
    http_end(exchange);
    return ok;
}
