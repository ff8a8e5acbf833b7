/* Objects back to Kubernetes' JSON, by the field tables. They are written one a line, so that no
 * tree of the whole cluster is ever built. */
#include "respread/snapshot.h"

#include <errno.h>

#include "respread/clock.h"
#include "respread/fields.h"
#include "respread/json_value.h"

/* `hoisted` is a text that the model keeps beside a part, and Kubernetes within it. */
static void add_members(json_t *object, const struct message *message, const char *value,
                        const char *hoisted);

static json_t *quantity_value(int64_t milli)
{
    struct buffer text = {0};
    quantity_format(milli, &text);
    json_t *json = json_string(text.bytes);
    buffer_free(&text);
    return json;
}

static json_t *struct_value(const struct message *message, const char *value, const char *hoisted)
{
    json_t *object = json_object();
    add_members(object, message, value, hoisted);
    return object;
}

/* Like all that follow, returns NULL for a value that says no more than its absence would. */
static json_t *map_value(const struct field *field, struct any_list list)
{
    const struct amount *amounts = list.items;
    const struct label *labels = list.items;
    json_t *object = list.count ? json_object() : NULL;
    for (size_t i = 0; i < list.count; i++) {
        if (field->type == FIELD_AMOUNTS)
            json_object_set_new(object, amounts[i].name, quantity_value(amounts[i].milli));
        else
            json_object_set_new(object, labels[i].key, json_value_text(labels[i].value));
    }
    return object;
}

static json_t *list_value(const struct field *field, struct any_list list)
{
    const char *const *texts = list.items;
    json_t *array = list.count ? json_array() : NULL;
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(
            array, field->type == FIELD_TEXTS
                       ? json_value_text(texts[i])
                       : struct_value(field->message,
                                      (const char *)list.items + i * field->message->size, NULL));
    return array;
}

static json_t *text_value(enum field_type type, const char *text)
{
    int64_t number;
    if (type == FIELD_OPTIONAL_TEXT ? !text : text_empty(text))
        return NULL;
    return (type == FIELD_INT_OR_TEXT || type == FIELD_PORT) && text_to_int(text, &number)
               ? json_integer(number)
               : json_value_text(text);
}

static json_t *number_value(const struct field *field, int64_t number)
{
    if (number == field->absent)
        return NULL;
    if (field->type == FIELD_TIME)
        return json_string(clock_time(number).text);
    return field->type == FIELD_QUANTITY ? quantity_value(number) : json_integer(number);
}

static json_t *pointer_value(const struct field *field, const char *value)
{
    const void *nested = FIELD_LOAD(const void *, value + field->offset);
    if (!nested)
        return NULL;
    if (field->type == FIELD_MAP_SELECTOR)
        return map_value(field, FIELD_LOAD(struct any_list, nested));
    return struct_value(field->message, nested,
                        field->extra ? FIELD_LOAD(const char *, value + field->extra) : NULL);
}

static json_t *group_value(const struct field *field, const char *value, const char *hoisted)
{
    json_t *object = struct_value(field->message, value + field->offset, hoisted);
    if (json_object_size(object) || (field->extra && FIELD_LOAD(bool, value + field->extra)))
        return object;
    json_decref(object);
    return NULL;
}

static json_t *field_value(const struct field *field, const char *value, const char *hoisted)
{
    const char *place = value + field->offset;
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT:
    case FIELD_INT_OR_TEXT:
    case FIELD_PORT:
        return text_value(field->type, FIELD_LOAD(const char *, place));
    case FIELD_HOISTED_TEXT:
        return text_value(field->type, hoisted);
    case FIELD_CHOICE:
        return text_value(field->type, field->choices->names.items[FIELD_LOAD(int, place)]);
    case FIELD_BOOL:
        return FIELD_LOAD(bool, place) ? json_true() : NULL;
    case FIELD_LABELS:
    case FIELD_ANNOTATIONS:
    case FIELD_POLICY_DATA:
    case FIELD_AMOUNTS:
        return map_value(field, FIELD_LOAD(struct any_list, place));
    case FIELD_TEXTS:
    case FIELD_LIST:
        return list_value(field, FIELD_LOAD(struct any_list, place));
    case FIELD_GROUP:
        return group_value(field, value, hoisted);
    case FIELD_MAP_SELECTOR:
    case FIELD_POINTER:
        return pointer_value(field, value);
    default:
        return number_value(field, FIELD_LOAD(int64_t, place));
    }
}

static void add_members(json_t *object, const struct message *message, const char *value,
                        const char *hoisted)
{
    EACH (field, message->fields) {
        if (field->type == FIELD_SKIPPED || field->is_private)
            continue;
        json_t *member = *field->name ? field_value(field, value, hoisted) : NULL;
        if (member)
            json_object_set_new(object, field->name, member);
        else if (!*field->name)
            add_members(object, field->message, value + field->offset, hoisted);
    }
}

static json_t *header_value(const struct store *store, int64_t taken_ms)
{
    json_t *kinds = json_array();
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (store_knows(store, kind))
            json_array_append_new(kinds, json_string(kind_info(kind)->name));
    const struct clock_text taken = clock_time(taken_ms);
    return json_pack("{si ss* ss* so}", "format", SNAPSHOT_FORMAT, "taken",
                     taken_ms ? taken.text : NULL, "kubernetes", store_release(store), "kinds",
                     kinds);
}

/* Releases `json`. */
static bool write_after(const char *before, json_t *json, FILE *out)
{
    bool ok = fputs(before, out) >= 0 && json_dumpf(json, out, JSON_COMPACT) == 0;
    json_decref(json);
    return ok;
}

bool snapshot_write(const struct store *store, int64_t taken_ms, FILE *out, struct error *error)
{
    const char *separator = "\n";
    bool ok = write_after("{\"apiVersion\":\"v1\",\"kind\":\"List\",\n\"respread\":",
                          header_value(store, taken_ms), out) &&
              fputs(",\n\"items\":[", out) >= 0;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        struct objects objects = store_list(store, kind);
        for (size_t i = 0; ok && i < objects.count; i++, separator = ",\n") {
            json_t *object = json_pack("{ss ss}", "apiVersion", kind_info(kind)->api_version,
                                       "kind", kind_info(kind)->name);
            add_members(object, fields_of(kind), objects.items[i], NULL);
            ok = write_after(separator, object, out);
        }
    }
    if (ok && fputs("\n]}\n", out) >= 0 && fflush(out) == 0)
        return true;
    return error_set(error, ERROR_SYSTEM, "write the snapshot: %s", strerror(errno));
}
