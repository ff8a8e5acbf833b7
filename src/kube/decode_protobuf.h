/* Protobuf messages to objects, by the field tables. */
#ifndef KUBE_DECODE_PROTOBUF_H
#define KUBE_DECODE_PROTOBUF_H

#include "decode_builder.h"
#include "decode_wire.h"

/* Field numbers of the messages that carry objects. */
enum {
    ENVELOPE_TYPE = 1, /* runtime.Unknown, which follows the magic number */
    ENVELOPE_RAW = 2,
    TYPE_KIND = 2,
    LIST_METADATA = 1,
    LIST_ITEM = 2,
    LIST_RESOURCE_VERSION = 2,
    LIST_CONTINUE = 3,
    OBJECT_RESOURCE_VERSION = 6,
};

MUST_CHECK bool decode_protobuf(struct builder *builder, enum kind kind, struct wire wire,
                                const void **object, struct error *error);
/* Fails unless the server's name for a kind is that of `kind`, followed by `suffix`. */
MUST_CHECK bool decode_expect_kind(struct wire name, enum kind kind, const char *suffix,
                                   struct error *error);

/* Whatever does not decode in an answer is the server's fault. */
static inline bool decode_blame_server(struct error *error)
{
    error->kind = ERROR_SERVER;
    return false;
}

#endif
