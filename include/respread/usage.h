/* Measured utilization, fetched once before a cycle for the strategies that ask for it. Plain data,
 * owned by whoever fetched it. */
#ifndef RESPREAD_USAGE_H
#define RESPREAD_USAGE_H

#include "respread/map.h"
#include "respread/settings.h"

struct usage_sample {
    int64_t cpu_milli; /* from metrics.k8s.io */
    int64_t memory_bytes;
    int64_t percent; /* from Prometheus */
};

/* The answer to one source, or one query. */
struct usage {
    enum usage_source source;
    const char *query;
    const char *failure; /* why there are no figures, or NULL */
    struct map nodes;    /* node name to struct usage_sample */
    struct map pods;     /* "namespace/name" likewise; only from metrics.k8s.io */
};
struct usages LIST(struct usage);

#endif
