/* Runs a kubeconfig's credential plugin, with no shell and under a time limit. What it prints on
 * stdout is never quoted; its stderr is ours. */
#ifndef KUBE_EXEC_PLUGIN_H
#define KUBE_EXEC_PLUGIN_H

#include "respread/kube.h"

struct exec_call {
    const struct kubeconfig *config;
    const char *authority; /* the cluster's, as PEM; may be NULL */
    int64_t timeout_ms;    /* a person at a terminal gets longer */
    bool unattended;
    struct cancel cancel;
};

/* A token, a certificate with its key, or both; the rest is NULL. */
struct exec_credential {
    const char *token;
    const char *certificate;
    const char *key;
    int64_t expires_ms; /* wall; 0 for never */
};

MUST_CHECK bool exec_plugin_run(const struct exec_call *call, struct arena *arena,
                                struct exec_credential *credential, struct error *error);

#endif
