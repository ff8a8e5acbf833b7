/* Where the API server is and how to prove who we are, from kubeconfig files or the pod's service
 * account. Plain data in the caller's arena, which any thread may read. It holds secrets: log
 * nothing of it but `server` and `origin`. Errors are ERROR_INPUT, and quote no secret. */
#ifndef RESPREAD_KUBECONFIG_H
#define RESPREAD_KUBECONFIG_H

#include "respread/error.h"
#include "respread/text.h"

enum exec_interaction {
    EXEC_NEVER,
    EXEC_IF_AVAILABLE,
    EXEC_ALWAYS
};

/* A program that prints credentials. */
struct exec_plugin {
    const char *api_version;
    struct texts arguments;   /* the command first */
    struct texts environment; /* NAME=value */
    const char *install_hint;
    enum exec_interaction interaction;
    bool wants_cluster;
    const char *cluster_config; /* JSON */
};

/* PEM text or a token, written in place or kept in a file. */
struct material {
    const char *text;
    const char *path;
};

/* A string that is not set is NULL. */
struct kubeconfig {
    const char *origin;    /* the file that defines the cluster, or the service account's folder */
    const char *namespace; /* respread's own: the service account's or the context's, or default */
    bool in_cluster;

    const char *server; /* a URL, with no user, password or final slash */
    struct material authority;
    bool insecure;
    const char *tls_server_name;
    const char *proxy_url;
    bool disable_compression;

    struct material token; /* a readable file wins */
    struct material certificate;
    struct material key;
    const char *username;
    const char *password;
    const struct exec_plugin *exec;
    struct texts impersonation; /* whole header lines */
};

/* Each may be NULL or empty. */
struct kubeconfig_choice {
    const char *path;                /* --kubeconfig */
    const char *context;             /* --context */
    const char *service_account_dir; /* if not where the kubelet mounts it */
};

/* Takes the first there is of: `path`, the files of $KUBECONFIG, the pod's service account and
 * ~/.kube/config. */
MUST_CHECK bool kubeconfig_load(struct arena *arena, struct kubeconfig_choice choice,
                                struct kubeconfig *config, struct error *error);
/* Reads one kubeconfig in memory as if it were the file `name`. Opens no file and runs nothing. */
MUST_CHECK bool kubeconfig_parse(struct arena *arena, const char *name, const char *bytes,
                                 size_t length, const char *context, struct kubeconfig *config,
                                 struct error *error);

#endif
