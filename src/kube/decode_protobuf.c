#include "decode_protobuf.h"

#include <stdio.h>

/* Field numbers of the small messages that stand for one value. */
enum {
    ENTRY_KEY = 1,
    ENTRY_VALUE = 2,
    QUANTITY_TEXT = 1,
    TIME_SECONDS = 1,
    EITHER_IS_TEXT = 1,
    EITHER_INT = 2,
    EITHER_TEXT = 3,
    SHOWN_BYTES = 60 /* of a bad value, in an error */
};

static bool read_message(struct builder *builder, const struct message *message, struct wire wire,
                         char *value);

static bool malformed(struct builder *builder)
{
    return error_set(builder->error, ERROR_SERVER, "malformed protobuf");
}

static bool unreadable(struct builder *builder, struct wire text, const char *as)
{
    return error_set(builder->error, ERROR_SERVER, "\"%.*s\" is not %s",
                     (int)MIN(text.length, SHOWN_BYTES), text.at, as);
}

static const char *text_of(struct builder *builder, struct wire text)
{
    return builder_text(builder, text.at, text.length);
}

static bool read_quantity(struct builder *builder, struct wire wire, int64_t *milli)
{
    struct wire text = wire_get(wire, QUANTITY_TEXT);
    return quantity_parse(text.at, text.length, milli) || unreadable(builder, text, "a quantity");
}

static const char *read_int_or_text(struct builder *builder, struct wire wire)
{
    if (wire_find(wire, EITHER_IS_TEXT).value)
        return text_of(builder, wire_get(wire, EITHER_TEXT));
    return builder_digits(builder, (int32_t)wire_find(wire, EITHER_INT).value);
}

static bool read_choice(struct builder *builder, const struct field *field, struct wire name,
                        char *value)
{
    int choice = builder_choice(field->choices, name.at, name.length);
    FIELD_STORE(int, value + field->offset, choice < 0 ? field->choices->other : choice);
    return choice >= 0 || field->choices->other >= 0 ||
           unreadable(builder, name, "a value that this version of respread knows");
}

static bool read_map_entry(struct builder *builder, const struct field *field, struct wire wire)
{
    struct wire key = {"", 0}, value = {"", 0};
    for (struct record record; wire.length;) {
        if (!wire_next(&wire, &record))
            return malformed(builder);
        if (record.number == ENTRY_KEY)
            key = record.bytes;
        else if (record.number == ENTRY_VALUE)
            value = record.bytes;
    }
    if (!builder_keeps_key(field, key.at, key.length))
        return true;
    if (field->type == FIELD_AMOUNTS) {
        struct amount amount = {.name = text_of(builder, key)};
        return read_quantity(builder, value, &amount.milli) &&
               builder_push(builder, &amount, sizeof amount);
    }
    struct label label = {text_of(builder, key),
                          builder_entry_text(builder, field, value.at, value.length)};
    return builder_push(builder, &label, sizeof label);
}

static bool read_element(struct builder *builder, const struct field *field, struct wire wire)
{
    if (field->type == FIELD_TEXTS) {
        const char *text = text_of(builder, wire);
        return builder_push(builder, &text, sizeof text);
    }
    if (field->type != FIELD_LIST)
        return read_map_entry(builder, field, wire);
    union any_struct element;
    builder_blank(builder, field->message, &element);
    return read_message(builder, field->message, wire, (char *)&element) &&
           builder_push_struct(builder, field->message, &element);
}

/* Reads `record` and every other with its number in the `rest` of the message. */
static bool read_repeated(struct builder *builder, const struct field *field, struct record record,
                          struct wire rest, char *value)
{
    size_t from = builder->stack.length;
    uint64_t number = record.number;
    do {
        if (record.number == number && !read_element(builder, field, record.bytes))
            return false;
    } while (wire_next(&rest, &record));
    builder_end_list(builder, field, value, from);
    return true;
}

static bool read_pointer(struct builder *builder, const struct field *field, struct wire wire,
                         char *value)
{
    union any_struct nested;
    builder_blank(builder, field->message, &nested);
    if (!read_message(builder, field->message, wire, (char *)&nested))
        return false;
    builder_point(builder, field, value, &nested);
    return true;
}

static bool read_single(struct builder *builder, const struct field *field,
                        const struct record *record, char *value)
{
    char *place = value + field->offset;
    int64_t milli;
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT:
        FIELD_STORE(const char *, place, text_of(builder, record->bytes));
        return true;
    case FIELD_INT_OR_TEXT:
    case FIELD_PORT:
        FIELD_STORE(const char *, place, read_int_or_text(builder, record->bytes));
        return true;
    case FIELD_HOISTED_TEXT:
        builder->hoisted = text_of(builder, record->bytes);
        return true;
    case FIELD_BOOL:
        FIELD_STORE(bool, place, record->value != 0);
        return true;
    case FIELD_CHOICE:
        return read_choice(builder, field, record->bytes, value);
    case FIELD_TIME:
        builder_time(field, value, (int64_t)wire_find(record->bytes, TIME_SECONDS).value);
        return true;
    case FIELD_QUANTITY:
        if (!read_quantity(builder, record->bytes, &milli))
            return false;
        FIELD_STORE(int64_t, place, milli);
        return true;
    case FIELD_GROUP:
        if (field->extra)
            FIELD_STORE(bool, value + field->extra, true);
        return read_message(builder, field->message, record->bytes, place);
    case FIELD_POINTER:
        return read_pointer(builder, field, record->bytes, value);
    default:
        return builder_number(builder, field, value, (int64_t)record->value);
    }
}

static bool read_message(struct builder *builder, const struct message *message, struct wire wire,
                         char *value)
{
    const unsigned varints =
        1U << FIELD_BOOL | 1U << FIELD_COUNT | 1U << FIELD_INT32 | 1U << FIELD_INT64;
    const unsigned repeated = 1U << FIELD_TEXTS | 1U << FIELD_LABELS | 1U << FIELD_ANNOTATIONS |
                              1U << FIELD_POLICY_DATA | 1U << FIELD_MAP_SELECTOR |
                              1U << FIELD_AMOUNTS | 1U << FIELD_LIST;
    uint64_t lists_read = 0; /* by number */
    for (struct record record; wire.length;) {
        if (!wire_next(&wire, &record))
            return malformed(builder);
        if (record.number >= message->fields.count)
            continue;
        const struct field *field = &message->fields.items[record.number];
        if (field->type == FIELD_SKIPPED)
            continue;

        bool ok = true;
        if (record.type != (varints >> field->type & 1 ? WIRE_VARINT : WIRE_BYTES)) {
            ok = malformed(builder);
        } else if (!(repeated >> field->type & 1)) {
            ok = read_single(builder, field, &record, value);
        } else if (!(lists_read >> record.number & 1)) {
            lists_read |= UINT64_C(1) << record.number;
            ok = read_repeated(builder, field, record, wire, value);
        }
        if (!ok)
            return *field->name ? error_wrap(builder->error, "%s", field->name) : false;
    }
    return true;
}

bool decode_protobuf(struct builder *builder, enum kind kind, struct wire wire, const void **object,
                     struct error *error)
{
    union any_struct value;
    builder_begin_object(builder, kind, &value, error);
    if (!read_message(builder, fields_of(kind), wire, (char *)&value)) {
        error_prefix(error, "%s %s%s%s", kind_info(kind)->name, value.meta.namespace,
                     *value.meta.namespace ? "/" : "", value.meta.name);
        return decode_blame_server(error);
    }
    if (!*value.meta.name)
        return error_set(error, ERROR_SERVER, "a %s has no name", kind_info(kind)->name);
    *object = builder_end_object(builder, &value);
    return true;
}

bool decode_expect_kind(struct wire name, enum kind kind, const char *suffix, struct error *error)
{
    char wanted[64];
    int length = snprintf(wanted, sizeof wanted, "%s%s", kind_info(kind)->name, suffix);
    if (name.length == (size_t)length && memcmp(name.at, wanted, name.length) == 0)
        return true;
    return error_set(error, ERROR_SERVER, "expected a %s, but the answer's kind is \"%.*s\"",
                     wanted, (int)MIN(name.length, SHOWN_BYTES), name.at);
}
