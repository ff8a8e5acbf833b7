/* A plain HTTP server on 127.0.0.1, with a thread for each connection, and a client of it. */
#ifndef TESTS_STUB_SERVER_H
#define TESTS_STUB_SERVER_H

#include "respread/kube.h"

struct stub_request {
    const char *line; /* GET /api/v1/pods?limit=1 HTTP/1.1 */
    const char *headers;
    const char *body;
};

/* A zeroed one closes the connection without a word. */
struct stub_reply {
    int code;
    const char *body;
    const char *header;
    /* The headers go at once, the body after them, and the end of the body this much later. */
    int64_t linger_ms;
    bool stalls; /* nothing follows the body; with no code, nothing is sent at all */
};

/* Called for one request at a time, on the server's threads. The reply may live in `arena`. */
typedef struct stub_reply stub_handler(void *context, const struct stub_request *request,
                                       struct arena *arena);

/* Gives the replies of an array in turn. Its context is the address of a pointer to the next. */
stub_handler stub_script;

struct stub;

struct stub *stub_start(stub_handler *handler, void *context);
/* Also frees the client. */
void stub_stop(struct stub *stub);
const struct kubeconfig *stub_config(const struct stub *stub);
struct kube *stub_client(const struct stub *stub);

/* How many requests so far have `text` in their first line, and the last of them. */
int stub_count(struct stub *stub, const char *text);
struct stub_request stub_last(struct stub *stub, const char *text);
/* Keeps the handler out while a test looks at its context, or changes it. */
void stub_lock(struct stub *stub);
void stub_unlock(struct stub *stub);

#define STATUS_JSON(code, message, more)                                                           \
    "{\"kind\":\"Status\",\"apiVersion\":\"v1\",\"code\":" #code ",\"message\":\"" message         \
    "\"" more "}"

#define ck_assert_contains(text, part)                                                             \
    ck_assert_msg(strstr(text, part), "\"%s\" is not in: %s", part, text)

#endif
