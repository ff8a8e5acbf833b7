/* HTTP requests on libcurl, several at a time on one thread. Nothing here knows Kubernetes.
 *
 * It speaks HTTP/1.1 only, so that each stream has a connection of its own: one that stalls takes
 * no other with it, and closing it is sure to get rid of it. Redirects are not followed. */
#ifndef KUBE_HTTP_H
#define KUBE_HTTP_H

#include <curl/curl.h>

#include "respread/buffer.h"
#include "respread/kube.h"

/* Whom to trust and what to show, as PEM. Each may be NULL. */
struct http_tls {
    const char *authority; /* in place of the system's */
    const char *certificate;
    const char *key;
    const char *server_name;
    bool insecure;
};

struct http_exchange;
/* Takes the next piece of a 2xx body. Returning false fails the exchange. */
typedef bool http_sink(void *context, const struct http_exchange *exchange, const char *bytes,
                       size_t length, struct error *error);

/* Nothing here but the sink's context need outlive http_start. */
struct http_request {
    const char *method; /* NULL for GET */
    const char *url;
    const char *headers[3]; /* whole lines; NULL ones are skipped */
    struct texts more_headers;
    const char *body;
    struct http_tls tls;
    const char *proxy_url; /* NULL leaves it to the environment */
    bool compress;
    /* libcurl sends a request again when a reused connection dies under it. This forbids that. */
    bool at_most_once;
    int64_t timeout_ms;
    uint64_t limit_bytes; /* of the body; 0 for a few megabytes */
    http_sink *sink;      /* NULL keeps the body */
    void *context;
};

struct http_exchange {
    int status; /* 0 until all headers are in */
    bool protobuf;
    int64_t retry_after_ms;
    int64_t date_ms;    /* the server's time, or 0 */
    struct buffer body; /* what no sink took */
    uint64_t received_bytes;
    int64_t started_ms; /* these two are on the steady clock */
    int64_t heard_ms;

    bool done;
    bool failed;    /* no answer, or not all of it; `error` says why */
    bool permanent; /* and trying again would not help */
    bool sent;      /* the server may have seen the request */
    struct error error;

    /* The rest is http.c's own. */
    struct http *http;
    CURL *easy;
    struct curl_slist *headers;
    struct curl_slist *connect_to;
    uint64_t limit_bytes;
    http_sink *sink;
    void *context;
    bool may_reuse; /* a connection that another exchange left open */
    char peer[320];
    char detail[CURL_ERROR_SIZE];
};

/* A set of exchanges, and the connections they leave open. */
struct http;

NEVER_NULL struct http *http_new(void);
/* End its exchanges first. */
void http_free(struct http *http);

/* The caller ends the exchange, done or not. */
NEVER_NULL struct http_exchange *http_start(struct http *http, const struct http_request *request);
/* Waits up to `wait_ms` for any exchange to be ready, and moves each as far as it will go. */
void http_run(struct http *http, int64_t wait_ms);
/* Runs until `exchange` is done, which a cancellation also brings about. */
void http_await(struct http *http, struct http_exchange *exchange, struct cancel cancel);
/* Fails an exchange that has been silent for too long. */
void http_check_stall(struct http_exchange *exchange, int64_t limit_ms);
/* NULL is ignored. */
void http_end(struct http_exchange *exchange);

static inline bool http_succeeded(const struct http_exchange *exchange)
{
    return !exchange->failed && exchange->status / 100 == 2;
}

/* Sets `error` for an exchange that did not succeed. `message` is the server's own, or NULL to
 * quote the start of a plain body. */
void http_explain(const struct http_exchange *exchange, const char *message, struct error *error);

#endif
