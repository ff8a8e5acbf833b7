#include "respread/command.h"

#include <stdlib.h>

#include "respread/bitset.h"
#include "respread/text.h"

static int by_name(const void *name, const void *entry)
{
    return text_compare(name, *(const char *const *)entry);
}

int node_names_find(const struct node_names *names, const char *name)
{
    const char **found =
        names && names->count && name
            ? bsearch(name, names->of, (size_t)names->count, sizeof *names->of, by_name)
            : NULL;
    return found ? (int)(found - names->of) : -1;
}

bool node_set_has(struct node_set set, const char *name)
{
    int index = set.members ? node_names_find(set.names, name) : -1;
    return index >= 0 && bitset_has(set.members, index);
}

size_t node_set_count(struct node_set set)
{
    return set.members ? bitset_count(set.members, (size_t)set.names->count) : 0;
}

uint64_t *node_set_among(struct node_set set, const struct node_names *names, struct arena *arena)
{
    if (set.names == names || !set.members)
        return bitset_copy(arena, set.members, (size_t)names->count);
    uint64_t *members = bitset_new(arena, (size_t)names->count);
    EACH_BIT (then, set.members, (size_t)set.names->count) {
        int now = node_names_find(names, set.names->of[then]);
        if (now >= 0)
            bitset_add(members, now);
    }
    return members;
}

const char *consent_name(enum consent consent)
{
    return consent == CONSENT_DOWNTIME    ? "allow-downtime"
           : consent == CONSENT_EMPTY_DIR ? "delete-emptydir-data"
                                          : "force";
}
