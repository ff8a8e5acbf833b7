#include "base64.h"

#include <glib.h>
#include <openssl/evp.h>
#include <stdbool.h>
#include <string.h>

const char *base64_encode(struct arena *arena, const char *text)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    return arena_text(arena, encoded);
}

/* OpenSSL's decoder, since GLib's skips what is not base64 instead of refusing it. */
const char *base64_decode(struct arena *arena, const char *encoded)
{
    size_t length = strlen(encoded);
    unsigned char *text = arena_alloc(arena, length + 1, 1);
    int most = 0, rest = 0;
    EVP_ENCODE_CTX *decoder = EVP_ENCODE_CTX_new();
    if (!decoder)
        return NULL;
    EVP_DecodeInit(decoder);
    bool valid =
        EVP_DecodeUpdate(decoder, text, &most, (const unsigned char *)encoded, (int)length) >= 0 &&
        EVP_DecodeFinal(decoder, text + most, &rest) == 1;
    EVP_ENCODE_CTX_free(decoder);
    text[most + rest] = '\0';
    return valid && strlen((char *)text) == (size_t)most + (size_t)rest ? (char *)text : NULL;
}
