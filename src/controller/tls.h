/* The TLS side of the health and metrics server. Belongs to one thread at a time. */
#ifndef CONTROLLER_TLS_H
#define CONTROLLER_TLS_H

#include <openssl/ssl.h>

#include "respread/controller_options.h"

struct tls {
    const struct serving *serving;
    SSL_CTX *context;
    uint64_t files_stamp; /* of the certificate and key, when last read */
};

/* Uses the files that `serving` names, or else a self-signed certificate that stays in memory. */
MUST_CHECK bool tls_init(struct tls *tls, const struct serving *serving, struct error *error);
/* For a new connection. Reads the files again if they have changed, as on renewal. */
NEVER_NULL SSL *tls_session(struct tls *tls);
void tls_free(struct tls *tls);

#endif
