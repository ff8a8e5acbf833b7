/* Reads a configuration document into structs, by tables of keys, noting every problem on the way.
 * A value that is wrong is reported and leaves its field as it was. */
#ifndef RESPREAD_POLICY_READER_H
#define RESPREAD_POLICY_READER_H

#include "respread/document.h"
#include "respread/policy.h"

/* The most that a policy or a scheduler configuration may hold: bytes, and entries of one list. */
#define READER_MOST_BYTES ((size_t)1 << 20)
#define READER_MOST_ENTRIES 10000
/* After this many problems the file is refused, and the rest of it is not read. */
#define READER_MOST_REPORTS 1000

struct key;

struct reader {
    struct arena *arena; /* for what is read */
    struct problems *problems;
    const char *file;
    /* For a key that is in the wrong place: its row, and where it belongs. May be NULL. */
    const struct key *(*find_home)(const char *name, const char **home);
    size_t most_repeated; /* as for document_parse_within, or 0 */
    size_t most_entries;  /* 0 for READER_MOST_ENTRIES */

    struct arena documents;
    int line_offset; /* of a document that is a value in another */
    int column_offset;
    bool refuses_unknown_keys;
    size_t first_problem;
    size_t errors;
    size_t reports; /* warnings too */
};

/* A place in the document. */
struct value {
    struct reader *reader;
    const struct key *key;
    const char *name;      /* what messages call it */
    const struct doc *doc; /* NULL if it is missing or null */
    const struct doc *at;  /* what messages point at; NULL for the whole file */
};

typedef void value_reader(struct value value, void *field);

/* A table ends with a row that has no name. Keys are read in the table's order. */
struct key {
    const char *name;
    value_reader *read; /* NULL accepts anything and keeps nothing */
    size_t field;       /* an offset into the struct that the table fills */
    const struct key *keys;
    const char *const *choices; /* ends in NULL */
    int64_t least;
    int64_t most;
    value_reader *read_item; /* a list's items are read with the list's own row */
    size_t item_size;
    bool required;
    bool restrains; /* to overlook it would evict more, so a near miss is an error */
};

#define RANGE(from, to) .least = (from), .most = (to)
#define ITEMS(type, reader) .item_size = sizeof(type), .read_item = (reader)
#define TEXTS ITEMS(const char *, read_text)
// clang-format off
/* Rows for the two keys that any Kubernetes object may have. */
#define TYPE_KEYS {.name = "apiVersion"}, {.name = "kind"}
// clang-format on

/* Parses `bytes` and finds the document of this kind, inside a ConfigMap if need be. Its `doc` is
 * NULL after an error. Fill in the reader's first four fields, and always finish it. */
struct value reader_open(struct reader *reader, const char *bytes, size_t length, const char *kind);
/* Sorts the file's problems. False if any is an error. */
bool reader_finish(struct reader *reader);
/* Reads a file into `out`; on failure, notes the problem. */
MUST_CHECK bool reader_load(const char *path, struct buffer *out, struct problems *problems);

/* Copies the problem's strings. */
void problems_add(struct problems *problems, struct file_problem problem);
void problems_sort_from(struct problems *problems, size_t first);

/* `fix` is as in struct file_problem. */
void value_report(struct value value, enum severity severity, const char *message, const char *fix);
void value_error(struct value value, const char *format, ...) PRINTF_LIKE(2, 3);
void value_warning(struct value value, const char *format, ...) PRINTF_LIKE(2, 3);
/* An error: "NAME must be `wanted`, not ...". */
void value_refuse(struct value value, const char *wanted);
/* "; did you mean X?" if a choice is near, else "; write one of A, B or C". */
const char *value_hint(struct value value, const char *typed, const char *const *choices);

/* A key of a map, in any letter case. If it is missing, `at` is the map's. */
struct value value_get(struct value map, const char *name);
size_t value_count(struct value list);
struct value value_item(struct value list, size_t index);
/* A scalar's text, or "". */
const char *value_text(struct value value);
/* Whether it is a list or a map, as `type` says, and of a sane size. Reports it if not. */
bool value_is(struct value value, enum doc_type type);
/* The place of its text among `choices`; or -1, which is reported. */
int value_choice(struct value value, const char *const *choices);
MUST_CHECK bool value_number(struct value value, double *number);

const struct key *keys_find(const struct key *keys, const char *name);
void read_keys(struct value map, const struct key *keys, void *target);
/* As read_keys, but here and below an unknown key is an error. */
void read_known_keys(struct value map, const struct key *keys, void *target);

value_reader read_map;      /* by the row's `keys` */
value_reader read_list;     /* a LIST, by the row's ITEMS */
value_reader read_bool;     /* bool */
value_reader read_int;      /* int64_t, within the row's RANGE */
value_reader read_text;     /* const char *, among the row's `choices` if it has any */
value_reader read_enum;     /* an enum, by place among the row's `choices` */
value_reader read_duration; /* int64_t milliseconds, at least the row's `least` */
value_reader read_share;    /* struct share */

/* Parts of Kubernetes' API that both kinds of file have. */
value_reader read_selector_text;  /* const struct selector *, from a string */
value_reader read_label_selector; /* the same, from matchLabels and matchExpressions */
value_reader read_node_term;      /* struct node_term */
/* A struct spread_constraint without a selector. */
value_reader read_spread_constraint;

#endif
