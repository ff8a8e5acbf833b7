#include "base64.h"

#include <stdint.h>
#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char spaces[] = " \t\r\n";

const char *base64_encode(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    char *encoded = arena_alloc(arena, length / 3 + 2, 4), *out = encoded;
    for (size_t at = 0; at < length; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < length ? (unsigned char)text[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            *out++ = (char)(at + i <= length ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    return encoded;
}

const char *base64_decode(struct arena *arena, const char *encoded)
{
    char *text = arena_alloc(arena, strlen(encoded) + 1, 1), *out = text;
    uint32_t bits = 0;
    unsigned count = 0;
    for (; *encoded && *encoded != '='; encoded++) {
        if (strchr(spaces, *encoded))
            continue;
        const char *digit = strchr(digits, *encoded);
        if (!digit)
            return NULL;
        bits = bits << 6 | (uint32_t)(digit - digits);
        count += 6;
        if (count >= 8) {
            count -= 8;
            *out = (char)(bits >> count & 0xff);
            if (!*out++)
                return NULL;
        }
    }
    encoded += strspn(encoded, "=");
    return count == 6 || encoded[strspn(encoded, spaces)] ? NULL : text;
}
