/* A file as UTF-8 text, a piece at a time, whatever encoding it was saved in. */
#ifndef DOCUMENT_SOURCE_H
#define DOCUMENT_SOURCE_H

#include "respread/json_reader.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum source_encoding {
    SOURCE_UNDECIDED,
    SOURCE_UTF8,
    SOURCE_UTF16_LITTLE,
    SOURCE_UTF16_BIG
};

/* Ready once `name` and either `file` or `memory` are set. */
struct source {
    const char *name;
    FILE *file;
    struct LIST(char) memory;
    size_t most_repeated; /* values, by aliases; 0 for the usual limit */

    enum source_encoding encoding;
    uint16_t high_surrogate; /* the first half of a pair that the next piece completes */
    uint64_t read_bytes;
    bool ended;
    struct buffer text;
    size_t taken; /* how much of `text` the reader is done with */
};

/* Reads on until `wanted` bytes are waiting or the file ends. */
MUST_CHECK bool source_fill(struct source *source, size_t wanted, struct error *error);
void source_free(struct source *source);

/* What is waiting, followed by a NUL. */
static inline const char *source_text(const struct source *source)
{
    return buffer_text(&source->text) + source->taken;
}

static inline size_t source_length(const struct source *source)
{
    return source->text.length - source->taken;
}

#endif
