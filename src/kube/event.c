#include <ctype.h>
#include <glib.h>
#include <inttypes.h>

#include "client.h"
#include "json_path.h"
#include "signature.h"
#include "wait.h"

#define EVENT_TIMEOUT_MS (5 * SECOND_MS)
#define WORD_LIMIT_BYTES 128
#define NOTE_LIMIT_BYTES 1024
#define NAME_PREFIX_BYTES 200

/* Valid UTF-8 of at most `limit` bytes. */
static const char *cut(struct arena *arena, const char *text, size_t limit)
{
    struct buffer clean = {0};
    buffer_add_printable(&clean, text);
    const char *whole = buffer_finish(&clean, arena), *end;
    (void)g_utf8_validate_len(whole, MIN(strlen(whole), limit), &end);
    return arena_text_n(arena, whole, (size_t)(end - whole));
}

/* The object's name and a random suffix, which must make a DNS name together. */
static const char *event_name(struct arena *arena, const char *object)
{
    size_t length = MIN(strlen(object), NAME_PREFIX_BYTES);
    while (length && !isalnum((unsigned char)object[length - 1]))
        length--;
    return arena_printf(arena, "%.*s.%016" PRIx64, (int)length, object, wait_random());
}

static const char *event_body(const struct kube_event *event, const char *namespace,
                              struct arena *arena)
{
    const char *instance = arena_printf(arena, "respread-%s", signature_host(arena));
    // clang-format off
    json_t *json = json_pack(
        "{ss ss s{ss ss} ss ss ss ss ss ss ss s{ss* ss* ss* ss* ss*}}",
        "apiVersion", "events.k8s.io/v1",
        "kind", "Event",
        "metadata", "name", event_name(arena, event->name), "namespace", namespace,
        "eventTime", signature_time(arena),
        "reportingController", "respread",
        "reportingInstance", cut(arena, instance, WORD_LIMIT_BYTES),
        "type", event->warning ? "Warning" : "Normal",
        "action", cut(arena, event->action, WORD_LIMIT_BYTES),
        "reason", cut(arena, event->reason, WORD_LIMIT_BYTES),
        "note", cut(arena, event->note, NOTE_LIMIT_BYTES),
        "regarding", "apiVersion", event->api_version, "kind", event->kind,
            "namespace", event->namespace, "name", event->name, "uid", event->uid);
    // clang-format on
    const char *body = json_path_dump(arena, json);
    json_decref(json);
    return body;
}

bool kube_post_event(struct kube *kube, const struct kube_event *event, struct error *error)
{
    struct call call = {.verb = VERB_CREATE,
                        .api_version = "events.k8s.io/v1",
                        .resource = "events",
                        .namespace = text_empty(event->namespace) ? "default" : event->namespace,
                        .most_tries = 1,
                        .timeout_ms = MIN(EVENT_TIMEOUT_MS, kube->options.timeout_ms)};
    if (kube->not_before_ms - clock_steady_ms() > SECOND_MS) {
        error_format(error, ERROR_SERVER, "the server has asked for fewer requests");
        return client_blame(&call, error);
    }
    struct arena arena = {0};
    call.body = event_body(event, call.namespace, &arena);
    struct http_exchange *exchange = client_call(kube, &call, error);
    bool posted = exchange && http_succeeded(exchange);
    http_end(exchange);
    arena_free(&arena);
    return posted;
}
