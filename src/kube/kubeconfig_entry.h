/* Reads the cluster and the user that a kubeconfig's context names. */
#ifndef KUBE_KUBECONFIG_ENTRY_H
#define KUBE_KUBECONFIG_ENTRY_H

#include "respread/document.h"
#include "respread/kubeconfig.h"

/* A map in a kubeconfig, and what it takes to read it. */
struct entry {
    struct arena *arena;
    const char *file;
    const struct doc *map;
    struct error *error;
};

/* Sets an error that points at `where`, and gives false. */
#define entry_fail(...) (entry_error(__VA_ARGS__), error_failed())
void entry_error(const struct entry *entry, const struct doc *where, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* These give NULL for a value that is missing or empty, and fail on one of another type. */
MUST_CHECK bool entry_get(const struct entry *entry, const char *key, enum doc_type type,
                          const struct doc **value);
MUST_CHECK bool entry_text(const struct entry *entry, const char *key, const char **text);

MUST_CHECK bool entry_read_cluster(const struct entry *cluster, struct kubeconfig *config);
/* After the cluster, on which it depends. */
MUST_CHECK bool entry_read_user(const struct entry *user, const struct entry *cluster,
                                struct kubeconfig *config);

#endif
