/* The fields that respread reads, as data. One table per Kubernetes message says, for each field,
 * its JSON name, its protobuf number, its type, and the member of a struct that it goes to. The
 * protobuf reader, the reader of JSON and YAML, the snapshot writer and the store's collector all
 * walk these tables, so reading one more field takes one member and one row. */
#ifndef RESPREAD_FIELDS_H
#define RESPREAD_FIELDS_H

#include "respread/objects.h"

/* The numbers that objects have in common. */
enum {
    FIELD_NUMBER_METADATA = 1,
    FIELD_NUMBER_SPEC = 2
};

enum field_type {
    FIELD_SKIPPED,       /* a number that has no row */
    FIELD_TEXT,          /* const char * */
    FIELD_OPTIONAL_TEXT, /* the same, but NULL when absent */
    FIELD_INT_OR_TEXT,   /* the same, from an IntOrString */
    FIELD_PORT,          /* the same, where any name may stand for the number */
    FIELD_HOISTED_TEXT,  /* the same, kept outside its struct: see `extra` */
    FIELD_BOOL,
    FIELD_CHOICE,       /* an enum */
    FIELD_COUNT,        /* int64_t, from an int32 that cannot be negative */
    FIELD_INT32,        /* int64_t */
    FIELD_INT64,        /* int64_t */
    FIELD_TIME,         /* int64_t */
    FIELD_QUANTITY,     /* int64_t */
    FIELD_TEXTS,        /* struct texts */
    FIELD_LABELS,       /* struct labels */
    FIELD_ANNOTATIONS,  /* the same, with only those that respread reads */
    FIELD_POLICY_DATA,  /* the same, as struct tenant_policy describes it */
    FIELD_MAP_SELECTOR, /* const struct selector *, from a plain map of labels */
    FIELD_AMOUNTS,      /* struct amounts */
    FIELD_GROUP,        /* a message whose members lie within this struct, from `offset` on */
    FIELD_POINTER,      /* a message in a struct of its own */
    FIELD_LIST,         /* a LIST of such structs */
};

/* The names of an enum's values, by value. */
struct choices {
    struct texts names;
    int other; /* stands for a name that a newer server sends; -1 if nothing safely can */
};

struct field {
    const char *name; /* "" for a group that JSON writes inline */
    enum field_type type;
    uint16_t offset;
    /* The offset of a second member, or 0. For a group, a bool that says it was present. For a
     * pointer, the place of the hoisted text within it. */
    uint16_t extra;
    bool is_private; /* free text, which is read but never written to a snapshot */
    int64_t absent;  /* a number's value when the field is absent */
    const struct message *message;
    const struct choices *choices;
};

struct message {
    struct LIST(struct field) fields; /* indexed by protobuf number, all below 64 */
    size_t size;                      /* of its struct; 0 for a group */
    enum kind kind;                   /* if that begins with a struct meta */
    /* Members of the struct that this message never fills, since they are another message's. */
    const struct message *others;
    /* Whether an element of a list is worth keeping. NULL keeps all. */
    bool (*keep)(const void *value);
};

/* Room for the struct of any message. */
union any_struct {
    struct meta meta;
    struct selector selector;
    struct node node;
    struct pod pod;
    struct pod_spec pod_spec;
    struct owner owner;
    struct volume volume;
    struct claim claim;
    struct budget budget;
    struct quota quota;
};

/* How every LIST is laid out. */
struct any_list {
    const void *items;
    size_t count;
};

NEVER_NULL const struct message *fields_of(enum kind kind);
bool fields_keep_annotation(const char *key, size_t length);
/* Marks an interned struct, and everything it points to, to survive the pool's next sweep. */
void fields_mark(const struct message *message, const void *value);

/* Members are copied in and out, which is sound whatever their declared type. */
#define FIELD_LOAD(type, place) (*(type *)memcpy(&(type){0}, place, sizeof(type)))
#define FIELD_STORE(type, place, value) ((void)memcpy(place, (type[]){value}, sizeof(type)))

#endif
