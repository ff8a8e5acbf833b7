/* Protobuf's wire format: a message is a run of numbered records. */
#ifndef KUBE_DECODE_WIRE_H
#define KUBE_DECODE_WIRE_H

#include "respread/text.h"

/* Begins every protobuf body of the API. */
#define WIRE_MAGIC "k8s\0"
#define WIRE_MAGIC_LENGTH (sizeof WIRE_MAGIC - 1)

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5
};

enum {
    WIRE_MAX_HEAD = 20 /* a tag and a length */
};

/* Bytes still to be read. */
struct wire {
    const char *at;
    size_t length;
};

struct record {
    uint64_t number;
    enum wire_type type;
    uint64_t value;    /* of a varint */
    struct wire bytes; /* of any other type */
};

static inline void wire_skip(struct wire *wire, size_t length)
{
    wire->at += length;
    wire->length -= length;
}

static inline bool wire_varint(struct wire *wire, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && wire->length; shift += 7) {
        unsigned char byte = (unsigned char)*wire->at;
        wire_skip(wire, 1);
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* Reads a record up to where its bytes begin. They need not all be there. */
static inline bool wire_head(struct wire *wire, struct record *record)
{
    uint64_t tag;
    if (!wire_varint(wire, &tag))
        return false;
    record->number = tag >> 3;
    record->type = (enum wire_type)(tag & 7);
    record->value = record->type == WIRE_FIXED64 ? 8 : 4;
    if (record->type == WIRE_BYTES || record->type == WIRE_VARINT) {
        if (!wire_varint(wire, &record->value))
            return false;
    } else if (record->type != WIRE_FIXED64 && record->type != WIRE_FIXED32) {
        return false;
    }
    record->bytes = (struct wire){wire->at, record->type == WIRE_VARINT ? 0 : record->value};
    return true;
}

/* False at the end, and at a malformed record. */
static inline bool wire_next(struct wire *wire, struct record *record)
{
    if (!wire_head(wire, record) || record->bytes.length > wire->length)
        return false;
    wire_skip(wire, record->bytes.length);
    return true;
}

/* The first record with this number; empty and 0 if there is none. */
static inline struct record wire_find(struct wire wire, uint64_t number)
{
    struct record record;
    while (wire_next(&wire, &record))
        if (record.number == number)
            return record;
    return (struct record){.bytes = {"", 0}};
}

static inline struct wire wire_get(struct wire wire, uint64_t number)
{
    return wire_find(wire, number).bytes;
}

static inline bool wire_has_magic(struct wire wire)
{
    return wire.length >= WIRE_MAGIC_LENGTH && memcmp(wire.at, WIRE_MAGIC, WIRE_MAGIC_LENGTH) == 0;
}

#endif
