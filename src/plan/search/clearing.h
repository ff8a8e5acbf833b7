/* The cheap way to make room for a Pending pod: take the node with the least to displace, and send
 * its pods where they fit best until enough is free. If one of them fits nowhere, smaller pods make
 * way for it in the same manner. Unlike rearrange.h, it tries one set of pods on each node. */
#ifndef PLAN_SEARCH_CLEARING_H
#define PLAN_SEARCH_CLEARING_H

#include "rearrange.h"

enum cleared {
    CLEARED_NOTHING,
    CLEARED_QUICKLY,   /* fewer moves might do */
    CLEARED_THRIFTILY, /* fewer might leave less room for the other Pending pods */
};

/* Offers a few such nodes, the cheapest first, until one is accepted. */
enum cleared clear_for(struct rearranger *rearranger, struct pod_info *pending, int64_t most_moves);

#endif
