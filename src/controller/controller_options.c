#include "respread/controller_options.h"

#include <glib.h>

#define LONGEST_LABEL_VALUE 63
#define DIGEST_LENGTH 8

const char *installation_name(const char *own_namespace, const char *state_name,
                              struct arena *arena)
{
    const char *name = text_empty(state_name)
                           ? own_namespace
                           : arena_printf(arena, "%s.%s", own_namespace, state_name);
    if (strlen(name) <= LONGEST_LABEL_VALUE)
        return name;
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    name = arena_printf(arena, "%.*s-%.*s", LONGEST_LABEL_VALUE - DIGEST_LENGTH - 1, name,
                        DIGEST_LENGTH, digest);
    g_free(digest);
    return name;
}
