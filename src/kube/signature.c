#include "signature.h"

#include <unistd.h>

#include "respread/clock.h"

const char *signature_host(struct arena *arena)
{
    char name[256] = "";
    return gethostname(name, sizeof name - 1) == 0 && *name ? arena_text(arena, name) : "unknown";
}

const char *signature_time(struct arena *arena)
{
    int64_t now_ms = clock_wall_ms();
    return arena_printf(arena, "%.19s.%03d000Z", clock_time(now_ms).text,
                        (int)(now_ms % SECOND_MS));
}
