#include "decode_builder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "respread/clock.h"
#include "respread/document.h"

enum {
    MAX_ELEMENTS = 200000
};
#define LAST_SECOND INT64_C(253402300799) /* of the year 9999 */

/* A label or an amount. */
struct pair {
    const char *key;
    union {
        const char *value;
        int64_t milli;
    };
};
_Static_assert(sizeof(struct pair) == sizeof(struct amount), "an amount is a pair");
_Static_assert(sizeof(struct pair) == sizeof(struct label), "a label is a pair");
_Static_assert(sizeof(enum kind) == sizeof(int), "enums are stored as ints");

struct numbered_pair {
    struct pair pair;
    size_t number;
};

void builder_init(struct builder *builder, struct pool *pool)
{
    *builder = (struct builder){.pool = pool, .empty = pool_text(pool, "")};
    builder->hoisted = builder->empty;
}

void builder_free(struct builder *builder)
{
    buffer_free(&builder->stack);
}

const char *builder_text(struct builder *builder, const char *bytes, size_t length)
{
    return length ? pool_intern(builder->pool, bytes, strnlen(bytes, length)) : builder->empty;
}

bool builder_keeps_key(const struct field *field, const char *key, size_t length)
{
    if (field->type == FIELD_POLICY_DATA)
        return length == strlen(TENANT_POLICY_KEY) && memcmp(key, TENANT_POLICY_KEY, length) == 0;
    return field->type != FIELD_ANNOTATIONS || fields_keep_annotation(key, length);
}

/* Of a policy that is too large, enough is kept to show that. */
const char *builder_entry_text(struct builder *builder, const struct field *field,
                               const char *bytes, size_t length)
{
    if (field->type != FIELD_POLICY_DATA)
        return builder_text(builder, bytes, length);
    struct arena scratch = {0};
    length = MIN(length, TENANT_POLICY_MAX_BYTES + 1);
    const char *text = builder_text(builder, doc_text_new(&scratch, bytes, length), length);
    arena_free(&scratch);
    return text;
}

const char *builder_digits(struct builder *builder, int32_t number)
{
    char digits[16];
    (void)snprintf(digits, sizeof digits, "%" PRId32, number);
    return pool_text(builder->pool, digits);
}

static void fill_absent(const char *empty, const struct message *message, char *value)
{
    if (message->others)
        fill_absent(empty, message->others, value);
    EACH (field, message->fields) {
        if (field->type == FIELD_SKIPPED)
            continue;
        if (field->type == FIELD_TEXT || field->type == FIELD_INT_OR_TEXT ||
            field->type == FIELD_PORT)
            FIELD_STORE(const char *, value + field->offset, empty);
        else if (field->type == FIELD_GROUP)
            fill_absent(empty, field->message, value + field->offset);
        else if (field->type == FIELD_POINTER && field->extra)
            FIELD_STORE(const char *, value + field->extra, empty);
        else if (field->absent)
            FIELD_STORE(int64_t, value + field->offset, field->absent);
    }
}

void builder_blank(struct builder *builder, const struct message *message, union any_struct *value)
{
    memset(value, 0, message->size);
    if (message->kind)
        value->meta.kind = message->kind;
    fill_absent(builder->empty, message, (char *)value);
}

void builder_point(struct builder *builder, const struct field *field, char *value,
                   const union any_struct *nested)
{
    FIELD_STORE(const void *, value + field->offset,
                pool_intern(builder->pool, nested, field->message->size));
    if (field->extra) {
        FIELD_STORE(const char *, value + field->extra, builder->hoisted);
        builder->hoisted = builder->empty;
    }
}

bool builder_number(struct builder *builder, const struct field *field, char *value, int64_t number)
{
    int64_t lowest = field->type == FIELD_COUNT ? 0 : INT32_MIN;
    if (field->type != FIELD_INT64 && (number < lowest || number > INT32_MAX))
        return error_set(builder->error, ERROR_INPUT,
                         "%" PRId64 " is not between %" PRId64 " and %d", number, lowest,
                         INT32_MAX);
    FIELD_STORE(int64_t, value + field->offset, number);
    return true;
}

void builder_time(const struct field *field, char *value, int64_t seconds)
{
    FIELD_STORE(int64_t, value + field->offset, MIN(MAX(seconds, 0), LAST_SECOND) * SECOND_MS);
}

int builder_choice(const struct choices *choices, const char *name, size_t length)
{
    EACH (each, choices->names)
        if (!length || (strlen(*each) == length && memcmp(*each, name, length) == 0))
            return (int)(each - choices->names.items);
    return -1;
}

bool builder_push(struct builder *builder, const void *element, size_t size)
{
    if (++builder->elements > MAX_ELEMENTS)
        return error_set(builder->error, ERROR_INPUT,
                         "more list and map entries than the limit of %d in one object",
                         MAX_ELEMENTS);
    buffer_add(&builder->stack, element, size);
    return true;
}

bool builder_push_struct(struct builder *builder, const struct message *message,
                         const union any_struct *element)
{
    return (message->keep && !message->keep(element)) ||
           builder_push(builder, element, message->size);
}

static int compare_numbered(const void *a, const void *b)
{
    const struct numbered_pair *left = a, *right = b;
    int order = text_compare(left->pair.key, right->pair.key);
    return order ? order : (left->number > right->number) - (left->number < right->number);
}

/* Sorts by key, keeps the last pair of each key, and returns how many are left. */
static size_t sort_pairs(struct pair *pairs, size_t count)
{
    size_t in_order = 1;
    while (in_order < count && strcmp(pairs[in_order - 1].key, pairs[in_order].key) < 0)
        in_order++;
    if (in_order >= count)
        return count;

    struct numbered_pair *sorted = memory_alloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct numbered_pair){pairs[i], i};
    vec_sort(sorted, count, sizeof *sorted, compare_numbered);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || sorted[i].pair.key != sorted[i + 1].pair.key)
            pairs[kept++] = sorted[i].pair;
    free(sorted);
    return kept;
}

void builder_end_list(struct builder *builder, const struct field *field, char *value, size_t from)
{
    if (builder->stack.length == from)
        return;
    bool is_map = field->type != FIELD_LIST && field->type != FIELD_TEXTS;
    size_t size = is_map                       ? sizeof(struct pair)
                  : field->type == FIELD_TEXTS ? sizeof(const char *)
                                               : field->message->size;
    void *elements = builder->stack.bytes + from;
    size_t count = (builder->stack.length - from) / size;
    if (is_map)
        count = sort_pairs(elements, count);
    struct any_list list = {pool_array(builder->pool, elements, count, size), count};
    builder->stack.length = from;

    if (field->type == FIELD_MAP_SELECTOR) {
        union any_struct selector = {.selector = {.match_labels = {list.items, list.count}}};
        builder_point(builder, field, value, &selector);
    } else {
        FIELD_STORE(struct any_list, value + field->offset, list);
    }
}

void builder_begin_object(struct builder *builder, enum kind kind, union any_struct *object,
                          struct error *error)
{
    builder->error = error;
    builder->elements = builder->stack.length = 0;
    builder_blank(builder, fields_of(kind), object);
}

const void *builder_end_object(struct builder *builder, union any_struct *object)
{
    const struct message *message = fields_of(object->meta.kind);
    if (object->meta.kind == KIND_POD && !object->pod.spec) {
        const struct field *field = &message->fields.items[FIELD_NUMBER_SPEC];
        union any_struct spec;
        builder_blank(builder, field->message, &spec);
        builder_point(builder, field, (char *)object, &spec);
    }
    return pool_intern(builder->pool, object, message->size);
}
