/* List responses, decoded as they arrive. */
#include <stdlib.h>

#include "decode_protobuf.h"
#include "respread/json_reader.h"

enum stage {
    BEFORE_MAGIC,
    BEFORE_LIST,
    IN_LIST,
    AFTER_LIST
};

struct list_reader {
    enum kind kind;
    struct builder builder;
    struct VEC(const void *) objects;
    struct buffer resource_version;
    struct buffer continue_token;
    enum stage stage;

    /* Protobuf */
    struct buffer pending; /* the start of a record whose end has not come yet */
    size_t list_left;

    /* JSON */
    struct json_reader *json;
    struct doc_visitor visitor;
};

static bool take_json_item(void *context, const struct doc *head, const struct doc *item,
                           struct error *error)
{
    struct list_reader *reader = context;
    const struct doc *culprit;
    const void *object;
    (void)head;
    if (!decode_document(reader->builder.pool, reader->kind, item, "", &object, &culprit, error))
        return false;
    VEC_PUSH(NULL, &reader->objects, object);
    return true;
}

static bool take_json_list(void *context, const struct doc *list, struct error *error)
{
    struct list_reader *reader = context;
    const struct doc *metadata = doc_get(list, "metadata");
    const char *kind = doc_get_text(list, "kind");
    buffer_add_text(&reader->resource_version, doc_get_text(metadata, "resourceVersion"));
    buffer_add_text(&reader->continue_token, doc_get_text(metadata, "continue"));
    reader->stage = AFTER_LIST;
    return decode_expect_kind((struct wire){kind, strlen(kind)}, reader->kind, "List", error);
}

static bool feed_json(struct list_reader *reader, const char *bytes, size_t length,
                      struct error *error)
{
    size_t used;
    if (!json_reader_feed(reader->json, bytes, length, &used, error))
        return decode_blame_server(error);
    for (; used < length; used++)
        if (bytes[used] > ' ')
            return error_set(error, ERROR_SERVER, "the answer goes on after the list");
    return true;
}

static void keep_text(struct buffer *into, struct wire text)
{
    buffer_clear(into);
    buffer_add(into, text.at, text.length);
}

static bool take_record(struct list_reader *reader, const struct record *record,
                        struct error *error)
{
    if (reader->stage != IN_LIST)
        return record->number != ENVELOPE_TYPE ||
               decode_expect_kind(wire_get(record->bytes, TYPE_KIND), reader->kind, "List", error);
    if (record->number == LIST_METADATA) {
        keep_text(&reader->resource_version, wire_get(record->bytes, LIST_RESOURCE_VERSION));
        keep_text(&reader->continue_token, wire_get(record->bytes, LIST_CONTINUE));
    } else if (record->number == LIST_ITEM) {
        const void *object;
        if (!decode_protobuf(&reader->builder, reader->kind, record->bytes, &object, error))
            return false;
        VEC_PUSH(NULL, &reader->objects, object);
    }
    return true;
}

/* Takes the first record off `wire`, or leaves `wire` as it is if that is not all there. The
 * record that holds the list is not waited for: the records within it are taken in its place. */
static bool take_next(struct list_reader *reader, struct wire *wire, struct error *error)
{
    struct wire rest = *wire;
    struct record record;
    if (!wire_head(&rest, &record))
        return wire->length < WIRE_MAX_HEAD || error_set(error, ERROR_SERVER, "malformed protobuf");
    if (reader->stage == BEFORE_LIST && record.number == ENVELOPE_RAW &&
        record.type == WIRE_BYTES) {
        reader->list_left = record.bytes.length;
        reader->stage = reader->list_left ? IN_LIST : AFTER_LIST;
        *wire = rest;
        return true;
    }
    if (record.bytes.length > DOC_MAX_BYTES)
        return error_set(error, ERROR_SERVER, "one object is larger than the limit of %d MiB",
                         DOC_MAX_BYTES >> 20);
    size_t length = wire->length - rest.length + record.bytes.length;
    if (reader->stage == IN_LIST && length > reader->list_left)
        return error_set(error, ERROR_SERVER, "malformed protobuf");
    if (length > wire->length)
        return true;

    wire_skip(wire, length);
    if (!take_record(reader, &record, error))
        return false;
    if (reader->stage == IN_LIST && (reader->list_left -= length) == 0)
        reader->stage = AFTER_LIST;
    return true;
}

static bool feed_protobuf(struct list_reader *reader, const char *bytes, size_t length,
                          struct error *error)
{
    buffer_add(&reader->pending, bytes, length);
    struct wire wire = {reader->pending.bytes, reader->pending.length};
    if (reader->stage == BEFORE_MAGIC) {
        if (wire.length < WIRE_MAGIC_LENGTH)
            return true;
        if (!wire_has_magic(wire))
            return error_set(error, ERROR_SERVER, "the answer is not Kubernetes protobuf");
        wire_skip(&wire, WIRE_MAGIC_LENGTH);
        reader->stage = BEFORE_LIST;
    }
    for (size_t before = 0; wire.length != before;) {
        before = wire.length;
        if (!take_next(reader, &wire, error))
            return false;
    }
    buffer_consume(&reader->pending, reader->pending.length - wire.length);
    return true;
}

struct list_reader *list_reader_new(struct pool *pool, enum kind kind, enum encoding encoding)
{
    struct list_reader *reader = memory_alloc(1, sizeof *reader);
    reader->kind = kind;
    builder_init(&reader->builder, pool);
    if (encoding == ENCODING_JSON) {
        reader->visitor = (struct doc_visitor){take_json_item, take_json_list, reader};
        reader->json = json_reader_new("the answer", TEXT_START, &reader->visitor);
    }
    return reader;
}

bool list_reader_feed(struct list_reader *reader, const char *bytes, size_t length,
                      struct error *error)
{
    return reader->json ? feed_json(reader, bytes, length, error)
                        : feed_protobuf(reader, bytes, length, error);
}

bool list_reader_finish(struct list_reader *reader, struct list_page *page, struct error *error)
{
    if (reader->stage != AFTER_LIST || reader->pending.length)
        return error_set(error, ERROR_NETWORK, "the list was cut off after %zu item%s",
                         reader->objects.count, text_plural(reader->objects.count));
    *page = (struct list_page){.objects = {reader->objects.items, reader->objects.count},
                               .resource_version = buffer_text(&reader->resource_version),
                               .continue_token = buffer_text(&reader->continue_token)};
    return true;
}

void list_reader_free(struct list_reader *reader)
{
    if (!reader)
        return;
    json_reader_free(reader->json);
    builder_free(&reader->builder);
    buffer_free(&reader->pending);
    buffer_free(&reader->resource_version);
    buffer_free(&reader->continue_token);
    free(reader->objects.items);
    free(reader);
}
