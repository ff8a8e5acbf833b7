/* What the protobuf reader and the document reader share: building one object from its leaves up.
 * Every struct starts zeroed and holds only interned pointers, so equal parts intern alike. */
#ifndef KUBE_DECODE_BUILDER_H
#define KUBE_DECODE_BUILDER_H

#include "respread/decode.h"
#include "respread/fields.h"

struct builder {
    struct pool *pool;
    struct error *error;
    const char *empty;   /* the pool's "" */
    const char *hoisted; /* the last FIELD_HOISTED_TEXT */
    struct buffer stack; /* the elements of the lists being read, innermost last */
    size_t elements;     /* in the object so far */
};

void builder_init(struct builder *builder, struct pool *pool);
void builder_free(struct builder *builder);

/* Text ends at its first NUL. */
NEVER_NULL const char *builder_text(struct builder *builder, const char *bytes, size_t length);
/* Whether a map's entry of that key is read, and its value if that is a text. */
bool builder_keeps_key(const struct field *field, const char *key, size_t length);
NEVER_NULL const char *builder_entry_text(struct builder *builder, const struct field *field,
                                          const char *bytes, size_t length);
NEVER_NULL const char *builder_digits(struct builder *builder, int32_t number);
/* Sets every member to what stands for absent. */
void builder_blank(struct builder *builder, const struct message *message, union any_struct *value);
/* Interns `nested` as the target of a pointer field of `value`. */
void builder_point(struct builder *builder, const struct field *field, char *value,
                   const union any_struct *nested);
MUST_CHECK bool builder_number(struct builder *builder, const struct field *field, char *value,
                               int64_t number);
/* Times are kept to the second, as the API keeps them. */
void builder_time(const struct field *field, char *value, int64_t seconds);
/* The value of an enum, or -1. An empty name is the absent value, 0. */
int builder_choice(const struct choices *choices, const char *name, size_t length);

/* A list, or a map, is read by noting the stack's length, pushing each element and ending it. */
MUST_CHECK bool builder_push(struct builder *builder, const void *element, size_t size);
MUST_CHECK bool builder_push_struct(struct builder *builder, const struct message *message,
                                    const union any_struct *element);
void builder_end_list(struct builder *builder, const struct field *field, char *value, size_t from);

void builder_begin_object(struct builder *builder, enum kind kind, union any_struct *object,
                          struct error *error);
NEVER_NULL const void *builder_end_object(struct builder *builder, union any_struct *object);

#endif
