/* Requests to the API server: their addresses, credentials, pace, retries and errors. */
#ifndef KUBE_CLIENT_H
#define KUBE_CLIENT_H

#include <jansson.h>

#include "credentials.h"
#include "http.h"
#include "respread/decode.h"

struct kube {
    struct arena arena;
    struct arena config_arena; /* empty if the config is borrowed */
    const struct kubeconfig *config;
    struct kube_options options;
    struct credentials credentials;
    struct http *http; /* for single requests; an informer has its own */
    bool compress;

    double tokens; /* requests that may go at once, as of `counted_ms` */
    int64_t counted_ms;
    int64_t not_before_ms; /* from Retry-After */
    int64_t
        server_ahead_ms; /* of the steady clock, by its last Date header; 0 until there is one */
};

enum verb {
    VERB_GET,
    VERB_LIST,
    VERB_WATCH,
    VERB_CREATE,
    VERB_UPDATE,
    VERB_PATCH, /* a JSON merge patch */
    VERB_STRATEGIC_PATCH
};

/* A request, in the words of RBAC. */
struct call {
    enum verb verb;
    const char *api_version;
    const char *resource;
    const char *namespace; /* from here on, each may be zero */
    const char *name;
    const char *subresource;
    const char *query;
    const char *body;  /* JSON */
    bool protobuf;     /* is welcome as the answer */
    int most_tries;    /* 4 if 0 */
    bool at_most_once; /* see http_request */
    int64_t timeout_ms;
    uint64_t limit_bytes;
    http_sink *sink;
    void *context;
};

/* When the pace next allows a request, on the steady clock. */
int64_t client_next_turn_ms(struct kube *kube, enum verb verb);
/* The time by the server's clock, up to a second early. It is our own until the server has told. */
int64_t client_server_ms(const struct kube *kube);
/* Starts a request at once; ask for the turn first. NULL if there are no credentials. */
struct http_exchange *client_start(struct kube *kube, struct http *http, const struct call *call,
                                   struct error *error);

enum prospect {
    PROSPECT_REFUSED,   /* another try would end the same way */
    PROSPECT_FAULT,     /* it might not; the request may have been carried out */
    PROSPECT_THROTTLED, /* not carried out: ask again later */
    PROSPECT_RENEWED,   /* not carried out: ask again, with new credentials */
};

/* Takes note of an exchange that did not succeed, and says what happened in one line. */
enum prospect client_diagnose(struct kube *kube, const struct call *call,
                              const struct http_exchange *exchange, struct error *error);
/* The Status in an answer; all zero if there is none. */
struct api_status client_status(const struct http_exchange *exchange);
/* GKE Autopilot refuses writes in the namespaces that it manages in RBAC's words, and these. */
#define GKE_WARDEN "GKE Warden authz"
/* Whether a 403 is RBAC's. */
bool client_lacks_rule(const struct call *call, const struct api_status *status);
/* Puts "list pods" or "get secrets shop/token" before an error. Gives false. */
bool client_blame(const struct call *call, struct error *error);

/* Waits for a turn, sends, and tries again where that is safe. `error` is set unless the exchange
 * succeeded. The caller ends the exchange, which is NULL if none began. */
struct http_exchange *client_call(struct kube *kube, const struct call *call, struct error *error);
/* The same for an answer that is a JSON object, which the caller releases. NULL on failure. */
json_t *client_call_json(struct kube *kube, const struct call *call, struct error *error);

#endif
