#include <inttypes.h>

#include "client.h"

static const char *eviction_body(const struct eviction *eviction, struct arena *arena)
{
    struct buffer body = {0};
    buffer_add_text(&body, "{\"apiVersion\":\"policy/v1\",\"kind\":\"Eviction\",\"metadata\":{");
    buffer_add_text(&body, "\"name\":");
    buffer_add_json(&body, eviction->name);
    buffer_add_text(&body, ",\"namespace\":");
    buffer_add_json(&body, eviction->namespace);
    buffer_add_text(&body, ",\"annotations\":{\"requested-by\":\"respread\"");
    if (eviction->reason) {
        buffer_add_text(&body, ",\"reason\":");
        buffer_add_json(&body, eviction->reason);
    }
    buffer_add_text(&body, "}},\"deleteOptions\":{\"preconditions\":{\"uid\":");
    buffer_add_json(&body, eviction->uid);
    buffer_add_text(&body, "}");
    if (eviction->grace_seconds != UNSET)
        buffer_printf(&body, ",\"gracePeriodSeconds\":%" PRId64, eviction->grace_seconds);
    buffer_add_text(&body, "}}");
    return buffer_finish(&body, arena);
}

/* The first row that fits a Status decides. Some answers have no cause, and differ from a broken
 * server's only in their words. */
static const struct {
    int code; /* 0 for any */
    enum eviction_answer answer;
    const char *cause;
    const char *words;
} refusals[] = {
    {429, EVICTION_BUDGET, "DisruptionBudget", NULL},
    {403, EVICTION_NAMESPACE_TERMINATING, "NamespaceTerminating", NULL},
    /* A webhook picks its own code. */
    {0, EVICTION_DENIED, NULL, "admission webhook"},
    {500, EVICTION_DENIED, NULL, "failed calling webhook"},
    {500, EVICTION_SEVERAL_BUDGETS, NULL, "more than one PodDisruptionBudget"},
    /* The budget is overdrawn, or others kept changing it. */
    {403, EVICTION_BUDGET, NULL, "poddisruptionbudget"},
    {409, EVICTION_BUDGET, NULL, "poddisruptionbudget"},
    {404, EVICTION_GONE, NULL, NULL},
    {409, EVICTION_REPLACED, NULL, NULL},
};

static enum eviction_answer classify(const struct call *call, const struct http_exchange *exchange)
{
    int code = exchange ? exchange->status : 0;
    if (!code)
        return exchange && exchange->sent ? EVICTION_UNKNOWN : EVICTION_NOT_SENT;
    if (code == 200 || code == 201)
        return EVICTION_ACCEPTED;

    struct api_status status = client_status(exchange);
    for (size_t i = 0; status.code && i < COUNT_OF(refusals); i++)
        if ((!refusals[i].code || refusals[i].code == code) &&
            (!refusals[i].cause || text_eq(refusals[i].cause, status.cause)) &&
            (!refusals[i].words || strstr(status.message, refusals[i].words)))
            return refusals[i].answer;
    if (code == 401 || (code == 403 && (client_lacks_rule(call, &status) ||
                                        strstr(status.message, "cannot impersonate"))))
        return EVICTION_UNAUTHORIZED;
    if (code == 429)
        return EVICTION_THROTTLED;
    return code >= 300 && code < 500 && code != 408 ? EVICTION_DENIED : EVICTION_UNKNOWN;
}

void kube_evict(struct kube *kube, const struct eviction *eviction, struct eviction_result *result)
{
    struct arena arena = {0};
    struct call call = {.verb = VERB_CREATE,
                        .api_version = "v1",
                        .resource = "pods",
                        .namespace = eviction->namespace,
                        .name = eviction->name,
                        .subresource = "eviction",
                        .body = eviction_body(eviction, &arena),
                        .most_tries = 1,
                        .at_most_once = true};
    *result = (struct eviction_result){0};
    struct http_exchange *exchange = client_call(kube, &call, &result->error);
    result->answer = classify(&call, exchange);
    result->retry_after_ms = exchange ? exchange->retry_after_ms : 0;
    if (result->answer == EVICTION_ACCEPTED) {
        result->error = (struct error){0};
    } else if (exchange && http_succeeded(exchange)) {
        http_explain(exchange, NULL, &result->error);
        (void)client_blame(&call, &result->error);
    }
    http_end(exchange);
    arena_free(&arena);
}
