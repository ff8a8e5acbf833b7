#include "source.h"

#include <errno.h>
#include <glib.h>

enum {
    PIECE_BYTES = 32 * 1024, /* even, so that no UTF-16 unit is split */
    MAX_STREAM_GIB = 8
};

/* YAML's rule: without a byte order mark, UTF-16 shows in the zero half of its first character. */
static enum source_encoding detect(const unsigned char *at, size_t length)
{
    if (length >= 2 && ((at[0] == 0xff && at[1] == 0xfe) || (at[0] && !at[1])))
        return SOURCE_UTF16_LITTLE;
    if (length >= 2 && ((at[0] == 0xfe && at[1] == 0xff) || (!at[0] && at[1])))
        return SOURCE_UTF16_BIG;
    return SOURCE_UTF8;
}

static bool add_utf16(struct source *source, const unsigned char *bytes, size_t length)
{
    gunichar2 units[1 + PIECE_BYTES / 2] = {source->high_surrogate};
    size_t high = source->encoding == SOURCE_UTF16_LITTLE;
    glong count = source->high_surrogate != 0, used = 0, made = 0;
    for (size_t i = 0; i + 1 < length; i += 2)
        units[count++] = (gunichar2)(bytes[i + high] << 8 | bytes[i + 1 - high]);

    /* GLib stops short of a NUL, and of half a pair at the end. */
    g_autofree char *text = g_utf16_to_utf8(units, count, &used, &made, NULL);
    if (!text || length % 2)
        return false;
    buffer_add(&source->text, text, (size_t)made);
    source->high_surrogate = used + 1 == count && !source->ended ? units[used] : 0;
    return used == count || source->high_surrogate;
}

static size_t read_raw(struct source *source, unsigned char *piece)
{
    if (source->file)
        return fread(piece, 1, PIECE_BYTES, source->file);
    size_t length = MIN(source->memory.count - (size_t)source->read_bytes, PIECE_BYTES);
    if (length)
        memcpy(piece, source->memory.items + source->read_bytes, length);
    return length;
}

static bool read_piece(struct source *source, struct error *error)
{
    unsigned char piece[PIECE_BYTES];
    size_t length = read_raw(source, piece);
    if (source->file && ferror(source->file))
        return error_set(error, ERROR_INPUT, "%s: %s", source->name, strerror(errno));
    source->ended = length < PIECE_BYTES;
    source->read_bytes += length;
    if (source->read_bytes >> 30 >= MAX_STREAM_GIB)
        return error_set(error, ERROR_INPUT, "%s: larger than the limit of %d GiB", source->name,
                         MAX_STREAM_GIB);

    bool first = source->encoding == SOURCE_UNDECIDED;
    if (first && length >= 2 && piece[0] == 0x1f && piece[1] == 0x8b)
        return error_set(error, ERROR_INPUT, "%s: is compressed; unpack it with gunzip",
                         source->name);
    if (first)
        source->encoding = detect(piece, length);
    if (source->encoding == SOURCE_UTF8)
        buffer_add(&source->text, piece, length);
    else if (!add_utf16(source, piece, length))
        return error_set(error, ERROR_INPUT, "%s: is neither UTF-8 nor UTF-16 text", source->name);
    if (first && text_starts(source_text(source), BYTE_ORDER_MARK))
        source->taken += strlen(BYTE_ORDER_MARK);
    return true;
}

bool source_fill(struct source *source, size_t wanted, struct error *error)
{
    while (source_length(source) < wanted && !source->ended) {
        buffer_consume(&source->text, source->taken);
        source->taken = 0;
        if (!read_piece(source, error))
            return false;
    }
    return true;
}

void source_free(struct source *source)
{
    buffer_free(&source->text);
}
