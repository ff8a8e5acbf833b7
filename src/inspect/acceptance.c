#include "respread/acceptance.h"

#define SEPARATORS ", \t\r\n"

struct texts acceptance_names(const char *annotation, struct arena *arena)
{
    struct VEC(const char *) names = {0};
    for (const char *at = annotation; at && *(at += strspn(at, SEPARATORS));) {
        size_t length = strcspn(at, SEPARATORS);
        VEC_PUSH(arena, &names, arena_text_n(arena, at, length));
        at += length;
    }
    return (struct texts){names.items, names.count};
}
