/* Answers that are decoded whole: one object, a Status, a watch event. */
#include "decode_protobuf.h"
#include "respread/json_reader.h"

enum {
    EVENT_LENGTH_BYTES = 4,
    EVENT_TYPE = 1,
    EVENT_OBJECT = 2,
    EXTENSION_RAW = 1,
    STATUS_MESSAGE = 3,
    STATUS_REASON = 4,
    STATUS_DETAILS = 5,
    STATUS_CODE = 6,
    DETAILS_CAUSE = 4,
    CAUSE_REASON = 1,
    MAX_HTTP_STATUS = 999
};

/* An object of any kind, in either encoding, not yet decoded. */
struct body {
    struct wire kind;
    const struct doc *doc; /* NULL for protobuf */
    struct wire raw;
};

static struct wire wire_of(const char *text)
{
    return (struct wire){text, strlen(text)};
}

static bool wire_is(struct wire wire, const char *text)
{
    return wire.length == strlen(text) && memcmp(wire.at, text, wire.length) == 0;
}

static void copy_text(char *into, size_t size, struct wire text)
{
    size_t length = MIN(text.length, size - 1);
    memcpy(into, text.at, length);
    into[length] = '\0';
}

static struct body json_body(const struct doc *doc)
{
    return (struct body){.kind = wire_of(doc_get_text(doc, "kind")), .doc = doc};
}

static bool open_protobuf(struct wire wire, struct body *body, struct error *error)
{
    if (!wire_has_magic(wire))
        return error_set(error, ERROR_SERVER, "the answer is not Kubernetes protobuf");
    wire_skip(&wire, WIRE_MAGIC_LENGTH);
    struct record raw = wire_find(wire, ENVELOPE_RAW);
    *body = (struct body){wire_get(wire_get(wire, ENVELOPE_TYPE), TYPE_KIND), .raw = raw.bytes};
    return raw.number == ENVELOPE_RAW || error_set(error, ERROR_SERVER, "malformed protobuf");
}

static bool open_body(struct arena *arena, enum encoding encoding, struct wire wire,
                      struct body *body, struct error *error)
{
    const struct doc *doc;
    if (encoding == ENCODING_PROTOBUF)
        return open_protobuf(wire, body, error);
    if (!json_reader_parse(arena, "the answer", TEXT_START, wire.at, wire.length, &doc, error))
        return decode_blame_server(error);
    *body = json_body(doc);
    return true;
}

static bool read_object(struct pool *pool, enum kind kind, const struct body *body,
                        const void **object, struct error *error)
{
    const struct doc *culprit;
    if (body->kind.length && !decode_expect_kind(body->kind, kind, "", error))
        return false;
    if (body->doc)
        return decode_document(pool, kind, body->doc, "", object, &culprit, error) ||
               decode_blame_server(error);
    struct builder builder;
    builder_init(&builder, pool);
    bool ok = decode_protobuf(&builder, kind, body->raw, object, error);
    builder_free(&builder);
    return ok;
}

static bool read_status(const struct body *body, struct api_status *status)
{
    struct wire reason, cause, message;
    int64_t code = 0;
    if (!wire_is(body->kind, "Status"))
        return false;
    if (body->doc) {
        const struct doc *causes = doc_get(doc_get(body->doc, "details"), "causes");
        const struct doc *first =
            causes && causes->entries.count ? causes->entries.items->value : NULL;
        reason = wire_of(doc_get_text(body->doc, "reason"));
        cause = wire_of(doc_get_text(first, "reason"));
        message = wire_of(doc_get_text(body->doc, "message"));
        if (!doc_to_int(doc_get(body->doc, "code"), &code))
            code = 0;
    } else {
        reason = wire_get(body->raw, STATUS_REASON);
        cause =
            wire_get(wire_get(wire_get(body->raw, STATUS_DETAILS), DETAILS_CAUSE), CAUSE_REASON);
        message = wire_get(body->raw, STATUS_MESSAGE);
        code = (int64_t)wire_find(body->raw, STATUS_CODE).value;
    }
    status->code = code > 0 && code <= MAX_HTTP_STATUS ? (int)code : 0;
    copy_text(status->reason, sizeof status->reason, reason);
    copy_text(status->cause, sizeof status->cause, cause);
    copy_text(status->message, sizeof status->message, message);
    return true;
}

bool decode_object(struct pool *pool, enum kind kind, enum encoding encoding, const char *bytes,
                   size_t length, const void **object, struct error *error)
{
    struct arena arena = {0};
    struct body body;
    bool ok = open_body(&arena, encoding, (struct wire){bytes, length}, &body, error) &&
              read_object(pool, kind, &body, object, error);
    arena_free(&arena);
    return ok;
}

bool decode_status(const char *bytes, size_t length, struct api_status *status)
{
    struct arena arena = {0};
    struct wire wire = {bytes, length};
    struct body body;
    struct error ignored;
    *status = (struct api_status){0};
    bool ok = open_body(&arena, wire_has_magic(wire) ? ENCODING_PROTOBUF : ENCODING_JSON, wire,
                        &body, &ignored) &&
              read_status(&body, status);
    arena_free(&arena);
    return ok;
}

static bool read_event(struct pool *pool, enum kind kind, struct wire type, const struct body *body,
                       struct watch_event *event, struct error *error)
{
    if (wire_is(type, "ERROR")) {
        event->type = WATCH_ERROR;
        return read_status(body, &event->status) ||
               error_set(error, ERROR_SERVER, "a watch failed without saying why");
    }
    struct wire version =
        body->doc ? wire_of(doc_get_text(doc_get(body->doc, "metadata"), "resourceVersion"))
                  : wire_get(wire_get(body->raw, FIELD_NUMBER_METADATA), OBJECT_RESOURCE_VERSION);
    if (version.length >= sizeof event->resource_version)
        return error_set(error, ERROR_SERVER, "a resourceVersion is %zu bytes long",
                         version.length);
    copy_text(event->resource_version, sizeof event->resource_version, version);

    if (wire_is(type, "BOOKMARK"))
        event->type = WATCH_BOOKMARK;
    else if (wire_is(type, "DELETED"))
        event->type = WATCH_DELETE;
    else if (wire_is(type, "ADDED") || wire_is(type, "MODIFIED"))
        event->type = WATCH_PUT;
    else
        return error_set(error, ERROR_SERVER, "a watch event has the unknown type \"%.*s\"",
                         (int)MIN(type.length, 40), type.at);
    return event->type == WATCH_BOOKMARK || read_object(pool, kind, body, &event->object, error);
}

static bool read_protobuf_event(struct pool *pool, enum kind kind, struct wire frame,
                                struct watch_event *event, struct error *error)
{
    struct body body;
    wire_skip(&frame, EVENT_LENGTH_BYTES);
    return open_protobuf(wire_get(wire_get(frame, EVENT_OBJECT), EXTENSION_RAW), &body, error) &&
           read_event(pool, kind, wire_get(frame, EVENT_TYPE), &body, event, error);
}

static bool read_json_event(struct pool *pool, enum kind kind, struct wire frame,
                            struct watch_event *event, struct error *error)
{
    struct arena arena = {0};
    struct body outer;
    bool ok = open_body(&arena, ENCODING_JSON, frame, &outer, error);
    if (ok) {
        struct body body = json_body(doc_get(outer.doc, "object"));
        ok = body.doc ? read_event(pool, kind, wire_of(doc_get_text(outer.doc, "type")), &body,
                                   event, error)
                      : error_set(error, ERROR_SERVER, "a watch event has no object");
    }
    arena_free(&arena);
    return ok;
}

/* How long the first event is, or while that is unknown, more than `length`. */
static size_t measure_event(enum encoding encoding, const char *bytes, size_t length)
{
    if (encoding == ENCODING_JSON) {
        size_t measured = json_reader_measure(bytes, length);
        return measured ? measured : length + 1;
    }
    if (length < EVENT_LENGTH_BYTES)
        return EVENT_LENGTH_BYTES;
    size_t stated = 0;
    for (size_t i = 0; i < EVENT_LENGTH_BYTES; i++)
        stated = stated << 8 | (unsigned char)bytes[i];
    return EVENT_LENGTH_BYTES + stated;
}

bool decode_watch_event(struct pool *pool, enum kind kind, enum encoding encoding,
                        const char *bytes, size_t length, size_t *used, struct watch_event *event,
                        struct error *error)
{
    struct wire frame = {bytes, measure_event(encoding, bytes, length)};
    *used = 0;
    if (frame.length > DOC_MAX_BYTES)
        return error_set(error, ERROR_SERVER, "a watch event is larger than the limit of %d MiB",
                         DOC_MAX_BYTES >> 20);
    if (frame.length > length)
        return true;
    *used = frame.length;
    *event = (struct watch_event){0};
    return encoding == ENCODING_JSON ? read_json_event(pool, kind, frame, event, error)
                                     : read_protobuf_event(pool, kind, frame, event, error);
}
