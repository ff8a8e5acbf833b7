/* What differs between reading a manifest and reading a snapshot. */
#ifndef SNAPSHOT_MANIFEST_H
#define SNAPSHOT_MANIFEST_H

#include "respread/document.h"
#include "respread/manifests.h"

struct manifest_reader {
    struct pool *pool;
    const char *namespace; /* for objects that name none */
    struct arena *arena;
    struct manifests *manifests;
};

/* Adds one object; `kind` is KIND_COUNT if respread does not read such objects from a cluster. On
 * failure, `culprit` is the value at fault. */
MUST_CHECK bool manifest_add(const struct manifest_reader *reader, enum kind kind,
                             const struct doc *doc, const struct doc **culprit,
                             struct error *error);

#endif
