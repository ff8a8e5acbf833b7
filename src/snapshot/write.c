/* Objects back to Kubernetes' JSON, by the field tables, one object a line. */
#include "respread/snapshot.h"

#include <errno.h>
#include <inttypes.h>

#include "respread/clock.h"
#include "respread/fields.h"

struct writer {
    struct buffer text;
    const char *hoisted;
};

static void write_members(struct writer *writer, const struct message *message, const char *value);

/* Starts an element, or with a `key`, a member. */
static void begin(struct buffer *text, const char *key)
{
    if (!strchr("{[", text->bytes[text->length - 1]))
        buffer_add_text(text, ",");
    if (key) {
        buffer_add_json(text, key);
        buffer_add_text(text, ":");
    }
}

static void write_quantity(struct buffer *text, int64_t milli)
{
    buffer_add_text(text, "\"");
    quantity_format(milli, text);
    buffer_add_text(text, "\"");
}

/* Like all that follow, returns whether the value says more than its absence would. */
static bool write_struct(struct writer *writer, const struct message *message, const char *value)
{
    buffer_add_text(&writer->text, "{");
    size_t empty_length = writer->text.length;
    write_members(writer, message, value);
    bool any = writer->text.length > empty_length;
    buffer_add_text(&writer->text, "}");
    return any;
}

static bool write_map(struct buffer *text, const struct field *field, struct any_list list)
{
    const struct amount *amounts = list.items;
    const struct label *labels = list.items;
    buffer_add_text(text, "{");
    for (size_t i = 0; i < list.count; i++) {
        if (field->type == FIELD_AMOUNTS) {
            begin(text, amounts[i].name);
            write_quantity(text, amounts[i].milli);
        } else {
            begin(text, labels[i].key);
            buffer_add_json(text, labels[i].value);
        }
    }
    buffer_add_text(text, "}");
    return list.count > 0;
}

static bool write_list(struct writer *writer, const struct field *field, struct any_list list)
{
    const char *const *texts = list.items;
    buffer_add_text(&writer->text, "[");
    for (size_t i = 0; i < list.count; i++) {
        begin(&writer->text, NULL);
        if (field->type == FIELD_TEXTS)
            buffer_add_json(&writer->text, texts[i]);
        else
            write_struct(writer, field->message,
                         (const char *)list.items + i * field->message->size);
    }
    buffer_add_text(&writer->text, "]");
    return list.count > 0;
}

static bool write_text(struct buffer *out, enum field_type type, const char *text)
{
    int64_t number;
    if (type == FIELD_INT_OR_TEXT && text_to_int(text, &number))
        buffer_printf(out, "%" PRId64, number);
    else
        buffer_add_json(out, text);
    return type == FIELD_OPTIONAL_TEXT ? text != NULL : !text_empty(text);
}

static bool write_number(struct buffer *text, const struct field *field, int64_t number)
{
    if (number == field->absent)
        return false;
    if (field->type == FIELD_TIME)
        buffer_add_json(text, clock_time(number).text);
    else if (field->type == FIELD_QUANTITY)
        write_quantity(text, number);
    else
        buffer_printf(text, "%" PRId64, number);
    return true;
}

static bool write_pointer(struct writer *writer, const struct field *field, const char *value)
{
    const void *nested = FIELD_LOAD(const void *, value + field->offset);
    if (!nested)
        return false;
    if (field->type == FIELD_MAP_SELECTOR)
        return write_map(&writer->text, field, FIELD_LOAD(struct any_list, nested));
    if (field->extra)
        writer->hoisted = FIELD_LOAD(const char *, value + field->extra);
    write_struct(writer, field->message, nested);
    return true;
}

static bool write_value(struct writer *writer, const struct field *field, const char *value)
{
    const char *place = value + field->offset;
    struct buffer *text = &writer->text;
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT:
    case FIELD_INT_OR_TEXT:
        return write_text(text, field->type, FIELD_LOAD(const char *, place));
    case FIELD_HOISTED_TEXT:
        return write_text(text, field->type, writer->hoisted);
    case FIELD_CHOICE:
        return write_text(text, field->type, field->choices->names.items[FIELD_LOAD(int, place)]);
    case FIELD_BOOL:
        buffer_add_text(text, "true");
        return FIELD_LOAD(bool, place);
    case FIELD_LABELS:
    case FIELD_ANNOTATIONS:
    case FIELD_AMOUNTS:
        return write_map(text, field, FIELD_LOAD(struct any_list, place));
    case FIELD_TEXTS:
    case FIELD_LIST:
        return write_list(writer, field, FIELD_LOAD(struct any_list, place));
    case FIELD_GROUP:
        return write_struct(writer, field->message, place) ||
               (field->extra && FIELD_LOAD(bool, value + field->extra));
    case FIELD_MAP_SELECTOR:
    case FIELD_POINTER:
        return write_pointer(writer, field, value);
    default:
        return write_number(text, field, FIELD_LOAD(int64_t, place));
    }
}

static void write_members(struct writer *writer, const struct message *message, const char *value)
{
    EACH (field, message->fields) {
        if (field->type == FIELD_SKIPPED)
            continue;
        if (!*field->name) {
            write_members(writer, field->message, value + field->offset);
            continue;
        }
        size_t before = writer->text.length;
        begin(&writer->text, NULL);
        buffer_add_text(&writer->text, "\"");
        buffer_add_text(&writer->text, field->name);
        buffer_add_text(&writer->text, "\":");
        if (!write_value(writer, field, value))
            writer->text.length = before;
    }
}

static void write_header(const struct store *store, int64_t taken_ms, struct buffer *text)
{
    buffer_printf(text, "{\"apiVersion\":\"v1\",\"kind\":\"List\",\n\"respread\":{\"format\":%d,",
                  SNAPSHOT_FORMAT);
    if (taken_ms)
        buffer_printf(text, "\"taken\":\"%s\",", clock_time(taken_ms).text);
    if (store_release(store)) {
        buffer_add_text(text, "\"kubernetes\":");
        buffer_add_json(text, store_release(store));
        buffer_add_text(text, ",");
    }
    buffer_add_text(text, "\"kinds\":[");
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (store_knows(store, kind)) {
            begin(text, NULL);
            buffer_add_json(text, kind_info(kind)->name);
        }
    }
    buffer_add_text(text, "]},\n\"items\":[");
}

static bool flush(struct buffer *text, FILE *out)
{
    bool ok = fwrite(text->bytes, 1, text->length, out) == text->length;
    buffer_clear(text);
    return ok;
}

bool snapshot_write(const struct store *store, int64_t taken_ms, FILE *out, struct error *error)
{
    struct writer writer = {0};
    const char *separator = "";
    bool ok = true;
    write_header(store, taken_ms, &writer.text);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        struct objects objects = store_list(store, kind);
        for (size_t i = 0; ok && i < objects.count; i++, separator = ",") {
            buffer_printf(&writer.text, "%s\n{\"apiVersion\":\"%s\",\"kind\":\"%s\"", separator,
                          kind_info(kind)->api_version, kind_info(kind)->name);
            write_members(&writer, fields_of(kind), objects.items[i]);
            buffer_add_text(&writer.text, "}");
            ok = flush(&writer.text, out);
        }
    }
    buffer_add_text(&writer.text, "\n]}\n");
    ok = ok && flush(&writer.text, out) && fflush(out) == 0;
    if (!ok)
        error_format(error, ERROR_SYSTEM, "write the snapshot: %s", strerror(errno));
    buffer_free(&writer.text);
    return ok;
}
