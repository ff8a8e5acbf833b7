#include "support/harness.h"

#include "support/stub_server.h"

#define VECTOR(samples)                                                                            \
    .code = 200, .body = "{\"data\":{\"resultType\":\"vector\",\"result\":[" samples "]}}"
#define SAMPLE(node, value) "{\"metric\":{\"instance\":\"" node "\"},\"value\":[1,\"" value "\"]}"

/* Two profiles ask for the same thing, which is fetched once. */
static struct usage fetch(struct kube *kube, enum usage_source source, const char *secret,
                          struct arena *arena)
{
    struct strategy_config strategies[] = {
        {.id = STRATEGY_LOW_UTILIZATION, .utilization = {.source = source, .query = "a + b"}},
        {.id = STRATEGY_LOW_UTILIZATION, .utilization = {.source = USAGE_REQUESTS}}};
    struct profile profiles[] = {{.strategies = {strategies, 2}}, {.strategies = {strategies, 1}}};
    struct policy_set set = {.cluster = {.profiles = {profiles, 2},
                                         .prometheus_url = kube ? kube_config(kube)->server : NULL,
                                         .prometheus_secret_namespace = "own",
                                         .prometheus_secret_name = secret}};
    struct usages usages = kube_fetch_usage(kube, &set, arena);
    ck_assert_uint_eq(usages.count, 1);
    return usages.items[0];
}

static struct usage_sample sample_of(const struct map *samples, const char *name)
{
    const struct usage_sample *sample = map_get_text(samples, name);
    return sample ? *sample : (struct usage_sample){-1, -1, -1};
}

START_TEST(metrics_are_summed_over_containers)
{
    const struct stub_reply *script = (struct stub_reply[]){
        {.code = 200,
         .body =
             "{\"metadata\":{\"a\":{}},\"items\":[{\"metadata\":{\"name\":\"a1\",\"labels\":"
             "{\"odd\":\"}]\\\"\\\\\"}},\"usage\":{\"cpu\":\"1500000001n\",\"memory\":\"2Ki\"}},"
             "{\"metadata\":{\"name\":\"b1\"},\"usage\":{\"cpu\":\"1\"}}]}"},
        {.code = 200,
         .body = "{\"items\":[{\"metadata\":{\"namespace\":\"shop\",\"name\":\"web\"},"
                 "\"containers\":[{\"usage\":{\"cpu\":\"10m\",\"memory\":\"1Mi\"}},"
                 "{\"usage\":{\"cpu\":\"5m\",\"memory\":\"1Mi\"}}]}]}"}};
    struct stub *stub = stub_start(stub_script, &script);
    struct arena arena = {0};
    struct usage usage = fetch(stub_client(stub), USAGE_KUBERNETES_METRICS, NULL, &arena);
    ck_assert_pstr_eq(usage.failure, NULL);
    ck_assert_int_eq(sample_of(&usage.nodes, "a1").cpu_milli, 1501);
    ck_assert_int_eq(sample_of(&usage.nodes, "a1").memory_bytes, 2048);
    ck_assert_ptr_null(map_get_text(&usage.nodes, "b1"));
    ck_assert_int_eq(sample_of(&usage.pods, "shop/web").cpu_milli, 15);
    ck_assert_int_eq(sample_of(&usage.pods, "shop/web").memory_bytes, 2 << 20);
    ck_assert_int_eq(stub_count(stub, "GET /apis/metrics.k8s.io/v1beta1/"), 2);
    arena_free(&arena);
    stub_stop(stub);
}

START_TEST(a_query_carries_the_secret_s_token_and_falls_back_to_get)
{
    const struct stub_reply *script = (struct stub_reply[]){
        {.code = 200, .body = "{\"metadata\":{},\"data\":{\"prometheusAuthToken\":\"b3Blbgo=\"}}"},
        {.code = 405},
        {VECTOR(SAMPLE("a1", "0.29") "," SAMPLE("b1", "0.999") "," SAMPLE("c1", "1"))}};
    struct stub *stub = stub_start(stub_script, &script);
    struct arena arena = {0};
    struct usage usage = fetch(stub_client(stub), USAGE_PROMETHEUS, "login", &arena);
    ck_assert_int_eq(sample_of(&usage.nodes, "a1").percent, 29);
    ck_assert_int_eq(sample_of(&usage.nodes, "b1").percent, 99);
    ck_assert_int_eq(sample_of(&usage.nodes, "c1").percent, 100);
    ck_assert_int_eq(stub_count(stub, "GET /api/v1/namespaces/own/secrets/login "), 1);
    ck_assert_str_eq(stub_last(stub, "POST /api/v1/query ").body, "query=a%20%2B%20b");
    ck_assert_contains(stub_last(stub, "GET /api/v1/query?query=a%20%2B%20b ").headers,
                       "Authorization: Bearer open\r\n");
    arena_free(&arena);
    stub_stop(stub);
}

START_TEST(the_cluster_s_token_does_not_reach_a_plain_prometheus)
{
    const struct stub_reply *script = &(struct stub_reply){VECTOR(SAMPLE("a1", "0"))};
    struct stub *stub = stub_start(stub_script, &script);
    struct kubeconfig config = *stub_config(stub);
    config.in_cluster = true;
    config.token.text = "private";
    struct kube *kube = kube_new(&config, (struct kube_options){0});
    struct arena arena = {0};
    ck_assert_pstr_eq(fetch(kube, USAGE_PROMETHEUS, NULL, &arena).failure, NULL);
    ck_assert_ptr_null(strstr(stub_last(stub, "POST").headers, "Authorization"));
    arena_free(&arena);
    kube_free(kube);
    stub_stop(stub);
}

static const struct {
    enum usage_source source;
    struct stub_reply reply;
    const char *failure;
} failures[] = {
    {USAGE_KUBERNETES_METRICS, {.code = 404}, "install metrics-server"},
    {USAGE_KUBERNETES_METRICS, {.code = 403}, "apiGroups: [\"metrics.k8s.io\"]"},
    {USAGE_KUBERNETES_METRICS, {.code = 200, .body = "{\"items\":[{}"}, "cut off"},
    {USAGE_PROMETHEUS, {.code = 400, .body = "{\"error\":\"parse error\"}"}, "400: parse error"},
    {USAGE_PROMETHEUS, {.code = 200, .body = "<html>"}, "not the result of a query"},
    {USAGE_PROMETHEUS, {.code = 200, .body = "{\"data\":{\"resultType\":\"scalar\"}}"}, "a scalar"},
    {USAGE_PROMETHEUS, {VECTOR("")}, "no samples"},
    {USAGE_PROMETHEUS, {VECTOR(SAMPLE("", "0"))}, "no instance label"},
    {USAGE_PROMETHEUS, {VECTOR(SAMPLE("a1", "0") "," SAMPLE("b1", "45"))}, "b1 is 45, and must be"},
    {USAGE_PROMETHEUS, {VECTOR(SAMPLE("a1", "NaN"))}, "a1 is NaN"},
    {USAGE_PROMETHEUS, {VECTOR(SAMPLE("a1", "0") "," SAMPLE("a1", "1"))}, "several samples"},
};

START_TEST(a_failure_names_its_cause_and_leaves_no_figures)
{
    const struct stub_reply *script = &failures[_i].reply;
    struct stub *stub = stub_start(stub_script, &script);
    struct arena arena = {0};
    struct usage usage = fetch(stub_client(stub), failures[_i].source, NULL, &arena);
    ck_assert_ptr_nonnull(usage.failure);
    ck_assert_contains(usage.failure, failures[_i].failure);
    ck_assert_uint_eq(usage.nodes.count, 0);
    arena_free(&arena);
    stub_stop(stub);
}

START_TEST(a_snapshot_has_no_measurements)
{
    struct arena arena = {0};
    ck_assert_str_eq(fetch(NULL, USAGE_PROMETHEUS, NULL, &arena).failure,
                     "a snapshot holds no measured utilization");
    arena_free(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, metrics_are_summed_over_containers);
    tcase_add_test(tests, a_query_carries_the_secret_s_token_and_falls_back_to_get);
    tcase_add_test(tests, the_cluster_s_token_does_not_reach_a_plain_prometheus);
    ADD_ROWS(tests, a_failure_names_its_cause_and_leaves_no_figures, failures);
    tcase_add_test(tests, a_snapshot_has_no_measurements);
}
