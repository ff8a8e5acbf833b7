#include "support/harness.h"

#include "respread/clock.h"
#include "respread/informer.h"
#include "support/stub_server.h"

#define POD(name, version)                                                                         \
    "{\"kind\":\"Pod\",\"apiVersion\":\"v1\",\"metadata\":{\"namespace\":\"shop\",\"name\":"       \
    "\"" name "\",\"resourceVersion\":\"" version "\"}}"
#define PAGE(version, token, items)                                                                \
    .code = 200, .body = "{\"kind\":\"PodList\",\"apiVersion\":\"v1\",\"metadata\":{"              \
                         "\"resourceVersion\":\"" version "\",\"continue\":\"" token "\"},"        \
                         "\"items\":[" items "]}"
#define EVENT(type, object) "{\"type\":\"" type "\",\"object\":" object "}\n"
#define PATIENCE_MS MINUTE_MS

/* The replies to requests for pods, in turn; the last of each is repeated. Other kinds are empty.
 */
struct script {
    struct stub_reply lists[4];
    struct stub_reply watches[3];
    const char *release; /* NULL for 1.34 */
    bool restarting;     /* until it has turned the watch of nodes away */
    size_t listed;
    size_t watched;
};

struct fixture {
    struct script script;
    struct stub *stub;
    struct store *store;
    struct informer *informer;
    struct error error;
};

static struct stub_reply next(const struct stub_reply *replies, size_t count, size_t *at)
{
    struct stub_reply reply = replies[*at];
    *at += *at + 1 < count && replies[*at + 1].code;
    return reply;
}

static struct stub_reply answer(void *context, const struct stub_request *request,
                                struct arena *arena)
{
    struct script *script = context;
    if (strstr(request->line, " /version "))
        return (struct stub_reply){.code = 200,
                                   .body =
                                       arena_printf(arena, "{\"gitVersion\":\"%s\"}",
                                                    script->release ? script->release : "v1.34.1")};
    if (script->restarting) {
        script->restarting = !strstr(request->line, "/nodes?");
        return (struct stub_reply){.code = 503};
    }
    bool pods = strstr(request->line, "/pods?");
    if (strstr(request->line, "watch=1")) {
        struct stub_reply reply = {.code = 200};
        if (pods && script->watches[0].code)
            reply = next(script->watches, COUNT_OF(script->watches), &script->watched);
        reply.linger_ms = strstr(request->line, "timeoutSeconds=1 ") ? SECOND_MS : HOUR_MS;
        return reply;
    }
    if (pods)
        return next(script->lists, COUNT_OF(script->lists), &script->listed);
    enum kind kind = 0;
    while (!strstr(request->line, arena_printf(arena, "/%s?", kind_info(kind)->resource)))
        kind++;
    return (struct stub_reply){
        .code = 200,
        .body = arena_printf(
            arena, "{\"kind\":\"%sList\",\"metadata\":{\"resourceVersion\":\"1\"},\"items\":[]}",
            kind_info(kind)->name)};
}

static void set_up(struct fixture *fixture)
{
    fixture->stub = stub_start(answer, &fixture->script);
    fixture->store = store_new();
    fixture->informer = informer_new(stub_client(fixture->stub), fixture->store);
}

static void tear_down(struct fixture *fixture)
{
    informer_free(fixture->informer);
    store_free(fixture->store);
    stub_stop(fixture->stub);
}

struct names {
    char text[8];
};

/* The pods' names, which are single letters. */
static struct names pods(const struct fixture *fixture)
{
    struct names names = {""};
    struct objects all = store_list(fixture->store, KIND_POD);
    for (size_t i = 0; i < all.count; i++)
        names.text[i] = *((const struct meta *)all.items[i])->name;
    return names;
}

static const struct {
    struct script script;
    const char *seen; /* the only states that the store may pass through, between bars */
    const char *last_request;
    const char *pods;
    int lists;
} stories[] = {
    /* Pages, of which one is asked for again. */
    {{.lists = {{PAGE("5", "t/1", POD("a", "1"))}, {.code = 500}, {PAGE("5", "", POD("b", "2"))}}},
     "||ab|",
     "watch=1&resourceVersion=5&allowWatchBookmarks=true",
     "ab",
     3},
    /* A list that expires half way starts over, and its first page is dropped. */
    {{.lists = {{PAGE("5", "t", POD("a", "1"))},
                {.code = 410, .body = STATUS_JSON(410, "expired", "")},
                {PAGE("8", "", POD("b", "2"))}}},
     "||b|",
     "watch=1&resourceVersion=8&",
     "b",
     3},
    /* Events apply, and the next watch starts from the bookmark. */
    {{.lists = {{PAGE("5", "", POD("a", "1"))}},
      .watches = {{.code = 200,
                   .body = EVENT("ADDED", POD("b", "6")) EVENT("DELETED", POD("a", "7"))
                       EVENT("BOOKMARK", POD("", "9"))},
                  {.code = 200}}},
     "||a|ab|b|",
     "watch=1&resourceVersion=9&",
     "b",
     1},
    /* Half an event is not applied, and its version is not passed. */
    {{.lists = {{PAGE("5", "", POD("a", "1"))}},
      .watches = {{.code = 200, .body = EVENT("ADDED", POD("b", "6")) "{\"type\":\"DELETED\",\"o"},
                  {.code = 200}}},
     "||a|ab|",
     "watch=1&resourceVersion=6&",
     "ab",
     1},
    /* Expiry, as an event and as a status. The old pods stay until the new list is whole. */
    {{.lists = {{PAGE("5", "", POD("a", "1"))},
                {PAGE("20", "t", POD("b", "2"))},
                {PAGE("20", "", POD("c", "3"))}},
      .watches = {{.code = 200, .body = EVENT("ERROR", STATUS_JSON(410, "too old", ""))},
                  {.code = 200}}},
     "||a|bc|",
     "watch=1&resourceVersion=20&",
     "bc",
     3},
    {{.lists = {{PAGE("5", "", POD("a", "1"))}, {PAGE("20", "", POD("b", "2"))}},
      .watches = {{.code = 410}, {.code = 200}}},
     "||a|b|",
     "watch=1&resourceVersion=20&",
     "b",
     2},
};

static bool has_asked(struct fixture *fixture, const char *query)
{
    return strstr(stub_last(fixture->stub, "/pods?").line, query);
}

START_TEST(the_store_follows_lists_and_watches)
{
    struct fixture fixture = {.script = stories[_i].script};
    struct arena arena = {0};
    set_up(&fixture);
    while (!has_asked(&fixture, stories[_i].last_request)) {
        if (informer_sync(fixture.informer, 10, &fixture.error))
            (void)informer_pump(fixture.informer, 10);
        informer_collect(fixture.informer);
        const char *state = arena_printf(&arena, "|%s|", pods(&fixture).text);
        ck_assert_contains(stories[_i].seen, state);
    }
    ck_assert_msg(informer_sync(fixture.informer, PATIENCE_MS, &fixture.error), "%s",
                  fixture.error.text);
    ck_assert(informer_fresh(fixture.informer, &fixture.error));
    struct names names = pods(&fixture);
    ck_assert_str_eq(names.text, stories[_i].pods);
    ck_assert_int_eq(stub_count(fixture.stub, "/pods?limit="), stories[_i].lists);
    tear_down(&fixture);
    arena_free(&arena);
}

START_TEST(nothing_is_fresh_before_it_is_listed)
{
    struct fixture fixture = {.script.lists = {{.code = 403}}};
    set_up(&fixture);
    ck_assert(!informer_fresh(fixture.informer, &fixture.error));
    ck_assert(!informer_load(fixture.informer, &fixture.error));
    ck_assert_int_eq(fixture.error.status, 403);
    ck_assert(!store_knows(fixture.store, KIND_POD));
    ck_assert(!informer_sync(fixture.informer, 0, &fixture.error));
    ck_assert_contains(fixture.error.text, "list pods: 403");
    tear_down(&fixture);
}

START_TEST(one_refusal_from_a_server_that_is_coming_back_is_not_final)
{
    struct fixture fixture = {
        .script.lists = {{.code = 503}, {.code = 403}, {PAGE("5", "", POD("a", "1"))}}};
    set_up(&fixture);
    ck_assert_msg(informer_load(fixture.informer, &fixture.error), "%s", fixture.error.text);
    ck_assert_ptr_nonnull(store_find(fixture.store, KIND_POD, "shop", "a"));
    tear_down(&fixture);
}

START_TEST(autoscalers_are_read_only_while_they_are_wanted)
{
    struct fixture fixture = {.script.lists = {{PAGE("5", "", POD("a", "1"))}}};
    set_up(&fixture);
    ck_assert(informer_load(fixture.informer, &fixture.error));
    ck_assert_int_eq(stub_count(fixture.stub, "horizontalpodautoscalers"), 0);

    informer_want(fixture.informer, KIND_AUTOSCALER, true);
    ck_assert(!informer_fresh(fixture.informer, &fixture.error));
    ck_assert(informer_sync(fixture.informer, PATIENCE_MS, &fixture.error));
    ck_assert(store_knows(fixture.store, KIND_AUTOSCALER));

    informer_want(fixture.informer, KIND_AUTOSCALER, false);
    ck_assert(informer_sync(fixture.informer, PATIENCE_MS, &fixture.error));
    ck_assert(!store_knows(fixture.store, KIND_AUTOSCALER));

    ck_assert(informer_load_kind_once(stub_client(fixture.stub), fixture.store, KIND_AUTOSCALER,
                                      &fixture.error));
    ck_assert(store_knows(fixture.store, KIND_AUTOSCALER));
    ck_assert_int_eq(stub_count(fixture.stub, "/pods?limit="), 1);
    tear_down(&fixture);
}

START_TEST(an_upgrade_is_noticed)
{
    struct fixture fixture = {.script.lists = {{PAGE("5", "", POD("a", "1"))}}};
    set_up(&fixture);
    ck_assert(informer_load(fixture.informer, &fixture.error));
    ck_assert_str_eq(store_release(fixture.store), "v1.34.1");

    stub_lock(fixture.stub);
    fixture.script.release = "v1.35.0";
    fixture.script.restarting = true;
    stub_unlock(fixture.stub);
    int64_t deadline_ms = clock_steady_ms() + PATIENCE_MS;
    while (text_eq(store_release(fixture.store), "v1.34.1") && clock_steady_ms() < deadline_ms)
        (void)informer_pump(fixture.informer, 10);
    ck_assert_str_eq(store_release(fixture.store), "v1.35.0");
    tear_down(&fixture);
}

/* As behind a proxy that passes a watch's headers and keeps its events. */
START_TEST(a_watch_that_opens_and_never_flows_is_not_current)
{
    struct fixture fixture = {.script = {.lists = {{PAGE("5", "", POD("a", "1"))}},
                                         .watches = {{.code = 200, .stalls = true}}}};
    set_up(&fixture);
    ck_assert(informer_load(fixture.informer, &fixture.error));
    while (informer_sync(fixture.informer, 0, &fixture.error) ||
           !strstr(fixture.error.text, "pods"))
        (void)informer_pump(fixture.informer, 10);

    stub_lock(fixture.stub);
    fixture.script.watches[0] =
        (struct stub_reply){.code = 200, .body = EVENT("ADDED", POD("b", "6"))};
    stub_unlock(fixture.stub);
    ck_assert(informer_sync(fixture.informer, PATIENCE_MS, &fixture.error));
    ck_assert_ptr_nonnull(store_find(fixture.store, KIND_POD, "shop", "b"));
    ck_assert_int_eq(stub_count(fixture.stub, "/pods?limit="), 1);
    tear_down(&fixture);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, the_store_follows_lists_and_watches, stories);
    tcase_add_test(tests, nothing_is_fresh_before_it_is_listed);
    tcase_add_test(tests, one_refusal_from_a_server_that_is_coming_back_is_not_final);
    tcase_add_test(tests, autoscalers_are_read_only_while_they_are_wanted);
    tcase_add_test(tests, an_upgrade_is_noticed);
    tcase_add_test(tests, a_watch_that_opens_and_never_flows_is_not_current);
}
