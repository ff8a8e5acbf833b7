/* A client of the API server, and the single requests that respread makes. See informer.h for lists
 * and watches, and lease.h for the election.
 *
 * A client belongs to one thread. Every call has a time limit, keeps to the QPS, and ends within a
 * tenth of a second of being cancelled. Reads are retried a few times; writes only when the server
 * says that it did not carry them out. The program must ignore SIGPIPE. */
#ifndef RESPREAD_KUBE_H
#define RESPREAD_KUBE_H

#include "respread/kubeconfig.h"
#include "respread/store.h"
#include "respread/usage.h"

/* Asked on the waiting thread, several times a second. True ends the wait with ERROR_CANCELLED.
 * A zeroed one never does. */
struct cancel {
    bool (*requested)(void *context);
    void *context;
};

/* Zero picks the default. */
struct kube_options {
    double qps;         /* 50; negative for no limit */
    int64_t burst;      /* 100 */
    int64_t timeout_ms; /* 30s: for a whole request, or for a silence within a list */
    struct cancel cancel;
};

struct kube;

/* Sends nothing yet. `config` must outlive the client. */
NEVER_NULL struct kube *kube_new(const struct kubeconfig *config, struct kube_options options);
/* Both steps: loads a kubeconfig, which the client then owns. NULL on failure. */
struct kube *kube_open(struct kubeconfig_choice choice, struct kube_options options,
                       struct error *error);
void kube_free(struct kube *kube);
const struct kubeconfig *kube_config(const struct kube *kube);
/* Replaces the hook: with a deadline, say, for the last writes after SIGTERM. */
void kube_set_cancel(struct kube *kube, struct cancel cancel);

/* Reads one object as it is now, past every cache, into `pool`; NULL if there is none. */
MUST_CHECK bool kube_get(struct kube *kube, struct pool *pool, enum kind kind,
                         const char *namespace, const char *name, const void **object,
                         struct error *error);

struct eviction {
    const char *namespace;
    const char *name;
    const char *uid;
    int64_t grace_seconds; /* or UNSET */
    const char *reason;    /* an annotation for admission webhooks and audit logs; may be NULL */
    bool dry_run;          /* meets budgets and webhooks, and evicts nothing */
};

enum eviction_answer {
    EVICTION_ACCEPTED,
    /* The pod is no longer there to evict. */
    EVICTION_GONE,     /* 404 */
    EVICTION_REPLACED, /* 409: another pod has its name. The budget may have been charged. */
    /* No, for this pod. */
    EVICTION_BUDGET,          /* its budget allows none, or is not yet computed */
    EVICTION_SEVERAL_BUDGETS, /* more than one selects it */
    EVICTION_NAMESPACE_TERMINATING,
    EVICTION_NAMESPACE_MANAGED, /* by the cloud, which lets nobody else write there */
    EVICTION_DENIED,            /* by a webhook or an admission policy, or as malformed */
    /* Not carried out, for a cause that has nothing to do with this pod. */
    EVICTION_UNAUTHORIZED, /* 401, or 403 for lack of an RBAC rule */
    EVICTION_THROTTLED,    /* ask again after retry_after_ms, if the move still stands */
    EVICTION_NOT_SENT,     /* no connection, or cancelled first */
    /* The pod stays for now: a webhook, such as KubeVirt's or Strimzi's, moves it in its own way.
     */
    EVICTION_EVACUATING,
    /* The answer was lost, or the server broke: the pod may or may not be going. */
    EVICTION_UNKNOWN,
};

struct eviction_result {
    enum eviction_answer answer;
    int64_t retry_after_ms; /* what the server asked for, or 0 */
    struct error error;     /* one line, unless accepted */
};

/* The one gate to the Eviction API. It never sends a request again, since the caller's checks
 * would be old by then. */
void kube_evict(struct kube *kube, const struct eviction *eviction, struct eviction_result *result);
/* Waits until the QPS and any Retry-After let a request go at once. Call it before the last checks
 * ahead of an eviction, so that no wait comes between them and it. */
MUST_CHECK bool kube_await_turn(struct kube *kube, struct error *error);

struct kube_event {
    const char *api_version; /* these five name what it is about */
    const char *kind;
    const char *namespace;
    const char *name;
    const char *uid;
    bool warning;
    const char *action; /* Descheduled */
    const char *reason; /* the strategy, or EvictionFailed */
    const char *note;   /* cut to what the server takes */
};

/* One attempt, of at most five seconds. */
MUST_CHECK bool kube_post_event(struct kube *kube, const struct kube_event *event,
                                struct error *error);

/* One key of a ConfigMap. The caller fills in the first three. */
struct config_map {
    const char *namespace;
    const char *name;
    const char *key;
    const char *value;  /* NULL if the key or the ConfigMap is missing */
    const char *stored; /* the whole object as last read or written; NULL if there is none */
};

/* Sets `value` and `stored`, in `arena`. A missing ConfigMap is no error. */
MUST_CHECK bool kube_read_config_map(struct kube *kube, struct arena *arena, struct config_map *map,
                                     struct error *error);
/* Writes `value`: creates the ConfigMap, or updates it and keeps all else in it. Fails with status
 * 409 if someone has written it since it was read. */
MUST_CHECK bool kube_write_config_map(struct kube *kube, struct arena *arena,
                                      struct config_map *map, struct error *error);

/* Fetches, into `arena`, each measured utilization that an enabled strategy asks for; nothing if
 * none does. One that cannot be had has its `failure` set. `kube` is NULL for a snapshot file. */
struct usages kube_fetch_usage(struct kube *kube, const struct policy_set *policies,
                               struct arena *arena);

/* Replaces a group's metrics on a Pushgateway with `text`. Unless `url` names a group already,
 * /metrics/job/respread is added. Sends none of the cluster's credentials. */
MUST_CHECK bool pushgateway_push(const char *url, const char *text, struct cancel cancel,
                                 struct error *error);

#endif
