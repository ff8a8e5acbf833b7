#include "support/harness.h"

#include <jansson.h>
#include <poll.h>

#include "respread/clock.h"
#include "respread/lease.h"
#include "respread/log.h"
#include "support/stub_server.h"

#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    poll(NULL, 0, 2)

/* One Lease, kept as the API server keeps it. */
struct server {
    const char *record;
    int version;
    const char *refused; /* writes that name this identity fail */
    int slow_releases;   /* so many fail, each after a second */
};

static struct stub_reply answer(void *context, const struct stub_request *request,
                                struct arena *arena)
{
    struct server *server = context;
    if (text_starts(request->line, "GET"))
        return (struct stub_reply){.code = server->record ? 200 : 404, .body = server->record};
    if (server->refused && strstr(request->body, server->refused))
        return (struct stub_reply){.code = 500};
    if (server->slow_releases && strstr(request->body, "\"holderIdentity\":\"\"")) {
        server->slow_releases--;
        poll(NULL, 0, SECOND_MS);
        return (struct stub_reply){.code = 504};
    }
    const char *current = arena_printf(arena, "\"resourceVersion\":\"%d\"", server->version);
    if (server->record && !strstr(request->body, current))
        return (struct stub_reply){.code = 409};

    json_t *record = json_loads(request->body, 0, NULL);
    json_object_set_new(json_object_get(record, "metadata"), "resourceVersion",
                        json_sprintf("%d", ++server->version));
    char *text = arena_alloc(arena, 1024, 1);
    json_dumpb(record, text, 1023, JSON_COMPACT);
    json_decref(record);
    server->record = text;
    return (struct stub_reply){.code = 200, .body = text};
}

static struct lease *campaign(struct stub *stub, const char *identity, int64_t duration_ms)
{
    struct error error;
    log_configure(LOG_FORMAT_PLAIN, LOG_LEVEL_ERROR);
    struct lease_options options = {"own", "lock", identity, duration_ms, duration_ms * 2 / 3, 20};
    struct lease *lease = lease_start(stub_config(stub), &options, &error);
    ck_assert_ptr_nonnull(lease);
    return lease;
}

static const char *record_of(struct stub *stub, const struct server *server)
{
    stub_lock(stub);
    const char *record = server->record;
    stub_unlock(stub);
    return record;
}

START_TEST(a_release_hands_over_without_waiting_for_expiry)
{
    struct server server = {0};
    struct stub *stub = stub_start(answer, &server);
    struct lease *first = campaign(stub, "first", DAY_MS);
    AWAIT(lease_held(first));
    struct lease *second = campaign(stub, "second", DAY_MS);
    AWAIT(stub_count(stub, "PUT") > 5);
    ck_assert(!lease_held(second));
    ck_assert_uint_eq(lease_terms(first), 1);
    ck_assert_contains(record_of(stub, &server), "\"leaseTransitions\":0");

    lease_stop(first);
    AWAIT(lease_held(second));
    ck_assert_contains(record_of(stub, &server), "\"leaseTransitions\":1");
    lease_stop(second);
    ck_assert_contains(server.record, "\"holderIdentity\":\"\",\"leaseDurationSeconds\":1,");
    stub_stop(stub);
}

START_TEST(a_release_outlasts_a_server_that_is_slow_and_fails_once)
{
    struct server server = {.slow_releases = 1};
    struct stub *stub = stub_start(answer, &server);
    struct lease *lease = campaign(stub, "first", DAY_MS);
    AWAIT(lease_held(lease));
    lease_stop(lease);
    ck_assert_contains(record_of(stub, &server), "\"holderIdentity\":\"\"");
    stub_stop(stub);
}

START_TEST(a_leader_that_cannot_renew_stops_before_another_starts)
{
    struct server server = {0};
    struct stub *stub = stub_start(answer, &server);
    struct lease *first = campaign(stub, "first", SECOND_MS);
    AWAIT(lease_held(first));
    stub_lock(stub);
    server.refused = "first";
    stub_unlock(stub);
    struct error error;
    AWAIT(lease_failing(first, &error));
    ck_assert_contains(error.text, "update leases own/lock: 500");

    struct lease *second = campaign(stub, "second", DAY_MS);
    AWAIT(lease_held(second));
    ck_assert(!lease_held(first));
    lease_stop(first);
    ck_assert_contains(record_of(stub, &server), "\"holderIdentity\":\"second\"");
    lease_stop(second);
    stub_stop(stub);
}

/* The holder's clock may be years off, and it does not know at once that its Lease is deleted. */
START_TEST(a_claim_runs_by_our_own_clock_even_if_the_record_is_deleted)
{
    struct server server = {.version = 1,
                            .record = "{\"metadata\":{\"resourceVersion\":\"1\"},\"spec\":{"
                                      "\"holderIdentity\":\"other\",\"leaseDurationSeconds\":86400,"
                                      "\"renewTime\":\"2001-01-01T00:00:00.000000Z\"}}"};
    struct stub *stub = stub_start(answer, &server);
    struct lease *lease = campaign(stub, NULL, DAY_MS);
    AWAIT(stub_count(stub, "GET") > 2);
    stub_lock(stub);
    server.record = NULL;
    stub_unlock(stub);
    int reads = stub_count(stub, "GET");
    AWAIT(stub_count(stub, "GET") > reads + 2);
    ck_assert(!lease_held(lease));
    lease_stop(lease);
    ck_assert_int_eq(stub_count(stub, ""), stub_count(stub, "GET"));
    stub_stop(stub);
}

static const struct lease_options unsafe[] = {{"own", "lock", NULL, 10, 10, 1},
                                              {"own", "lock", NULL, 20, 12, 10},
                                              {"own", "lock", NULL, 20, 10, 0},
                                              {"own", "", NULL, 15, 10, 2}};

START_TEST(unsafe_options_are_refused)
{
    struct error error;
    ck_assert_ptr_null(lease_start(&(struct kubeconfig){0}, &unsafe[_i], &error));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_release_hands_over_without_waiting_for_expiry);
    tcase_add_test(tests, a_release_outlasts_a_server_that_is_slow_and_fails_once);
    tcase_add_test(tests, a_leader_that_cannot_renew_stops_before_another_starts);
    tcase_add_test(tests, a_claim_runs_by_our_own_clock_even_if_the_record_is_deleted);
    ADD_ROWS(tests, unsafe_options_are_refused, unsafe);
}
