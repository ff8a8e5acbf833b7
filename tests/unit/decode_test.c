/* What surrounds objects in the server's answers. The e2e tests check every field's number. */
#include "support/harness.h"

#include <stdlib.h>

#include "respread/decode.h"

static void add_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_add(out, &(unsigned char){(unsigned char)(value | 0x80)}, 1);
    buffer_add(out, &(unsigned char){(unsigned char)value}, 1);
}

/* Protobuf from a notation: 1=5 is a varint, 1'text' a string, 1{...} a message, ! the magic. */
static const char *encode(const char *at, struct buffer *out)
{
    while (*(at += strspn(at, " ")) && *at != '}') {
        if (*at == '!') {
            buffer_add(out, "k8s", sizeof "k8s");
            at++;
            continue;
        }
        char *end;
        uint64_t number = strtoull(at, &end, 10);
        add_varint(out, number << 3 | (*end == '=' ? 0 : 2));
        if (*end == '=') {
            add_varint(out, (uint64_t)strtoll(end + 1, &end, 10));
            at = end;
            continue;
        }
        struct buffer inner = {0};
        if (*end == '{') {
            at = encode(end + 1, &inner) + 1;
        } else {
            buffer_add(&inner, end + 1, strcspn(end + 1, "'"));
            at = end + inner.length + 2;
        }
        add_varint(out, inner.length);
        buffer_add(out, inner.bytes, inner.length);
        buffer_free(&inner);
    }
    return at;
}

static enum encoding body_of(const char *text, struct buffer *out)
{
    bool is_json = *text == '{' || *text == '<';
    if (is_json)
        buffer_add_text(out, text);
    else
        (void)encode(text, out);
    return is_json ? ENCODING_JSON : ENCODING_PROTOBUF;
}

/* The names and the list's metadata, or the error. */
static const char *read_list(enum encoding encoding, const char *bytes, size_t length, size_t step,
                             struct buffer *out)
{
    struct pool *pool = pool_new();
    struct list_reader *reader = list_reader_new(pool, KIND_POD, encoding);
    struct list_page page;
    struct error error;
    bool ok = true;
    buffer_clear(out);
    for (size_t at = 0; ok && at < length; at += step)
        ok = list_reader_feed(reader, bytes + at, MIN(step, length - at), &error);
    if (ok && list_reader_finish(reader, &page, &error)) {
        EACH (object, page.objects)
            buffer_printf(out, "%s ", ((const struct meta *)*object)->name);
        buffer_printf(out, "at %s, next %s", page.resource_version, page.continue_token);
    } else {
        ck_assert_int_ne(error.kind, ERROR_INPUT);
        buffer_add_text(out, error.text);
    }
    list_reader_free(reader);
    pool_free(pool);
    return buffer_text(out);
}

#define PODS(items) "! 1{1'v1' 2'PodList'} 2{1{2'7' 3'more'} " items "}"
#define JSON_PODS(items)                                                                           \
    "{\"kind\":\"PodList\",\"metadata\":{\"resourceVersion\":\"7\",\"continue\":\"more\"},"        \
    "\"items\":" items "}"

static const char *const whole_lists[] = {
    PODS("2{1{1'a'} 99'new'} 2{1{1'b'}}"),
    JSON_PODS("[{\"metadata\":{\"name\":\"a\"},\"new\":\"\\\\\"},{\"metadata\":{\"name\":\"b\"}}]"),
};

START_TEST(a_list_may_come_in_any_pieces_but_must_all_come)
{
    struct buffer body = {0}, out = {0};
    enum encoding encoding = body_of(whole_lists[_i], &body);
    for (size_t size = 1; size <= body.length; size++) {
        ck_assert_str_eq(read_list(encoding, body.bytes, body.length, size, &out),
                         "a b at 7, next more");
        ck_assert(strstr(read_list(encoding, body.bytes, size - 1, 7, &out), "was cut off"));
    }
    buffer_free(&body);
    buffer_free(&out);
}

static const struct {
    const char *body, *wanted;
} lists[] = {
    {PODS("") "3'' 4''", "at 7, next more"},
    {JSON_PODS("null") "\n", "at 7, next more"},
    {PODS("2{1{1'a'} 3{1'Dormant'}}"), "a at 7, next more"},
    {"! 1{2'Status'} 2{}", "expected a PodList, but the answer's kind is \"Status\""},
    {"{}", "expected a PodList, but the answer's kind is \"\""},
    {JSON_PODS("[]") "{}", "the answer goes on after the list"},
    {"1'<html>'", "the answer is not Kubernetes protobuf"},
    {PODS("2{}"), "a Pod has no name"},
    {PODS("2{1{1'a' 3'n'} 2{25'high'}}"), "Pod n/a: spec: priority: malformed protobuf"},
    {PODS("2{1{1'a'} 2{32{1'cpu' 2{1'lots'}}}}"),
     "Pod a: spec: overhead: \"lots\" is not a quantity"},
    {PODS("2{1{1'a'} 2{22{4'Never'}}}"),
     "Pod a: spec: tolerations: effect: \"Never\" is not a value that this version of respread "
     "knows"},
};

START_TEST(reads_lists)
{
    struct buffer body = {0}, out = {0};
    enum encoding encoding = body_of(lists[_i].body, &body);
    ck_assert_str_eq(read_list(encoding, body.bytes, body.length, 5, &out), lists[_i].wanted);
    buffer_free(&body);
    buffer_free(&out);
}

static const void *decode(struct pool *pool, const char *text)
{
    struct buffer body = {0};
    struct error error;
    const void *object = NULL;
    enum encoding encoding = body_of(text, &body);
    ck_assert_msg(decode_object(pool, KIND_POD, encoding, body.bytes, body.length, &object, &error),
                  "%s", error.text);
    buffer_free(&body);
    return object;
}

START_TEST(both_encodings_give_one_object_whatever_the_order)
{
    struct pool *pool = pool_new();
    const struct pod *pod = decode(pool, "! 1{2'Pod'} 2{2{2{1'one'} 25=-5 2{1'two'} 10'n'}"
                                         " 1{11{1'z' 2'old'} 1'a' 11{1'y'} 11{1'z' 2'new'} 8{}}}");
    ck_assert_ptr_eq(pod, decode(pool, "{\"metadata\":{\"name\":\"a\",\"creationTimestamp\":null,"
                                       "\"labels\":{\"y\":\"\",\"z\":\"new\"}},\"spec\":{"
                                       "\"nodeName\":\"n\",\"priority\":-5,\"containers\":"
                                       "[{\"name\":\"one\"},{\"name\":\"two\"}]}}"));
    ck_assert_str_eq(pod->spec->containers.items[1].name, "two");
    ck_assert_int_eq(pod->spec->priority, -5);
    pool_free(pool);
}

#define STATUS "! 1{2'Status'} 2{3'too old' 4'Expired' 5{4{1'Why'}} 6=410}"
#define JSON_STATUS                                                                                \
    "{\"kind\":\"Status\",\"message\":\"too old\",\"reason\":\"Expired\",\"code\":410,"            \
    "\"details\":{\"causes\":[{\"reason\":\"Why\"}]}}"

START_TEST(reads_a_status)
{
    static const char *const bodies[] = {STATUS, JSON_STATUS, "! 1{2'Pod'} 2{}", "<html>"};
    struct buffer body = {0};
    struct api_status status;
    (void)body_of(bodies[_i], &body);
    ck_assert_int_eq(decode_status(body.bytes, body.length, &status), _i < 2);
    buffer_clear(&body);
    buffer_printf(&body, "%d|%s|%s|%s", status.code, status.reason, status.cause, status.message);
    ck_assert_str_eq(body.bytes, _i < 2 ? "410|Expired|Why|too old" : "0|||");
    buffer_free(&body);
}

static const struct {
    const char *body;
    enum watch_type type;
    const char *version;
} events[] = {
    {"1'MODIFIED' 2{1{! 1{2'Pod'} 2{1{1'a' 6'8'}}}}", WATCH_PUT, "8"},
    {"1'DELETED' 2{1{! 1{2'Pod'} 2{1{1'a' 6'8'}}}}", WATCH_DELETE, "8"},
    {"1'BOOKMARK' 2{1{! 1{2'Pod'} 2{1{6'9'}}}}", WATCH_BOOKMARK, "9"},
    {"1'ERROR' 2{1{" STATUS "}}", WATCH_ERROR, ""},
    {"{\"type\":\"ADDED\",\"object\":{\"metadata\":{\"name\":\"a\",\"resourceVersion\":\"8\"}}}",
     WATCH_PUT, "8"},
    {"{\"type\":\"ERROR\",\"object\":" JSON_STATUS "}", WATCH_ERROR, ""},
};

START_TEST(reads_a_watch_event_once_it_is_all_there)
{
    struct pool *pool = pool_new();
    struct buffer body = {0}, stream = {0};
    struct watch_event event;
    struct error error;
    enum encoding encoding = body_of(events[_i].body, &body);
    if (encoding == ENCODING_PROTOBUF)
        buffer_add(&stream, (char[]){0, 0, 0, (char)body.length}, 4);
    buffer_add(&stream, body.bytes, body.length);
    size_t whole = stream.length, used;
    buffer_add_text(&stream, "\n{");

    for (size_t length = 0; length <= stream.length; length++) {
        ck_assert(decode_watch_event(pool, KIND_POD, encoding, stream.bytes, length, &used, &event,
                                     &error));
        ck_assert_uint_eq(used, length < whole ? 0 : whole);
    }
    ck_assert_int_eq(event.type, events[_i].type);
    ck_assert_str_eq(event.resource_version, events[_i].version);
    ck_assert_int_eq(event.status.code, event.type == WATCH_ERROR ? 410 : 0);
    if (event.type == WATCH_PUT || event.type == WATCH_DELETE)
        ck_assert_str_eq(((const struct meta *)event.object)->name, "a");
    buffer_free(&body);
    buffer_free(&stream);
    pool_free(pool);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, a_list_may_come_in_any_pieces_but_must_all_come, whole_lists);
    ADD_ROWS(tests, reads_lists, lists);
    tcase_add_test(tests, both_encodings_give_one_object_whatever_the_order);
    tcase_add_loop_test(tests, reads_a_status, 0, 4);
    ADD_ROWS(tests, reads_a_watch_event_once_it_is_all_there, events);
}
