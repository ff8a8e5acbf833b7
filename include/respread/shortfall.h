/* Which replacements of a recovery find no node for want of room, and how many more nodes would
 * give it to them. */
#ifndef RESPREAD_SHORTFALL_H
#define RESPREAD_SHORTFALL_H

#include "respread/recovery.h"

/* Nodes to add, all of one make and in one place. */
struct new_nodes {
    int64_t count;
    int like;   /* a present node, with its allocatable resources, labels and DaemonSets */
    int beside; /* a reachable node in the same domains; it is `like` unless that is too small */
};

struct shortfall {
    struct recovery_entries pods; /* those that some node would take if it had room */
    struct VEC(struct new_nodes) nodes;
    int64_t node_count;
};

/* For a recovery that has settled. A pod of negative priority is taken for a placeholder that keeps
 * room for others, and is left out. The view ends as it began. */
struct shortfall shortfall_find(struct sched *sched, const struct recovery *recovery,
                                struct arena *arena);

#endif
