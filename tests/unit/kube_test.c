#include "support/harness.h"

#include <jansson.h>

#include "support/stub_server.h"

#define CAUSE(reason) ",\"details\":{\"causes\":[{\"reason\":\"" reason "\"}]}"
#define REFUSAL(number, message, more) .code = number, .body = STATUS_JSON(number, message, more)
#define NAMESPACE_JSON                                                                             \
    "{\"kind\":\"Namespace\",\"apiVersion\":\"v1\",\"metadata\":{\"name\":\"shop\","               \
    "\"annotations\":{\"respread/paused\":\"true\"}}}"

static const struct eviction web = {"shop", "web-0", "uid-0", .grace_seconds = UNSET};

static const struct {
    struct stub_reply reply;
    enum eviction_answer answer;
    int64_t retry_after_ms;
} evictions[] = {
    {{.code = 201}, EVICTION_ACCEPTED, 0},
    {{.code = 200}, EVICTION_ACCEPTED, 0},
    {{REFUSAL(400, "name in URL does not match name in Eviction object", "")}, EVICTION_DENIED, 0},
    {{REFUSAL(401, "Unauthorized", "")}, EVICTION_UNAUTHORIZED, 0},
    {{REFUSAL(403, "being terminated", CAUSE("NamespaceTerminating"))},
     EVICTION_NAMESPACE_TERMINATING,
     0},
    {{REFUSAL(403, "User u cannot create resource pods/eviction in API group x", "")},
     EVICTION_UNAUTHORIZED,
     0},
    {{REFUSAL(403, "poddisruptionbudget.policy web is forbidden: negative", "")},
     EVICTION_BUDGET,
     0},
    {{REFUSAL(403, "ValidatingAdmissionPolicy p denied request", "")}, EVICTION_DENIED, 0},
    {{REFUSAL(404, "pods web-0 not found", "")}, EVICTION_GONE, 0},
    {{.code = 404, .body = "a gateway's page"}, EVICTION_DENIED, 0},
    {{REFUSAL(409, "Precondition failed: UID in precondition", "")}, EVICTION_REPLACED, 0},
    {{REFUSAL(409, "cannot be fulfilled on poddisruptionbudgets", "")}, EVICTION_BUDGET, 0},
    {{REFUSAL(429, "would violate", CAUSE("DisruptionBudget"))}, EVICTION_BUDGET, 0},
    {{REFUSAL(429, "would violate", CAUSE("DisruptionBudget")), .header = "Retry-After: 10"},
     EVICTION_BUDGET,
     10000},
    {{.code = 429, .body = "Too many requests", .header = "Retry-After: 2"},
     EVICTION_THROTTLED,
     2000},
    {{.code = 429}, EVICTION_THROTTLED, 0},
    {{REFUSAL(429, "admission webhook w denied the request", "")}, EVICTION_DENIED, 0},
    {{REFUSAL(429, "admission webhook w denied the request: Eviction triggered evacuation of VMI",
              "")},
     EVICTION_EVACUATING,
     0},
    {{REFUSAL(500, "This pod has more than one PodDisruptionBudget", "")},
     EVICTION_SEVERAL_BUDGETS,
     0},
    {{REFUSAL(500, "Internal error occurred: failed calling webhook", "")}, EVICTION_DENIED, 0},
    {{REFUSAL(500, "etcdserver: request timed out", "")}, EVICTION_UNKNOWN, 0},
    {{.code = 504}, EVICTION_UNKNOWN, 0},
    {{.code = 0}, EVICTION_UNKNOWN, 0},
};

static bool get_namespace(struct kube *kube, bool *paused, struct error *error)
{
    struct pool *pool = pool_new();
    const void *object;
    bool ok = kube_get(kube, pool, KIND_NAMESPACE, NULL, "shop", &object, error);
    *paused = object && ((const struct meta *)object)->annotations.count == 1;
    pool_free(pool);
    return ok;
}

/* The read leaves a connection open, on which libcurl would repeat a request that got no answer. */
START_TEST(each_answer_to_an_eviction_is_told_apart_after_one_request)
{
    const struct stub_reply *script = (struct stub_reply[]){
        {.code = 200, .body = NAMESPACE_JSON}, evictions[_i].reply, {.code = 201}};
    struct stub *stub = stub_start(stub_script, &script);
    struct eviction_result result;
    bool paused;
    ck_assert(get_namespace(stub_client(stub), &paused, &result.error));
    kube_evict(stub_client(stub), &web, &result);
    ck_assert_int_eq(result.answer, evictions[_i].answer);
    ck_assert_int_eq(result.retry_after_ms, evictions[_i].retry_after_ms);
    ck_assert_int_eq(text_empty(result.error.text), result.answer == EVICTION_ACCEPTED);
    ck_assert_int_eq(stub_count(stub, "POST /api/v1/namespaces/shop/pods/web-0/eviction "), 1);
    ck_assert_contains(stub_last(stub, "POST").body, "{\"preconditions\":{\"uid\":\"uid-0\"}}");
    stub_stop(stub);
}

static bool always(void *context)
{
    (void)context;
    return true;
}

static bool once_asked(void *stub)
{
    return stub_count(stub, "POST") > 0;
}

START_TEST(a_cancelled_eviction_is_unknown_only_once_it_is_sent)
{
    const struct stub_reply *script = &(struct stub_reply){.stalls = true};
    struct stub *stub = stub_start(stub_script, &script);
    struct eviction_result result;
    kube_set_cancel(stub_client(stub), (struct cancel){always, NULL});
    kube_evict(stub_client(stub), &web, &result);
    ck_assert_int_eq(result.answer, EVICTION_NOT_SENT);

    kube_set_cancel(stub_client(stub), (struct cancel){once_asked, stub});
    kube_evict(stub_client(stub), &web, &result);
    ck_assert_int_eq(result.answer, EVICTION_UNKNOWN);
    ck_assert_int_eq(result.error.kind, ERROR_CANCELLED);
    stub_stop(stub);
}

static bool after_three_looks(void *looks)
{
    return ++*(int *)looks > 3;
}

/* Each row makes the next request wait for a minute or more, unless it is the budget's. */
static const struct {
    struct stub_reply first;
    double qps;
    bool waits;
} paces[] = {
    {{.code = 201}, 0.001, true},
    {{.code = 201}, -1, false},
    {{.code = 429, .header = "Retry-After: 60"}, -1, true},
    {{REFUSAL(429, "", CAUSE("DisruptionBudget")), .header = "Retry-After: 60"}, -1, false},
};

START_TEST(the_qps_and_retry_after_hold_back_the_next_request)
{
    const struct stub_reply *script = &paces[_i].first;
    struct stub *stub = stub_start(stub_script, &script);
    struct kube *kube =
        kube_new(stub_config(stub), (struct kube_options){.qps = paces[_i].qps, .burst = 1});
    struct eviction_result result;
    kube_evict(kube, &web, &result);
    int looks = 0;
    kube_set_cancel(kube, (struct cancel){after_three_looks, &looks});
    ck_assert_int_eq(kube_await_turn(kube, &result.error), !paces[_i].waits);
    kube_free(kube);
    stub_stop(stub);
}

static const struct {
    struct stub_reply script[4];
    int requests;
    bool ok;
    bool paused;
} reads[] = {
    {{{.code = 0}, {.code = 503}, {.code = 200, .body = NAMESPACE_JSON}}, 3, true, true},
    {{{REFUSAL(404, "not found", "")}}, 1, true, false},
    {{{.code = 404, .body = "a gateway's page"}}, 1, false, false},
    {{{REFUSAL(403, "forbidden", "")}}, 1, false, false},
    {{{.code = 200, .body = "{\"metadata\":"}}, 1, false, false},
};

START_TEST(a_read_is_repeated_after_a_fault_but_not_after_a_refusal)
{
    const struct stub_reply *script = reads[_i].script;
    struct stub *stub = stub_start(stub_script, &script);
    struct error error;
    bool paused;
    ck_assert_int_eq(get_namespace(stub_client(stub), &paused, &error), reads[_i].ok);
    ck_assert_int_eq(paused, reads[_i].paused);
    ck_assert_int_eq(stub_count(stub, "GET /api/v1/namespaces/shop "), reads[_i].requests);
    stub_stop(stub);
}

START_TEST(an_answer_has_a_size_limit)
{
    struct arena arena = {0};
    size_t size = 9 << 20;
    const struct stub_reply *script = &(struct stub_reply){
        .code = 201, .body = memset(arena_alloc(&arena, size + 1, 1), ' ', size)};
    struct stub *stub = stub_start(stub_script, &script);
    struct error error;
    ck_assert(!kube_post_event(stub_client(stub), &(struct kube_event){.name = "web"}, &error));
    ck_assert_contains(error.text, "larger than the limit of 8 MiB");
    stub_stop(stub);
    arena_free(&arena);
}

START_TEST(a_long_note_is_cut_between_characters)
{
    const struct stub_reply *script = &(struct stub_reply){.code = 201};
    struct stub *stub = stub_start(stub_script, &script);
    struct buffer note = {0};
    for (int i = 0; i < 400; i++)
        buffer_add_text(&note, "\xe2\x86\x92");
    struct kube_event event = {"v1", "Node", "", "a1", "uid", true, "Act", "Why", note.bytes};
    struct error error;
    ck_assert(kube_post_event(stub_client(stub), &event, &error));
    json_t *sent = json_loads(stub_last(stub, "/v1/namespaces/default/events ").body, 0, NULL);
    ck_assert_uint_eq(json_string_length(json_object_get(sent, "note")), 1023);
    ck_assert_uint_eq(json_string_length(json_object_get(sent, "eventTime")),
                      strlen("2025-01-01T00:00:00.000000Z"));
    ck_assert_str_eq(json_string_value(json_object_get(sent, "type")), "Warning");
    json_decref(sent);
    buffer_free(&note);
    stub_stop(stub);
}

START_TEST(a_config_map_is_created_then_updated_with_what_others_put_in_it)
{
    const struct stub_reply *script = (struct stub_reply[]){
        {REFUSAL(404, "not found", "")},
        {.code = 201, .body = "{\"metadata\":{\"resourceVersion\":\"7\"},\"data\":{\"x\":\"y\"}}"},
        {REFUSAL(409, "modified", "")}};
    struct stub *stub = stub_start(stub_script, &script);
    struct arena arena = {0};
    struct error error;
    struct config_map map = {.namespace = "own", .name = "state", .key = "k"};
    ck_assert(kube_read_config_map(stub_client(stub), &arena, &map, &error));
    ck_assert_ptr_null(map.value);
    map.value = "one";
    ck_assert(kube_write_config_map(stub_client(stub), &arena, &map, &error));
    ck_assert_contains(stub_last(stub, "POST /api/v1/namespaces/own/configmaps ").body, "\"one\"");
    map.value = "two";
    ck_assert(!kube_write_config_map(stub_client(stub), &arena, &map, &error));
    ck_assert_int_eq(error.status, 409);
    ck_assert_str_eq(
        stub_last(stub, "PUT /api/v1/namespaces/own/configmaps/state ").body,
        "{\"metadata\":{\"resourceVersion\":\"7\"},\"data\":{\"x\":\"y\",\"k\":\"two\"}}");
    arena_free(&arena);
    stub_stop(stub);
}

static const struct {
    const char *path;
    const char *line;
} pushes[] = {{"", "PUT /metrics/job/respread "},
              {"/gateway/metrics/", "PUT /gateway/metrics/job/respread "},
              {"/metrics/job/mine/cluster/a", "PUT /metrics/job/mine/cluster/a "}};

START_TEST(a_push_goes_to_its_group_and_an_error_shows_no_password)
{
    const struct stub_reply *script = (struct stub_reply[]){{.code = 200}, {.code = 502}};
    struct stub *stub = stub_start(stub_script, &script);
    struct arena arena = {0};
    struct error error;
    const char *address = stub_config(stub)->server + strlen("http://");
    const char *url = arena_printf(&arena, "http://ann:word@%s%s", address, pushes[_i].path);
    ck_assert(pushgateway_push(url, "up 1\n", (struct cancel){0}, &error));
    ck_assert_str_eq(stub_last(stub, pushes[_i].line).body, "up 1\n");
    ck_assert_contains(stub_last(stub, "PUT").headers, "Authorization: Basic YW5uOndvcmQ=");
    ck_assert(!pushgateway_push(url, "up 1\n", (struct cancel){0}, &error));
    ck_assert_str_eq(error.text,
                     arena_printf(&arena, "push the metrics: 502 from http://%s", address));
    arena_free(&arena);
    stub_stop(stub);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, each_answer_to_an_eviction_is_told_apart_after_one_request, evictions);
    tcase_add_test(tests, a_cancelled_eviction_is_unknown_only_once_it_is_sent);
    ADD_ROWS(tests, the_qps_and_retry_after_hold_back_the_next_request, paces);
    ADD_ROWS(tests, a_read_is_repeated_after_a_fault_but_not_after_a_refusal, reads);
    tcase_add_test(tests, an_answer_has_a_size_limit);
    tcase_add_test(tests, a_long_note_is_cut_between_characters);
    tcase_add_test(tests, a_config_map_is_created_then_updated_with_what_others_put_in_it);
    ADD_ROWS(tests, a_push_goes_to_its_group_and_an_error_shows_no_password, pushes);
}
