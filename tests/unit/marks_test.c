/* What a real server does only by chance: conflicts, faults and lost answers. The marks themselves
 * are tried on one in tests/e2e/test_writes.py. */
#include "support/harness.h"

#include "respread/kube_marks.h"
#include "respread/kube_preflight.h"
#include "support/cluster.h"
#include "support/stub_server.h"

#define LISTED(item) .code = 200, .body = "{\"metadata\":{},\"items\":[" item "]}"
#define NODE(version, taints)                                                                      \
    LISTED("{\"metadata\":{\"name\":\"a1\",\"resourceVersion\":\"" version "\"},"                  \
           "\"spec\":{\"taints\":[" taints "]}}")
#define OURS                                                                                       \
    "{\"key\":\"respread/steering\",\"value\":\"us\",\"effect\":\"PreferNoSchedule\","             \
    "\"timeAdded\":\"2025-01-01T00:00:00Z\"}"
#define OTHER "{\"key\":\"gpu\",\"effect\":\"NoSchedule\"}"
#define SAYS(status, message) .code = status, .body = STATUS_JSON(status, message, "")
#define CONFLICT SAYS(409, "the object has been modified")
#define LOST .code = 0

/* Reads and patches take turns. */
static const struct {
    const char *name;
    struct stub_reply script[10];
    enum mark_result result;
    int patches;
    const char *last_patch;
} stories[] = {
    {"a taint that came between is kept",
     {{NODE("1", "")}, {CONFLICT}, {NODE("2", OTHER)}, {.code = 200}},
     MARK_DONE,
     2,
     "{\"spec\":{\"taints\":[" OTHER "," OURS "]},\"metadata\":{\"resourceVersion\":\"2\"}}"},
    {"conflicts without end",
     {{NODE("1", "")},
      {CONFLICT},
      {NODE("2", "")},
      {CONFLICT},
      {NODE("3", "")},
      {CONFLICT},
      {NODE("4", "")},
      {CONFLICT},
      {NODE("5", "")},
      {CONFLICT}},
     MARK_REFUSED,
     .patches = 5},
    {"the answer is lost, and the next read shows it done",
     {{NODE("1", "")}, {LOST}, {NODE("2", OURS)}},
     MARK_DONE,
     .patches = 1},
    {"the answer is lost, and so is the right to look",
     {{NODE("1", "")}, {LOST}, {SAYS(403, "no")}},
     MARK_UNKNOWN,
     .patches = 1},
    {"a refusal does not settle an earlier doubt",
     {{NODE("1", "")}, {.code = 504}, {NODE("1", "")}, {SAYS(403, "no")}},
     MARK_UNKNOWN,
     .patches = 2},
    {"a webhook is down",
     {{NODE("1", "")}, {SAYS(500, "failed calling webhook")}},
     MARK_REFUSED,
     .patches = 1},
    {"deleted in between",
     {{NODE("1", "")}, {SAYS(404, "not found")}, {LISTED("")}},
     MARK_GONE,
     .patches = 1},
    {"a gateway's 404 says nothing of the node", {{.code = 404}}, MARK_REFUSED, .patches = 0},
    {"no patch without a precondition", {{NODE("", "")}}, MARK_REFUSED, .patches = 0},
};

START_TEST(a_mark_tells_what_became_of_it)
{
    const struct stub_reply *script = stories[_i].script;
    struct stub *stub = stub_start(stub_script, &script);
    struct error error = {0};
    enum mark_result result = kube_add_steering(
        stub_client(stub), "a1", (struct mark_terms){"us", .now_ms = CLUSTER_NOW_MS}, &error);
    ck_assert_msg(result == stories[_i].result, "%s: %d, %s", stories[_i].name, result, error.text);
    ck_assert(result == MARK_DONE || *error.text);
    ck_assert_int_eq(stub_count(stub, "PATCH /api/v1/nodes/a1 "), stories[_i].patches);
    if (stories[_i].last_patch)
        ck_assert_str_eq(stub_last(stub, "PATCH").body, stories[_i].last_patch);
    stub_stop(stub);
}

static const struct {
    struct stub_reply reply;
    enum admission_answer answer;
} admissions[] = {
    {{SAYS(418, "admission webhook w denied the request")}, ADMISSION_REFUSED},
    {{SAYS(500, "Internal error occurred: failed calling webhook w")}, ADMISSION_REFUSED},
    {{SAYS(403, "pods web is forbidden: failed quota: q: must specify cpu")}, ADMISSION_REFUSED},
    {{SAYS(403, "pods web is forbidden: status unknown for quota: q")}, ADMISSION_UNKNOWN},
    {{SAYS(400, "admission webhook w does not support dry run")}, ADMISSION_UNKNOWN},
    {{SAYS(409, "already exists")}, ADMISSION_UNKNOWN},
    {{SAYS(500, "etcdserver: request timed out")}, ADMISSION_UNKNOWN},
    {{.code = 404, .body = "a gateway's page"}, ADMISSION_UNKNOWN},
    {{.code = 201, .body = "{"}, ADMISSION_UNKNOWN},
};

START_TEST(only_an_answer_about_the_pod_refuses_it)
{
    const struct stub_reply *script = (struct stub_reply[]){
        {LISTED("{\"metadata\":{\"name\":\"web\",\"uid\":\"ReplicaSet-default-web\"}}")},
        admissions[_i].reply};
    struct stub *stub = stub_start(stub_script, &script);
    struct store *store = cluster_new("replicaset web on=a1");
    struct admission admission;
    kube_try_replacement(stub_client(stub), store_pool(store),
                         store_find(store, KIND_POD, "default", "web-0"), &admission);
    ck_assert_int_eq(admission.answer, admissions[_i].answer);
    ck_assert(!admission.pod && *admission.error.text);
    ck_assert_int_eq(stub_count(stub, "POST /api/v1/namespaces/default/pods?dryRun=All "), 1);
    store_free(store);
    stub_stop(stub);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, a_mark_tells_what_became_of_it, stories);
    ADD_ROWS(tests, only_an_answer_about_the_pod_refuses_it, admissions);
}
