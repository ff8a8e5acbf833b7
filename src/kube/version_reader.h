/* Keeps a store's release that of the API server, by asking for /version. Like a reflector it never
 * blocks, and the informer drives it. All times are on the steady clock. */
#ifndef KUBE_VERSION_READER_H
#define KUBE_VERSION_READER_H

#include "client.h"

/* Ready with the first three filled in. */
struct version_reader {
    struct kube *kube;
    struct http *http;
    struct store *store;

    struct http_exchange *exchange; /* NULL between requests */
    int64_t due_ms;
    int failures; /* since it last had an answer */
};

/* Takes an answer that has come, and asks if it is time to. The store gets RELEASE_UNKNOWN if the
 * server has never told its version, and will not. */
void version_reader_run(struct version_reader *reader);
/* The server may have been upgraded, so the next run asks again. */
void version_reader_doubt(struct version_reader *reader);
void version_reader_free(struct version_reader *reader);

#endif
