#include "client.h"
#include "json_path.h"
#include "respread/json_value.h"

static const char *eviction_body(const struct eviction *eviction, struct arena *arena)
{
    json_t *annotations = json_pack("{ss}", "requested-by", "respread");
    if (eviction->reason)
        json_object_set_new(annotations, "reason", json_value_text(eviction->reason));
    json_t *options = json_pack("{s{so}}", "preconditions", "uid", json_value_text(eviction->uid));
    if (eviction->grace_seconds != UNSET)
        json_object_set_new(options, "gracePeriodSeconds", json_integer(eviction->grace_seconds));
    /* Said here as well as in the query, since a webhook may look in either place. */
    if (eviction->dry_run)
        json_object_set_new(options, "dryRun", json_pack("[s]", "All"));
    json_t *body = json_pack("{ss ss s{so so so} so}", "apiVersion", "policy/v1", "kind",
                             "Eviction", "metadata", "name", json_value_text(eviction->name),
                             "namespace", json_value_text(eviction->namespace), "annotations",
                             annotations, "deleteOptions", options);
    const char *text = json_path_dump(arena, body);
    json_decref(body);
    return text;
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
    {403, EVICTION_NAMESPACE_MANAGED, NULL, GKE_WARDEN},
    /* KubeVirt migrates the machine, and Strimzi's Drain Cleaner has the broker restarted. */
    {429, EVICTION_EVACUATING, NULL, "Eviction triggered evacuation"},
    {0, EVICTION_EVACUATING, NULL, "will be rolled by the Strimzi"},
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
                        .query = eviction->dry_run ? "dryRun=All" : NULL,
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
