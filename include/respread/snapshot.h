/* Snapshot files: what `kubectl get -o json` or `-o yaml` writes, and what `respread snapshot`
 * writes. Errors are ERROR_INPUT and name the file and line. */
#ifndef RESPREAD_SNAPSHOT_H
#define RESPREAD_SNAPSHOT_H

#include <stdio.h>

#include "respread/error.h"
#include "respread/manifests.h"
#include "respread/store.h"

/* The version of what snapshot_write writes. */
#define SNAPSHOT_FORMAT 1

/* Adds a file, every .json, .yaml and .yml file under a folder, or stdin for "-". Kinds that
 * respread does not read are skipped, and so are a folder's files that hold no objects, or are
 * broken and not needed. Sets `taken_ms` if the file says when it was taken. */
MUST_CHECK bool snapshot_load(struct store *store, const char *path, int64_t *taken_ms,
                              struct error *error);
/* The same for text in memory. `name` is for errors. */
MUST_CHECK bool snapshot_parse(struct store *store, const char *name, const char *bytes,
                               size_t length, struct error *error);
/* Adds to `manifests`, and leaves the store's objects alone. Those that name no namespace get
 * `namespace`. `path` is borrowed. */
MUST_CHECK bool snapshot_read_manifests(struct store *store, const char *path,
                                        const char *namespace, struct arena *arena,
                                        struct manifests *manifests, struct error *error);
/* Sentences that say what is assumed of the kinds and nodes that the pods at hand lack. */
struct texts snapshot_assumptions(const struct store *store, struct arena *arena);
/* One JSON List that snapshot_load reads back to the same objects. */
MUST_CHECK bool snapshot_write(const struct store *store, int64_t taken_ms, FILE *out,
                               struct error *error);

#endif
