/* JSON and YAML to objects, by the field tables. People write these too, so any scalar passes for
 * text and a quoted number for a number, while whatever has no clear meaning is an error. */
#include <ctype.h>
#include <strings.h>

#include "decode_builder.h"
#include "respread/clock.h"

struct reader {
    struct builder builder;
    const struct doc *culprit;
    struct buffer path; /* to the culprit, put together on the way out */
};

static bool read_message(struct reader *reader, const struct message *message,
                         const struct doc *doc, char *value);

static bool expected(struct reader *reader, const struct doc *doc, const char *what)
{
    static const char *const found[] = {
        [DOC_NULL] = "nothing", [DOC_LIST] = "a list", [DOC_MAP] = "a map"};
    reader->culprit = doc;
    if (doc->type == DOC_SCALAR)
        return error_set(reader->builder.error, ERROR_INPUT, "expected %s, found \"%.60s\"", what,
                         doc->text);
    return error_set(reader->builder.error, ERROR_INPUT, "expected %s, found %s", what,
                     found[doc->type]);
}

/* Puts a key, or without one an index, in front of the path. */
static bool failed_in(struct reader *reader, const struct doc *doc, const char *key, size_t index)
{
    struct buffer path = {0};
    const char *rest = buffer_text(&reader->path);
    if (key)
        buffer_printf(&path, "%.100s", key);
    else
        buffer_printf(&path, "[%zu]", index);
    buffer_printf(&path, "%s%s", *rest && *rest != '[' ? "." : "", rest);
    buffer_free(&reader->path);
    reader->path = path;
    reader->culprit = reader->culprit ? reader->culprit : doc;
    return false;
}

static bool read_text(struct reader *reader, const struct doc *doc, void *place)
{
    if (doc->type == DOC_LIST || doc->type == DOC_MAP)
        return expected(reader, doc, "text");
    FIELD_STORE(const char *, place, builder_text(&reader->builder, doc->text, strlen(doc->text)));
    return true;
}

static bool read_quantity(struct reader *reader, const struct doc *doc, void *place)
{
    const char *text = doc->text + strspn(doc->text, " ");
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    int64_t milli = 0;
    if (doc->type != DOC_NULL && (!quantity_parse(text, length, &milli) || milli < 0))
        return expected(reader, doc, "a quantity such as 250m, 2 or 512Mi");
    FIELD_STORE(int64_t, place, milli);
    return true;
}

static bool read_int_or_text(struct reader *reader, const struct doc *doc, void *place)
{
    int64_t count;
    size_t digits = strspn(doc->text, "0123456789");
    if (digits > 0 && text_eq(doc->text + digits, "%"))
        return read_text(reader, doc, place);
    if (!doc_to_int(doc, &count) || count < 0 || count > INT32_MAX)
        return expected(reader, doc, "a count or a percentage");
    FIELD_STORE(const char *, place, builder_digits(&reader->builder, (int32_t)count));
    return true;
}

static bool read_choice(struct reader *reader, const struct choices *choices, const struct doc *doc,
                        void *place)
{
    int choice = builder_choice(choices, doc->text, strlen(doc->text));
    if (doc->type == DOC_SCALAR && choice >= 0) {
        FIELD_STORE(int, place, choice);
        return true;
    }
    struct buffer names = {0};
    EACH (name, choices->names) {
        bool last = name + 1 == choices->names.items + choices->names.count;
        buffer_printf(&names, "%s%s", !names.length ? "" : last ? " or " : ", ", *name);
    }
    (void)expected(reader, doc, buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool read_map_entry(struct reader *reader, const struct field *field,
                           const struct doc_entry *entry)
{
    size_t length = strlen(entry->key->text);
    if (!builder_keeps_key(field, entry->key->text, length))
        return true;
    const char *key = builder_text(&reader->builder, entry->key->text, length);
    if (field->type == FIELD_AMOUNTS) {
        struct amount amount = {.name = key};
        return read_quantity(reader, entry->value, &amount.milli) &&
               builder_push(&reader->builder, &amount, sizeof amount);
    }
    const struct doc *value = entry->value;
    if (value->type == DOC_LIST || value->type == DOC_MAP)
        return expected(reader, value, "text");
    struct label label = {
        key, builder_entry_text(&reader->builder, field, value->text, strlen(value->text))};
    return builder_push(&reader->builder, &label, sizeof label);
}

static bool read_element(struct reader *reader, const struct field *field, const struct doc *doc)
{
    if (field->type == FIELD_TEXTS) {
        const char *text = NULL;
        return read_text(reader, doc, &text) && builder_push(&reader->builder, &text, sizeof text);
    }
    union any_struct element;
    builder_blank(&reader->builder, field->message, &element);
    return read_message(reader, field->message, doc, (char *)&element) &&
           builder_push_struct(&reader->builder, field->message, &element);
}

static bool read_entries(struct reader *reader, const struct field *field, const struct doc *doc,
                         char *value)
{
    bool is_list = field->type == FIELD_LIST || field->type == FIELD_TEXTS;
    if (doc->type != (is_list ? DOC_LIST : DOC_MAP))
        return expected(reader, doc, is_list ? "a list" : "a map");
    size_t from = reader->builder.stack.length;
    EACH (entry, doc->entries) {
        if (is_list ? !read_element(reader, field, entry->value)
                    : !read_map_entry(reader, field, entry))
            return failed_in(reader, entry->value, is_list ? NULL : entry->key->text,
                             (size_t)(entry - doc->entries.items));
    }
    builder_end_list(&reader->builder, field, value, from);
    return true;
}

static bool read_pointer(struct reader *reader, const struct field *field, const struct doc *doc,
                         char *value)
{
    union any_struct nested;
    builder_blank(&reader->builder, field->message, &nested);
    if (!read_message(reader, field->message, doc, (char *)&nested))
        return false;
    builder_point(&reader->builder, field, value, &nested);
    return true;
}

static bool read_field(struct reader *reader, const struct field *field, const struct doc *doc,
                       char *value)
{
    char *place = value + field->offset;
    int64_t number;
    bool truth;
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT:
        return read_text(reader, doc, place);
    case FIELD_INT_OR_TEXT:
        return read_int_or_text(reader, doc, place);
    case FIELD_PORT:
        return doc_to_int(doc, &number) ? read_int_or_text(reader, doc, place)
                                        : read_text(reader, doc, place);
    case FIELD_HOISTED_TEXT:
        return read_text(reader, doc, &reader->builder.hoisted);
    case FIELD_BOOL:
        if (!doc_to_bool(doc, &truth))
            return expected(reader, doc, "true or false");
        FIELD_STORE(bool, place, truth);
        return true;
    case FIELD_CHOICE:
        return read_choice(reader, field->choices, doc, place);
    case FIELD_COUNT:
    case FIELD_INT32:
    case FIELD_INT64:
        return doc_to_int(doc, &number) ? builder_number(&reader->builder, field, value, number)
                                        : expected(reader, doc, "a whole number");
    case FIELD_TIME:
        if (!clock_parse_time(doc->text, &number))
            return expected(reader, doc, "a time such as 2025-01-31T12:00:00Z");
        builder_time(field, value, number / SECOND_MS);
        return true;
    case FIELD_QUANTITY:
        return read_quantity(reader, doc, place);
    case FIELD_GROUP:
        if (field->extra)
            FIELD_STORE(bool, value + field->extra, true);
        return read_message(reader, field->message, doc, place);
    case FIELD_POINTER:
        return read_pointer(reader, field, doc, value);
    default:
        return read_entries(reader, field, doc, value);
    }
}

/* Unknown keys are skipped, since most of an object is not read. One that differs from a field
 * only in letter case is a slip, though, and skipping it would change the answer in silence. */
static bool check_spelling(struct reader *reader, const struct doc *map, const char *name)
{
    EACH (entry, map->entries) {
        const char *key = entry->key->text;
        if (tolower((unsigned char)*key) == *name && strcasecmp(key, name) == 0 &&
            !text_eq(key, name)) {
            reader->culprit = entry->key;
            return error_set(reader->builder.error, ERROR_INPUT, "write %s, not %s", name, key);
        }
    }
    return true;
}

static bool read_message(struct reader *reader, const struct message *message,
                         const struct doc *doc, char *value)
{
    if (doc->type != DOC_MAP)
        return expected(reader, doc, "a map");
    EACH (field, message->fields) {
        if (field->type == FIELD_SKIPPED)
            continue;
        const struct doc *member = *field->name ? doc_get(doc, field->name) : doc;
        if (!member && !check_spelling(reader, doc, field->name))
            return false;
        if (member && !read_field(reader, field, member, value))
            return *field->name ? failed_in(reader, member, field->name, 0) : false;
    }
    return true;
}

/* Fills in what the API server would, for an object that never passed through one. */
static bool complete(struct builder *builder, const struct doc *doc, const char *namespace,
                     union any_struct *object)
{
    struct meta *meta = &object->meta;
    if (!kind_info(meta->kind)->namespaced)
        meta->namespace = builder->empty;
    else if (!*meta->namespace)
        meta->namespace = pool_text(builder->pool, namespace);
    if (!*meta->name)
        meta->name =
            pool_text(builder->pool, doc_get_text(doc_get(doc, "metadata"), "generateName"));
    if (meta->kind == KIND_REPLICATION_CONTROLLER && !object->owner.selector &&
        object->owner.template_labels.count) {
        struct selector selector = {.match_labels = object->owner.template_labels};
        object->owner.selector = pool_intern(builder->pool, &selector, sizeof selector);
    }
    return *meta->name || error_set(builder->error, ERROR_INPUT, "metadata.name is missing");
}

bool decode_document(struct pool *pool, enum kind kind, const struct doc *doc,
                     const char *namespace, const void **object, const struct doc **culprit,
                     struct error *error)
{
    struct reader reader = {0};
    union any_struct value;
    builder_init(&reader.builder, pool);
    builder_begin_object(&reader.builder, kind, &value, error);
    bool ok = read_message(&reader, fields_of(kind), doc, (char *)&value) &&
              complete(&reader.builder, doc, namespace, &value);
    if (ok) {
        *object = builder_end_object(&reader.builder, &value);
    } else {
        const char *name = doc_get_text(doc_get(doc, "metadata"), "name");
        if (reader.path.length)
            error_prefix(error, "%s", buffer_text(&reader.path));
        error_prefix(error, "%s%s%.253s", kind_info(kind)->name, *name ? " " : "", name);
        *culprit = reader.culprit ? reader.culprit : doc;
    }
    builder_free(&reader.builder);
    buffer_free(&reader.path);
    return ok;
}
