/* The secrets in use just now: read from their files, or had from a plugin, and renewed when they
 * run out. They stay in memory. A set of credentials belongs to one thread. */
#ifndef KUBE_CREDENTIALS_H
#define KUBE_CREDENTIALS_H

#include "respread/kube.h"

/* Ready with `config` and the plugin's settings filled in. */
struct credentials {
    const struct kubeconfig *config;
    int64_t plugin_timeout_ms;
    bool unattended; /* a plugin may not use the terminal */

    /* Each may be NULL, and is valid until the next credentials_refresh. */
    const char *authority;
    const char *certificate;
    const char *key;
    const char *token;
    const char *authorization; /* the whole header line */

    struct arena arena;
    bool loaded;
    int64_t loaded_ms;       /* steady */
    int64_t expires_ms;      /* wall */
    int64_t failed_until_ms; /* steady: until then `failure` is the answer */
    struct error failure;
};

/* Makes the fields current. Cheap when they are. */
MUST_CHECK bool credentials_refresh(struct credentials *credentials, struct cancel cancel,
                                    struct error *error);
/* Notes a 401 for a request that began at `started_ms`. True if another try may go differently. */
bool credentials_rejected(struct credentials *credentials, int64_t started_ms);
void credentials_free(struct credentials *credentials);

/* A small file's text without the white space around it. NULL if that is empty or unreadable. */
const char *credentials_read_file(struct arena *arena, const char *path, struct error *error);
/* The header line for a token. NULL if the token could not stand in one. */
const char *credentials_bearer(struct arena *arena, const char *token, struct error *error);

#endif
